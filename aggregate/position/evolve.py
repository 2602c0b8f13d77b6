"""Applies facts. It knows no rule, so no later change to the rules can alter a stored game."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from littletown.aggregate.position.grid import BIT
from littletown.aggregate.position.state import Artisan, Lot, State, Turn
from littletown.events import facts as f
from littletown.events.goods import NOTHING, RESOURCES, Goods

T = TypeVar("T")

_CUBE = {resource: Goods.of([resource]) for resource in RESOURCES}


def evolve(state: State, fact: f.Fact) -> State:
    """The state after `fact`. The one given stays as it was."""
    after = state.copy()
    apply(after, [fact])
    return after


def apply(state: State, facts: Iterable[f.Fact]) -> list[f.Fact]:
    """Changes `state` itself, by each fact before the next is asked for, and returns them all."""
    applied = []
    for fact in facts:
        _APPLY[type(fact)](state, fact)
        applied.append(fact)
    return applied


def fold(state: State, facts: tuple[f.Fact, ...]) -> None:
    """As `apply`, for facts that are stored already."""
    for fact in facts:
        _APPLY[type(fact)](state, fact)


def _without(items: tuple[T, ...], item: T) -> tuple[T, ...]:
    index = items.index(item)
    return items[:index] + items[index + 1 :] if index else items[1:]


def _placed(state: State, fact: f.Placed) -> None:
    player, turn = state.players[fact.seat], state.turn
    player.free = _without(player.free, fact.worker)
    turn.worker = fact.worker
    if fact.cell is None:
        turn.action = "build"
    else:
        turn.action, turn.cell = "gather", fact.cell
        player.working |= BIT[fact.cell]
        state.empty &= ~BIT[fact.cell]


def _paid(state: State, fact: f.Paid) -> None:
    state.players[fact.seat].stock -= fact.goods
    state.supply += fact.goods


def _toll_paid(state: State, fact: f.TollPaid) -> None:
    toll = Goods(coins=fact.coins)
    state.players[fact.seat].stock -= toll
    state.players[fact.owner].stock += toll


def _gained(state: State, fact: f.Gained) -> None:
    goods, turn = fact.goods, state.turn
    state.players[fact.seat].stock += goods
    state.supply -= goods
    turn.gained = goods if turn.gained is NOTHING else turn.gained + goods


def _scored(state: State, fact: f.Scored) -> None:
    player = state.players[fact.seat]
    player.score += fact.points
    player.points += (fact,)


def _built(state: State, fact: f.Built) -> None:
    player, bit = state.players[fact.seat], BIT[fact.cell]
    market = state.market = state.market.copy()
    market[fact.tile] -= 1
    if not market[fact.tile]:
        del market[fact.tile]
    state.lots = {**state.lots, fact.cell: Lot(fact.tile, fact.seat)}
    state.empty &= ~bit
    state.built |= bit
    player.built |= bit
    player.tiles += (fact.tile,)


def _used(state: State, fact: f.Used) -> None:
    turn = state.turn
    turn.used |= BIT[fact.cell]
    if fact.scoring:
        turn.scoring |= BIT[fact.cell]
    turn.mixed += fact.mixed
    turn.fresh += fact.fresh


def _card_used(state: State, fact: f.CardUsed) -> None:
    state.turn.card = fact.position


def _recruited(state: State, fact: f.Recruited) -> None:
    player = state.players[fact.seat]
    row = list(player.row)
    row[fact.position - 1] = Artisan.of(state.box.cards[fact.card], fact.cubes)
    player.row = tuple(row)
    state.decks = {**state.decks, fact.deck: state.decks[fact.deck][1:]}
    state.turn.upgrading = state.turn.recruited = True


def _cube_placed(state: State, fact: f.CubePlaced) -> None:
    state.players[fact.seat].stock -= _CUBE[fact.cube]


def _cubes_returned(state: State, fact: f.CubesReturned) -> None:
    state.supply += fact.goods


def _buried(state: State, fact: f.Buried) -> None:
    card = state.box.cards[fact.card]
    state.decks = {**state.decks, fact.deck: (*state.decks[fact.deck], card.id)}


def _cycled(state: State, fact: f.Cycled) -> None:
    deck = state.decks[fact.deck]
    state.decks = {**state.decks, fact.deck: deck[1:] + deck[:1]}
    state.turn.upgrading = True


def _turned_up(state: State, fact: f.TurnedUp) -> None:
    """Changes nothing: the state holds the whole deck. The fact shows the card to players."""


def _fed(state: State, fact: f.Fed) -> None:
    state.players[fact.seat].feasts += fact.feast


def _achieved(state: State, fact: f.Achieved) -> None:
    player = state.players[fact.seat]
    player.hand = _without(player.hand, fact.objective)
    player.achieved += (fact.objective,)


def _seat(state: State, seat: int) -> int:
    if seat >= len(state.players):
        raise IndexError(f"there is no seat {seat}")
    return seat


def _turn_passed(state: State, fact: f.TurnPassed) -> None:
    state.seat = _seat(state, fact.seat)
    state.phase = fact.phase
    state.turn = Turn(fact.cell)


def _round_began(state: State, fact: f.RoundBegan) -> None:
    state.round, state.first = fact.round, _seat(state, fact.seat)
    state.empty = state.box.grass & ~state.built
    everyone = tuple(range(1, state.box.seating.workers + 1))
    for player in state.players:
        player.free, player.working = everyone, 0


def _turn_lost(state: State, fact: f.TurnLost) -> None:
    state.turn.lost = True


def _withdrew(state: State, fact: f.Withdrew) -> None:
    state.withdrawn += (_seat(state, fact.seat),)


def _ended(state: State, fact: f.Ended) -> None:
    if len(fact.places) != len(state.players):
        raise ValueError("each seat needs one place")
    state.phase, state.places, state.turn = "over", fact.places, Turn()


_APPLY: dict[type, Callable[[State, Any], None]] = {
    f.Placed: _placed,
    f.Paid: _paid,
    f.TollPaid: _toll_paid,
    f.Gained: _gained,
    f.Scored: _scored,
    f.Built: _built,
    f.Used: _used,
    f.CardUsed: _card_used,
    f.Recruited: _recruited,
    f.CubePlaced: _cube_placed,
    f.CubesReturned: _cubes_returned,
    f.Buried: _buried,
    f.Cycled: _cycled,
    f.TurnedUp: _turned_up,
    f.Fed: _fed,
    f.Achieved: _achieved,
    f.TurnPassed: _turn_passed,
    f.RoundBegan: _round_began,
    f.TurnLost: _turn_lost,
    f.Withdrew: _withdrew,
    f.Ended: _ended,
}
