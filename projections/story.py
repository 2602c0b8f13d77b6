"""Records in words. It tells only what a spectator may know."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

from littletown.aggregate.game.table import Table
from littletown.aggregate.position.box import Box
from littletown.aggregate.views.board import card_name
from littletown.aggregate.views.describe import deck_name
from littletown.events import facts as f
from littletown.events import records as r
from littletown.events.goods import counted, listed

_SCORED_BY_THE_MOVE = ("build", "building", "artisan", "card")
# Every move is put into words, and this set lets most facts skip the `match`.
_START_A_SEQUEL = {f.Scored, f.TurnedUp, f.RoundBegan, f.Ended}


def tell(record: r.Record, table: Table, by: str) -> str:
    """`table` is the one just after `record`, and `by` the player whom it is about."""
    body = record.body
    names = tuple([player.name for player in table.state.players]) if table.state else ()
    match body:
        case r.Moved():
            who = f"The referee, for {by}," if record.actor == r.REFEREE else by
            return f"{who} {deeds(body.facts, names, table.box)}.{_sequel(body.facts, table)}"
        case r.Created(setup=setup):
            wait = f" They have {duration(body.check_in)} to check in." if body.check_in else ""
            game = "private game" if body.private else "game"
            return (
                f"A {game} for {listed(setup.players)} is set up: "
                f"{setup.variant} variant, board {setup.board}.{wait}"
            )
        case r.Joined():
            return f"{by} joins{' and adds to the shuffle' if body.nonce else ''}."
        case r.Dealt():
            return f"The game is dealt. The turn order is {', '.join(names)}."
        case r.TimedOut():
            return f"{by} runs out of time, and the referee finishes the turn."
        case r.Faulted():
            return f"{by}'s bot loses the turn: {body.reason}"
        case r.Resigned():
            return f"{by} resigns." + _sequel(body.facts, table)
        case r.Forfeited():
            why = (
                f"{by} {body.reason}, and forfeits."
                if record.actor == r.REFEREE
                else (f"The operator rules that {by} forfeits ({body.reason}).")
            )
            return why + _sequel(body.facts, table)
        case r.Paused():
            return "The operator pauses the game."
        case r.Resumed():
            return "The operator resumes the game."
        case r.TimeAdded():
            return f"The operator adds {duration(body.milliseconds)} to {by}'s clock."
        case r.Outage():
            away = duration(max(0, record.time - body.since))
            return f"The server was away for {away}, which costs nobody any time."
        case r.LossAccepted():
            return f"Records were lost here, and the operator lets play go on: {body.reason}"
        case r.Aborted() if by:
            return f"{by} declines to play, so the game ends with no result."
        case r.Aborted():
            return f"The game is aborted: {body.reason}"
        case r.Forked():
            maker = fork_maker(body.by, visitor=record.actor == r.VISITOR)
            return f"The game is forked from {body.parent} after move {body.at}{maker}."
        case r.Sealed():
            return f"The log is sealed{' and signed' if body.signature else ''}."


def fork_maker(by: str | None, *, visitor: bool) -> str:
    """The end of a sentence about a fork. It is empty for the operator's."""
    return f" by player {by}" if by else " by a visitor" if visitor else ""


def moment(milliseconds: int) -> str:
    # A check-in may end after the last moment that `datetime` holds.
    seconds = min(milliseconds // 1000, 253_402_300_799)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}Z"


def duration(milliseconds: int) -> str:
    """In words, to the second, as in `1 hour and 5 minutes`."""
    if milliseconds < 1000:
        return counted(milliseconds, "millisecond")
    minutes, seconds = divmod(milliseconds // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    parts = zip(
        (*divmod(hours, 24), minutes, seconds), ("day", "hour", "minute", "second"), strict=True
    )
    return listed([counted(count, unit) for count, unit in parts if count])


def who_wins(winners: Sequence[str]) -> str:
    return f"{listed(winners)} {'wins' if len(winners) == 1 else 'share the win'}"


def _name(names: Sequence[str], seat: int) -> str:
    return names[seat] if seat < len(names) else f"seat {seat}"


def _spaced(id: str) -> str:
    return id.replace("-", " ")


def deeds(facts: Sequence[f.Fact], names: tuple[str, ...], box: Box) -> str:
    """What the mover did, as the rest of one sentence."""
    told = []
    for fact in facts:
        if type(fact) is f.TurnPassed:
            break
        name = ""
        if type(fact) is f.TollPaid:
            name = _name(names, fact.owner)
        elif type(fact) is f.CardUsed or type(fact) is f.Recruited:
            name = card_name(box, fact.card)
        if deed := _deed(fact, name):
            told.append(deed)
    return listed(told) if told else "ends the turn"


# Cached, because the same few facts recur in every game.
@lru_cache(maxsize=4096)
def _deed(fact: f.Fact, name: str) -> str:
    """`name` is that of the card, or of the toll's receiver."""
    match fact:
        case f.Placed(cell=str(cell)):
            return f"gathers at {cell}"
        case f.Built():
            return f"builds the {_spaced(fact.tile)} at {fact.cell}"
        case f.Used():
            return f"uses the {_spaced(fact.tile)} at {fact.cell}"
        case f.CardUsed():
            return f"uses the {name} (card {fact.position})"
        case f.TollPaid():
            return f"pays {name} a toll of {counted(fact.coins, 'coin')}"
        case f.Paid() if fact.why == "feed":
            return (
                f"buys {fact.bought} for {counted(fact.goods.coins, 'coin')}" if fact.bought else ""
            )
        case f.Paid():
            return f"pays {fact.goods}" + (f" (buying {fact.bought})" if fact.bought else "")
        case f.Gained():
            return _gain(fact)
        case f.Scored() if fact.why in _SCORED_BY_THE_MOVE:
            return f"scores {fact.points}"
        case f.Scored(why="hunger"):
            return f"loses {counted(-fact.points, 'point')}"
        case f.CubePlaced():
            return f"puts 1 {fact.cube} on the card"
        case f.Recruited():
            verb = "hires" if fact.deck.endswith("1") else "upgrades to"
            return f"{verb} the {name} as card {fact.position}"
        case f.CubesReturned():
            return f"returns {fact.goods} to the supply"
        case f.Cycled():
            return f"cycles the {deck_name(fact.deck)} deck"
        case f.Fed():
            hungry = f", leaves {counted(fact.unfed, 'worker')} unfed" if fact.unfed else ""
            return f"feeds {fact.food}{hungry}"
    return ""


def _gain(fact: f.Gained) -> str:
    return f"gains {fact.goods}" + (f" (the supply lacks {fact.short})" if fact.short else "")


def _sequel(facts: Sequence[f.Fact], table: Table) -> str:
    """What followed by itself, a sentence for each thing."""
    for fact in facts:
        if type(fact) in _START_A_SEQUEL or (type(fact) is f.TurnPassed and fact.phase == "visit"):
            break
    else:
        return ""
    players = table.state.players if table.state else []
    names = [player.name for player in players]
    told, visiting = [], False
    for fact in facts:
        match fact:
            case f.Scored(why="objective"):
                objective = _spaced(fact.what).capitalize()
                told.append(f"{_name(names, fact.seat)} achieves {objective} for {fact.points}.")
            case f.Scored(why="round_end" | "building_end"):
                told.append(
                    f"{_name(names, fact.seat)}'s {_spaced(fact.what)} scores {fact.points}."
                )
            case f.Scored(why="card_end"):
                card = card_name(table.box, fact.what)
                told.append(f"{_name(names, fact.seat)}'s {card} scores {fact.points}.")
            case f.Scored(why="coins"):
                told.append(f"{_name(names, fact.seat)}'s coins score {fact.points}.")
            case f.TurnedUp():
                card = card_name(table.box, fact.card)
                told.append(f"The {deck_name(fact.deck)} deck now shows the {card}.")
            case f.TurnPassed(phase="visit"):
                told.append(f"{_name(names, fact.seat)} has a visit from {fact.cell}.")
                visiting = True
            case f.Gained() if visiting:
                told.append(f"{_name(names, fact.seat)} {_gain(fact)}.")
            case f.RoundBegan():
                told.append(f"Round {fact.round} begins.")
            case f.Ended():
                won = [player for player, n in zip(players, fact.places, strict=True) if n == 1]
                points = counted(max((player.score for player in won), default=0), "point")
                told.append(f"{who_wins([player.name for player in won])} with {points}.")
    return "".join(f" {sentence}" for sentence in told)
