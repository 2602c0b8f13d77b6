"""What may be recorded next, and by whom. The referee asks first, and an audit asks again."""

from littletown.aggregate.game.table import Table
from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES, default_move
from littletown.aggregate.rules.deal_keys import committed_key, seeded_key
from littletown.events import limits
from littletown.events.errors import Conflict, Forbidden, IllegalMove, InvalidInput
from littletown.events.facts import Fact, TurnLost
from littletown.events.moves import Move
from littletown.events.records import (
    OPERATOR,
    PLAYER,
    REFEREE,
    Aborted,
    Body,
    Dealt,
    Faulted,
    Forfeited,
    Joined,
    LossAccepted,
    Moved,
    Outage,
    Paused,
    Resigned,
    Result,
    Resumed,
    Sealed,
    TimeAdded,
    TimedOut,
)
from littletown.events.text import check_text

Act = tuple[str, Body]
"""A record's actor and body."""

LAST_FREE_SEQ = limits.RECORDS - 3
"""After this record there is room only to abort the game and to seal it."""

NO_SHOW = "did not check in"
NOBODY_CAME = "nobody checked in"


def owed(table: Table, now: int) -> Act | None:
    """The record that the referee must write before anyone else may act, if there is one."""
    created, state = table.created, table.state
    if table.status == "finished":
        return None if table.sealed else (REFEREE, Sealed(results(table), created.secret))
    if table.seq >= LAST_FREE_SEQ:
        return REFEREE, Aborted(f"the game reached the limit of {limits.RECORDS} records")
    if state is None:
        players = created.setup.players
        if created.deal == "stated":
            return None
        if created.waits and len(table.nonces) < len(players):
            if (deadline := table.check_in_deadline) is None or now < deadline:
                return None
            if not table.nonces:
                return REFEREE, Aborted(NOBODY_CAME)
        key = (
            committed_key(created.secret, [table.nonces.get(name, "") for name in players])
            if created.seed is None
            else seeded_key(created.seed)
        )
        return REFEREE, Dealt(table.rules.deal(table.box, created.setup, key), created.secret)
    if table.no_shows and (late := [n for n in table.no_shows if n not in table.forfeited]):
        return REFEREE, Forfeited(late[0], NO_SHOW, _withdrawal(table, late[0]))
    if state.absent:
        return REFEREE, made(state.copy(), default_move(state))
    if table.clock and not table.paused and now >= table.turn_began + table.banks[state.seat]:
        return REFEREE, TimedOut((TurnLost(state.seat),))
    return None


def owed_before(table: Table, body: Body, now: int) -> Act | None:
    """As `owed`, but an outage goes before what only time made due, and a loss before anything."""
    if type(body) is LossAccepted:
        return None
    return owed(table, -1 if type(body) is Outage else now)


def moving(table: Table, move: Move, name: str | None = None) -> Act:
    """With no name, it is the move of whoever is to move."""
    state = _in_play(table)
    if table.paused:
        raise _paused()
    if name is not None and name != state.player.name:
        raise Forbidden("not-your-turn", f"it is {state.player.name}'s turn, not {name}'s")
    return PLAYER + state.player.name, made(state.copy(), move)


def made(state: State, move: Move) -> Moved:
    """Makes the move on `state` itself, which a refusal leaves unfit for use."""
    rules = RULES[state.rules]
    spelled = rules.spelled_out(state, move)
    facts = tuple(rules.advance(rules, state, move))
    return Moved(str(spelled), facts)


def joining(table: Table, name: str, nonce: str) -> Act:
    if table.status != "waiting" or not table.created.waits:
        raise Conflict("not-waiting", "this game is not waiting for players")
    if name in table.nonces:
        raise Conflict("already-joined", f"{name} has already joined")
    if len(nonce) > limits.NONCE_LENGTH or not (nonce.isascii() and nonce.isprintable()):
        raise InvalidInput(
            "bad-nonce", f"a nonce is at most {limits.NONCE_LENGTH} printable ASCII characters"
        )
    return PLAYER + name, Joined(nonce)


def resigning(table: Table, name: str) -> Act:
    if may_decline(table):
        return PLAYER + name, Aborted(f"{name} declined to play")
    return PLAYER + name, Resigned(_withdrawal(table, name))


def may_decline(table: Table) -> bool:
    """Whether a seat's resignation ends the game with no result. Its `players` make it format 2."""
    created = table.created
    is_challenge = created.waits and bool(created.players) and created.tournament is None
    return is_challenge and table.status == "waiting"


def forfeiting(table: Table, name: str, reason: str) -> Act:
    """The operator's ruling. The forfeit of a no-show is `owed`."""
    return OPERATOR, Forfeited(name, _reason(reason), _withdrawal(table, name))


def faulting(table: Table, reason: str) -> Act:
    """The bot that is to move loses its turn."""
    lost = TurnLost(_in_play(table).seat)
    if table.paused:
        raise _paused()
    return REFEREE, Faulted(_reason(reason), (lost,))


def aborting(table: Table, reason: str) -> Act:
    _check_unfinished(table)
    return OPERATOR, Aborted(_reason(reason))


def pausing(table: Table) -> Act:
    _check_unfinished(table)
    if table.paused:
        raise Conflict("paused", "the game is already paused")
    return OPERATOR, Paused()


def resuming(table: Table) -> Act:
    _check_unfinished(table)
    if not table.paused:
        raise Conflict("not-paused", "the game is not paused")
    return OPERATOR, Resumed()


def adding_time(table: Table, name: str, milliseconds: int) -> Act:
    _in_play(table)
    if not table.clock:
        raise Conflict("no-clock", "this game has no clock")
    if not 0 < milliseconds <= limits.ADDED_TIME_MS:
        raise InvalidInput("bad-time", "added time is from a millisecond to a year")
    return OPERATOR, TimeAdded(name, milliseconds)


def giving_back(table: Table, since: int, now: int) -> Act:
    """Gives the time from `since` to `now` back to the player to move, or to the check-in."""
    if table.deadline is None and table.check_in_deadline is None:
        raise Conflict("no-clock", "no clock is running in this game")
    return REFEREE, Outage(min(max(since, table.turn_began), max(now, table.time)))


def accepting_loss(table: Table, reason: str) -> Act:
    """It also gives back the time since the last record that is left."""
    if table.sealed or table.seq >= LAST_FREE_SEQ:
        raise Conflict("game-over", "the game is already over")
    return OPERATOR, LossAccepted(_reason(reason))


def results(table: Table) -> tuple[Result, ...]:
    """In turn order. There are none until the end, and none in an aborted game."""
    if table.state is None or not table.state.places:
        return ()
    return tuple(
        Result(player.name, player.score, place)
        for player, place in zip(table.state.players, table.state.places, strict=True)
    )


def _withdrawal(table: Table, name: str) -> tuple[Fact, ...]:
    state = _in_play(table).copy()
    return tuple(apply(state, table.rules.resignation(table.rules, state, table.seat_of(name))))


def _reason(text: str) -> str:
    return check_text(text, "the reason", limits.REASON_LENGTH)


def _paused() -> Conflict:
    return Conflict("paused", "the game is paused until the operator resumes it")


def _check_unfinished(table: Table) -> None:
    if table.status == "finished":
        raise Conflict("game-over", "the game is already over")


def _in_play(table: Table) -> State:
    if table.aborted is not None:
        raise IllegalMove("game-over", f"the game was aborted: {table.aborted}")
    if table.state is None:
        missing = [name for name in table.created.setup.players if name not in table.nonces]
        raise IllegalMove("not-started", f"the game is waiting for {', '.join(missing)} to join")
    if table.state.phase == "over":
        raise IllegalMove("game-over", "the game is over")
    return table.state
