"""What may be recorded next, and by whom. The referee asks first, and an audit asks again."""

from littletown.aggregate.game.table import Table
from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance, default_move, spelled_out
from littletown.aggregate.rules.deal_keys import committed_key, seeded_key
from littletown.events import limits
from littletown.events.errors import Conflict, Forbidden, IllegalMove, InvalidInput
from littletown.events.facts import TurnLost
from littletown.events.moves import Move
from littletown.events.records import (
    OPERATOR,
    PLAYER,
    REFEREE,
    Aborted,
    Body,
    Dealt,
    Faulted,
    Joined,
    Moved,
    Resigned,
    Result,
    Sealed,
    TimedOut,
)
from littletown.events.text import check_text

Act = tuple[str, Body]
"""A record's actor and body."""

LAST_FREE_SEQ = limits.RECORDS - 3
"""After this record there is room only to abort the game and to seal it."""


def owed(table: Table, now: int) -> Act | None:
    """The record that the referee must write before anyone else may act, if there is one."""
    created, state = table.created, table.state
    if table.status == "finished":
        return None if table.sealed else (REFEREE, Sealed(results(table), created.secret))
    if table.seq >= LAST_FREE_SEQ:
        return REFEREE, Aborted(f"the game reached the limit of {limits.RECORDS} records")
    if state is None:
        players = created.setup.players
        if created.deal == "stated" or (created.waits and len(table.nonces) < len(players)):
            return None
        key = (
            committed_key(created.secret, [table.nonces.get(name, "") for name in players])
            if created.seed is None
            else seeded_key(created.seed)
        )
        return REFEREE, Dealt(table.rules.deal(table.box, created.setup, key), created.secret)
    if state.absent:
        return REFEREE, made(state.copy(), default_move(state))
    if table.clock and now >= table.turn_began + table.banks[state.seat]:
        return REFEREE, TimedOut((TurnLost(state.seat),))
    return None


def moving(table: Table, move: Move, name: str | None = None) -> Act:
    """With no name, it is the move of whoever is to move."""
    state = _in_play(table)
    if name is not None and name != state.player.name:
        raise Forbidden("not-your-turn", f"it is {state.player.name}'s turn, not {name}'s")
    return PLAYER + state.player.name, made(state.copy(), move)


def made(state: State, move: Move) -> Moved:
    """Makes the move on `state` itself, which a refusal leaves unfit for use."""
    spelled = spelled_out(state, move)
    facts = tuple(advance(state, move))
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
    state = _in_play(table).copy()
    seat = [player.name for player in state.players].index(name)
    facts = apply(state, table.rules.resignation(table.rules, state, seat))
    return PLAYER + name, Resigned(tuple(facts))


def faulting(table: Table, reason: str) -> Act:
    """The bot that is to move loses its turn."""
    lost = TurnLost(_in_play(table).seat)
    return REFEREE, Faulted(check_text(reason, "the reason", limits.REASON_LENGTH), (lost,))


def aborting(table: Table, reason: str) -> Act:
    if table.status == "finished":
        raise Conflict("game-over", "the game is already over")
    return OPERATOR, Aborted(check_text(reason, "the reason", limits.REASON_LENGTH))


def results(table: Table) -> tuple[Result, ...]:
    """In turn order. There are none until the end, and none in an aborted game."""
    if table.state is None or not table.state.places:
        return ()
    return tuple(
        Result(player.name, player.score, place)
        for player, place in zip(table.state.players, table.state.places, strict=True)
    )


def _in_play(table: Table) -> State:
    if table.aborted is not None:
        raise IllegalMove("game-over", f"the game was aborted: {table.aborted}")
    if table.state is None:
        missing = [name for name in table.created.setup.players if name not in table.nonces]
        raise IllegalMove("not-started", f"the game is waiting for {', '.join(missing)} to join")
    if table.state.phase == "over":
        raise IllegalMove("game-over", "the game is over")
    return table.state
