"""How a `Game` came about, kept so that it can become a log. Playing writes no records."""

from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.engine.identity import position_key
from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import LARGEST_SEED, Log
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import default_move, spelled_out
from littletown.events.errors import InvalidInput, LittleTownError
from littletown.events.facts import Withdrew
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import Deal, Dealt, Forfeited, Moved, Resigned, Setup

Step = Move | str | int
"""A move, its notation, or the seat that resigned."""


class Origin(NamedTuple):
    """`seed` is the one that gives this deal, if there is one."""

    setup: Setup
    deal: Deal
    seed: int | None


History = Origin | tuple["History", Step] | None
"""A linked list, so that games share their past. It ends in None if the deal is unknown."""


def unwound(history: History) -> tuple[Origin | None, list[Step]]:
    steps = []
    while history is not None and not isinstance(history, Origin):
        history, step = history
        steps.append(step)
    return history, steps[::-1]


def wound(origin: Origin | None, steps: list[Step]) -> History:
    history: History = origin
    for step in steps:
        history = history, step
    return history


def history_in(log: Log, seq: int) -> History:
    """The deal, moves and resignations of a log, up to that record."""
    created, history = log.table.created, None
    for record in log.records[: seq + 1]:
        match record.body:
            case Dealt(deal=deal):
                seed = None if created.seed is None else int(created.seed)
                history = wound(Origin(replace(created.setup, clock=None), deal, seed), [])
            case Moved(move=move):
                history = history, move
            case Resigned(facts=facts) | Forfeited(facts=facts):
                history = history, next(f.seat for f in facts if isinstance(f, Withdrew))
    return history


def as_log(history: History, state: State, id: str, secret: str) -> Log:
    """A new log of the game that led to `state`, with nothing settled."""
    origin, steps = unwound(history)
    if origin is None:
        cause = "a game that was built from a view has no deal and no moves before that view"
        raise InvalidInput("no-history", f"{cause}, so it can't be a log; pickle it")
    setup, deal, seed = origin
    stated = deal if seed is None or abs(seed) >= LARGEST_SEED else None
    seed = None if stated else seed
    log = Log.create(id, setup, state.box.pack, secret, seed=seed, stated=stated, rules=state.rules)
    for step in steps:
        number = log.table.moves + 1
        try:
            log.write(_act(log, step))
        except LittleTownError as error:
            raise InvalidInput("no-history", f"no log can hold move {number}: {error}") from None
    assert log.table.state
    if position_key(log.table.state) != position_key(state):
        cause = "the file that the game came from does not follow the rules: `littletown verify` it"
        raise InvalidInput("no-history", cause)
    return log


def _act(log: Log, step: Step) -> procedure.Act:
    table, state = log.table, log.table.state
    assert state
    if table.seq >= procedure.LAST_FREE_SEQ:
        raise InvalidInput("too-long", "the game has reached the limit on records")
    if isinstance(step, int):
        return procedure.resigning(table, state.players[step].name)
    move = parse_move(step) if isinstance(step, str) else step
    if not state.absent:
        return procedure.moving(table, move)
    default = spelled_out(state, default_move(state))
    if spelled_out(state, move) != default:
        cause = f"{state.player.name} has resigned, and so plays `{default}`, not `{move}`"
        raise InvalidInput("resigned", cause)
    act = procedure.owed(table, 0)
    assert act
    return act
