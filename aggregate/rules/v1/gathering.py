"""Gathering, and using the buildings around a worker or a visit."""

from littletown.aggregate.position.grid import AROUND, cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import Choices
from littletown.aggregate.rules.model import Facts
from littletown.aggregate.rules.v1.paying import (
    Payment,
    check_choice,
    gain,
    handfuls,
    pay,
    payments,
    reward,
)
from littletown.aggregate.rules.v1.placing import bit_of, check_empty, free_worker, occupant
from littletown.events.errors import IllegalMove
from littletown.events.facts import Placed, TollPaid, Used
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Gather, Use, UseCard


def decide_gather(state: State, move: Gather) -> Facts:
    worker = free_worker(state, move.worker)
    check_empty(state, move.cell)
    yield Placed(state.seat, worker, move.cell)
    yield from gain(state, state.box.harvest[move.cell], "terrain")


def list_gathers(state: State, empty: tuple[str, ...]) -> Choices:
    player = state.players[state.seat]
    return _gather, None, player.free if player.row else (0,), empty


def _gather(_: None, worker: int, cell: str) -> Gather:
    return Gather(cell, worker)


def decide_use(state: State, move: Use) -> Facts:
    check_reach(state, move.cell)
    if state.turn.used & bit_of(move.cell):
        tile = state.lots[move.cell].tile
        raise IllegalMove("already-used", f"{tile} at {move.cell} was already used this turn")
    return use_building(state, move.cell, move)


def check_reach(state: State, cell: str) -> None:
    turn = state.turn
    check_gathering(state, "use a building")
    assert turn.cell
    if not AROUND[turn.cell] & bit_of(cell):
        raise IllegalMove("not-adjacent", f"{cell} is not adjacent to {turn.cell}")


def check_gathering(state: State, to: str) -> None:
    turn, name = state.turn, state.players[state.seat].name
    if turn.action == "build":
        raise IllegalMove("not-gathering", f"{name} built in this turn, and so can't {to}")
    if turn.cell is None:
        raise IllegalMove("not-gathering", f"{name} must first `gather` to {to}")
    if turn.upgrading:
        raise IllegalMove("upgrade-phase", f"the Upgrade phase has begun: it is too late to {to}")


def use_building(state: State, cell: str, move: Use | UseCard) -> Facts:
    lot = state.lots.get(cell)
    if lot is None:
        raise IllegalMove("no-building", f"{cell} has no building: {occupant(state, cell)}")
    effect = state.box.tiles[lot.tile].effect
    if effect is None:
        raise IllegalMove("no-effect", f"{lot.tile} at {cell} has no effect to use")
    check_choice("pay", move.pay, effect.pay_any, lot.tile)
    check_choice("take", move.take, effect.gain_any, lot.tile)
    price = effect.pay + move.pay if effect.pay_any else effect.pay
    toll = 0 if lot.owner == state.seat else state.box.pack.toll
    paid = pay(state, price, move.buy, "building", lot.tile, toll)

    mixed = fresh = False
    if price != NOTHING:
        mixed = price.counts.count(0) < 3
        fresh = (price - move.buy).within(state.turn.gained).cubes > 0
    yield Used(state.seat, lot.tile, cell, effect.vp > 0, mixed, fresh)
    if toll:
        yield TollPaid(state.seat, lot.owner, toll, cell)
    yield from paid
    yield from reward(state, effect, move.take, 1, False, lot.tile)


def list_uses(state: State, around: str) -> list[Choices]:
    unused = AROUND[around] & state.built & ~state.turn.used
    choices: list[Choices] = []
    for cell in cells_in(unused) if unused else ():
        ways, takes = exchanges(state, cell)
        if ways:
            choices.append((_use, cell, ways, takes))
    return choices


def exchanges(state: State, cell: str) -> tuple[tuple[Payment, ...], tuple[Goods, ...]]:
    """The ways to pay the building at `cell`, and the ways to choose what it gives."""
    lot = state.lots[cell]
    effect = state.box.tiles[lot.tile].effect
    if effect is None:
        return (), ()
    toll = 0 if lot.owner == state.seat else state.box.pack.toll
    return payments(state, effect.pay, effect.pay_any, toll), handfuls(effect.gain_any)


def _use(cell: str, payment: Payment, take: Goods) -> Use:
    return Use(cell, payment[0], take, payment[1])
