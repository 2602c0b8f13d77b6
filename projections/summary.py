"""A game as the list shows it, from its whole log or from one more record."""

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Status
from littletown.aggregate.views.view import ForkView
from littletown.events import records as r
from littletown.events.facts import Ended, Fact, RoundBegan, Scored, TurnPassed, Withdrew
from littletown.events.records import Variant

PAGE = 50
LONGEST_PAGE = 200

_UPDATES = (r.Moved, r.Created, r.Dealt, r.Forked, r.Aborted)
_SHOWN_FACTS = frozenset({TurnPassed, Scored, RoundBegan, Withdrew, Ended})
_TURN_LOSSES = (r.TimedOut, r.Faulted, r.Resigned, r.Forfeited)


class Standing(Struct, frozen=True, gc=False):
    """`player` is the id of the player whose seat this is. `bot` is known only to the list."""

    name: str
    score: int
    place: int | None
    player: str | None = None
    bot: bool = False
    resigned: bool = False


class Summary(Struct, frozen=True, gc=False):
    """A game in the list. Times are in milliseconds since 1970, or 0 if they are not known.

    `updated` is when it was created, dealt, last moved or ended.
    """

    game: str
    status: Status
    variant: Variant
    players: list[Standing]
    move: int
    round: int
    to_move: str | None
    winners: list[str]
    created: int
    aborted: str | None
    forked: ForkView | None
    tournament: str | None
    updated: int = 0
    ended: int | None = None
    metadata: dict[str, str] = {}
    private: bool = False
    paused: bool = False


class GamePage(Struct, frozen=True):
    """Newest first. `next` is the `after` of the following page, if there is one."""

    games: list[Summary]
    next: str | None


def is_turn_of(game: Summary, player: str) -> bool:
    """Whether a seat of the player with this id is to move."""
    seats = [seat.name for seat in game.players if seat.player == player]
    return not game.paused and game.to_move in seats


def summary(log: Log) -> Summary:
    table, state, ids = log.table, log.table.state, log.table.players
    if state is None:
        players = [Standing(name, 0, None, ids.get(name)) for name in table.created.setup.players]
    else:
        players = [
            Standing(
                player.name,
                player.score,
                state.places[seat] if state.places else None,
                ids.get(player.name),
                resigned=seat in state.withdrawn,
            )
            for seat, player in enumerate(state.players)
        ]
    forkings = (record for record in reversed(log.records) if isinstance(record.body, r.Forked))
    began, updated = next(forkings) if table.forked else log.records[0], last_update(log).time
    return Summary(
        game=log.id,
        status=table.status,
        variant=table.box.variant,
        players=players,
        move=table.moves,
        round=state.round if state else 0,
        to_move=state.player.name if state and table.status == "playing" else None,
        winners=[player.name for player in players if player.place == 1],
        created=began.time,
        aborted=table.aborted,
        forked=_fork_view(table.forked, began) if table.forked else None,
        tournament=None if table.forked else table.created.tournament,
        updated=updated,
        ended=updated if table.status == "finished" else None,
        metadata=table.created.metadata,
        private=table.created.private,
        paused=table.paused and table.status != "finished",
    )


def last_update(log: Log) -> r.Record:
    """The record whose time is the summary's `updated`. In a finished game it is the end."""
    return next(filter(is_update, reversed(log.records)))


def is_update(record: r.Record) -> bool:
    body = record.body
    if isinstance(body, _TURN_LOSSES):
        return any(type(fact) is Ended for fact in body.facts)
    return isinstance(body, _UPDATES)


def summary_after(game: Summary, record: r.Record) -> Summary:
    """The summary one record later. Raises `LookupError` or `ValueError` if it doesn't fit."""
    body, time = record.body, record.time
    if type(body) is r.Moved and game.status == "playing":
        return _with_facts(replace(game, move=game.move + 1, updated=time), body.facts, time)
    match body:
        case _ if isinstance(body, _TURN_LOSSES) and game.status == "playing":
            return _with_facts(game, body.facts, time)
        case r.Joined() if game.status == "waiting":
            return game
        case r.Dealt() if game.status == "waiting":
            seats = {seat.name: seat for seat in game.players}
            if sorted(body.deal.order) != sorted(seats):
                raise ValueError("the deal seats other players")
            seated, first = [seats[name] for name in body.deal.order], body.deal.order[0]
            return replace(
                game, status="playing", players=seated, round=1, to_move=first, updated=time
            )
        case r.Paused() | r.Resumed() if game.paused != isinstance(body, r.Paused):
            return replace(game, paused=not game.paused)
        case r.TimeAdded() | r.Outage() | r.LossAccepted():
            return game
        case r.Aborted():
            return _finished(replace(game, aborted=body.reason), time)
        case r.Forked() if game.round:
            return replace(
                game,
                game=record.game,
                players=[replace(s, player=body.players.get(s.name)) for s in game.players],
                created=time,
                forked=_fork_view(body, record),
                tournament=None,
                updated=time,
                ended=None if game.ended is None else time,
                paused=False,
            )
        case r.Sealed() if game.status == "finished":
            return game
    raise ValueError(f"no such record is expected in a game that is {game.status}")


def _fork_view(forked: r.Forked, record: r.Record) -> ForkView:
    return ForkView(forked.parent, forked.at, forked.by, record.actor == r.VISITOR)


def _with_facts(game: Summary, facts: tuple[Fact, ...], time: int) -> Summary:
    for fact in facts:
        if type(fact) not in _SHOWN_FACTS:
            continue
        if type(fact) is TurnPassed:
            game = replace(game, to_move=game.players[fact.seat].name)
        elif type(fact) is Scored:
            game = _with_seat(game, fact.seat, score=game.players[fact.seat].score + fact.points)
        elif type(fact) is RoundBegan:
            game = replace(game, round=fact.round)
        elif type(fact) is Withdrew:
            game = _with_seat(game, fact.seat, resigned=True)
        elif type(fact) is Ended:
            placed = zip(game.players, fact.places, strict=True)
            players = [replace(player, place=place) for player, place in placed]
            winners = [player.name for player in players if player.place == 1]
            game = _finished(replace(game, players=players, winners=winners), time)
    return game


def _with_seat(game: Summary, seat: int, **changes: object) -> Summary:
    players = game.players.copy()
    players[seat] = replace(players[seat], **changes)
    return replace(game, players=players)


def _finished(game: Summary, time: int) -> Summary:
    return replace(game, status="finished", to_move=None, paused=False, updated=time, ended=time)
