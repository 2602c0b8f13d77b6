"""A game as the list shows it, from its whole log or from one more record."""

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Status
from littletown.events import records as r
from littletown.events.facts import Ended, Fact, RoundBegan, Scored, TurnPassed
from littletown.events.records import Variant
from littletown.projections.view import ForkView

PAGE = 50
LONGEST_PAGE = 200


class Standing(Struct, frozen=True):
    """`player` is the id of the player whose seat this is. `bot` is known only to the list."""

    name: str
    score: int
    place: int | None
    player: str | None = None
    bot: bool = False
    resigned: bool = False


class Summary(Struct, frozen=True):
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
    seats = (seat.name for seat in game.players if seat.player == player)
    return not game.paused and game.to_move in seats


def summary(log: Log) -> Summary:
    table, state = log.table, log.table.state
    if state is None:
        players = [Standing(name, 0, None) for name in table.created.setup.players]
    else:
        players = [
            Standing(player.name, player.score, state.places[seat] if state.places else None)
            for seat, player in enumerate(state.players)
        ]
    forkings = (record for record in reversed(log.records) if isinstance(record.body, r.Forked))
    return Summary(
        game=log.id,
        status=table.status,
        variant=table.box.variant,
        players=players,
        move=table.moves,
        round=state.round if state else 0,
        to_move=state.player.name if state and table.status == "playing" else None,
        winners=[player.name for player in players if player.place == 1],
        created=(next(forkings) if table.forked else log.records[0]).time,
        aborted=table.aborted,
        forked=ForkView(table.forked.parent, table.forked.at) if table.forked else None,
        tournament=None if table.forked else table.created.tournament,
    )


def summary_after(game: Summary, record: r.Record) -> Summary:
    """The summary one record later. Raises `LookupError` or `ValueError` if it doesn't fit."""
    body, status = record.body, game.status
    match body:
        case r.Moved() if status == "playing":
            return _with_facts(replace(game, move=game.move + 1), body.facts)
        case r.TimedOut() | r.Faulted() | r.Resigned() if status == "playing":
            return _with_facts(game, body.facts)
        case r.Joined() if status == "waiting":
            return game
        case r.Dealt() if status == "waiting":
            if sorted(body.deal.order) != sorted(player.name for player in game.players):
                raise ValueError("the deal seats other players")
            seated = [Standing(name, 0, None) for name in body.deal.order]
            return replace(game, status="playing", players=seated, round=1, to_move=seated[0].name)
        case r.Aborted():
            return replace(game, status="finished", to_move=None, aborted=body.reason)
        case r.Forked() if game.round:
            fork = ForkView(body.parent, body.at)
            return replace(
                game, game=record.game, created=record.time, forked=fork, tournament=None
            )
        case r.Sealed() if status == "finished":
            return game
    raise ValueError(f"no such record is expected in a game that is {status}")


def _with_facts(game: Summary, facts: tuple[Fact, ...]) -> Summary:
    for fact in facts:
        if type(fact) is Scored:
            players = game.players.copy()
            scorer = players[fact.seat]
            players[fact.seat] = Standing(scorer.name, scorer.score + fact.points, scorer.place)
            game = replace(game, players=players)
        elif type(fact) is TurnPassed:
            game = replace(game, to_move=game.players[fact.seat].name)
        elif type(fact) is RoundBegan:
            game = replace(game, round=fact.round)
        elif type(fact) is Ended:
            placed = zip(game.players, fact.places, strict=True)
            players = [replace(player, place=place) for player, place in placed]
            winners = [player.name for player in players if player.place == 1]
            game = replace(game, status="finished", players=players, to_move=None, winners=winners)
    return game
