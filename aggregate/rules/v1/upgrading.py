"""The Upgrade phase of Artisans: hiring, upgrading and cycling."""

from functools import lru_cache

from littletown.aggregate.position.box import DECKS, TOP_LEVEL
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import Choices, just
from littletown.aggregate.rules.model import Facts
from littletown.aggregate.rules.v1.cards import card_beside, check_artisans, matching_card
from littletown.aggregate.rules.v1.paying import Payment, pay, payments
from littletown.events.errors import IllegalMove
from littletown.events.facts import (
    Buried,
    CubePlaced,
    CubesReturned,
    Cycled,
    Deck,
    Recruited,
    Scored,
    TurnedUp,
)
from littletown.events.goods import NOTHING, RESOURCES, Goods, Resource
from littletown.events.moves import Cycle, Hire, Kind, Upgrade

_CYCLES = {deck: Cycle(kind, level) for (kind, level), deck in DECKS.items()}
_ONE_OF_EACH = Goods(1, 1, 1, 1)
Recruit = tuple[Resource | None, Goods]
"""What a move says under `cube`, and under `buy`."""


def decide_hire(state: State, move: Hire) -> Facts:
    action = _action_to_recruit_for(state)
    if state.turn.card:
        raise IllegalMove(
            "card-used", f"card {state.turn.card} was used this turn, so nobody can be hired"
        )
    old = card_beside(state, move.card)
    yield from _recruit(state, move, DECKS[action, 1], ())
    if old is not None and old.cubes:
        yield CubesReturned(state.seat, Goods.of(old.cubes))


def decide_upgrade(state: State, move: Upgrade) -> Facts:
    action = _action_to_recruit_for(state)
    if state.turn.card and state.turn.card != move.card:
        raise IllegalMove(
            "card-used", f"card {state.turn.card} was used this turn, so only it can be upgraded"
        )
    old = matching_card(state, move.card, action)
    if old.card.level == TOP_LEVEL:
        raise IllegalMove("top-level", f"card {move.card} is already at level IV")
    return _recruit(state, move, DECKS[action, old.card.level + 1], old.cubes)


def decide_cycle(state: State, move: Cycle) -> Facts:
    _action(state)
    if state.box.cycle_price is None:
        raise IllegalMove("no-cycling", f"there is no cycling in the {state.box.variant} variant")
    if (move.kind, move.level) not in DECKS:
        raise IllegalMove("no-such-deck", "the decks are gather 1 to 4 and build 1 to 4")
    deck = DECKS[move.kind, move.level]
    top = _top(state, deck)
    yield from pay(state, Goods(coins=state.box.cycle_price), NOTHING, "cycle", "")
    yield Cycled(state.seat, deck, top)
    yield TurnedUp(deck, state.decks[deck][0])


def _action(state: State) -> Kind:
    check_artisans(state)
    if state.turn.action is None:
        raise IllegalMove("not-placed", f"{state.player.name} must first `gather` or `build`")
    return state.turn.action


def _action_to_recruit_for(state: State) -> Kind:
    action = _action(state)
    if state.turn.recruited:
        raise IllegalMove("one-new-card", f"{state.player.name} has had this turn's one new card")
    return action


def _top(state: State, deck: Deck) -> str:
    if not state.decks[deck]:
        raise IllegalMove("empty-deck", f"the {deck} deck is empty")
    return state.decks[deck][0]


def _recruit(state: State, move: Hire | Upgrade, deck: Deck, cubes: tuple[Resource, ...]) -> Facts:
    seat, player = state.seat, state.players[state.seat]
    card = state.box.cards[_top(state, deck)]
    old = player.row[move.card - 1]
    yield from pay(state, card.cost.goods, move.buy, "artisan", card.id)
    if card.cubes > len(cubes):
        if move.cube not in RESOURCES:
            raise IllegalMove("no-cube", "the new card takes a cube: add `cube RESOURCE`")
        if not player.stock[move.cube]:
            raise IllegalMove(
                "no-cube", f"{player.name} has no {move.cube} for the card; a cube can't be bought"
            )
        yield CubePlaced(seat, move.cube)
        cubes += (move.cube,)
    elif move.cube:
        raise IllegalMove("no-choice", "the new card takes no new cube: leave out `cube`")

    yield Recruited(seat, move.card, deck, card.id, cubes)
    if card.vp:
        yield Scored(seat, card.vp, "artisan", card.id)
    if state.decks[deck]:
        yield TurnedUp(deck, state.decks[deck][0])
    if old is not None:
        home = DECKS[old.card.kind, old.card.level]
        yield Buried(home, old.card.id)
        if len(state.decks[home]) == 1:
            yield TurnedUp(home, old.card.id)


def list_recruits(state: State, action: Kind) -> list[Choices]:
    turn, row = state.turn, state.players[state.seat].row
    if turn.recruited:
        return []
    choices: list[Choices] = []
    slots = (turn.card,) if turn.card else (turn.worker, turn.worker + 1)
    if not turn.card:
        choices.append((_hire, None, slots, _recruits(state, DECKS[action, 1], 0)))
    for slot in slots:
        old = row[slot - 1]
        if old is not None and old.card.kind == action and old.card.level < TOP_LEVEL:
            ways = _recruits(state, DECKS[action, old.card.level + 1], len(old.cubes))
            choices.append((_upgrade, None, (slot,), ways))
    return choices


def list_cycles(state: State) -> list[Choices]:
    price = state.box.cycle_price
    if price is None or state.players[state.seat].stock.coins < price:
        return []
    return [just([move for deck, move in _CYCLES.items() if state.decks[deck]])]


def _recruits(state: State, deck: Deck, cubes: int) -> tuple[Recruit, ...]:
    if not state.decks[deck]:
        return ()
    card = state.box.cards[state.decks[deck][0]]
    cost = card.cost.goods
    ways = payments(state, cost)
    if not ways:
        return ()
    if card.cubes <= cubes:
        return tuple([(None, buy) for _, buy in ways])
    return _with_cubes(ways, (state.players[state.seat].stock - cost).within(_ONE_OF_EACH))


@lru_cache(maxsize=4096)
def _with_cubes(ways: tuple[Payment, ...], left: Goods) -> tuple[Recruit, ...]:
    """Each payment with each cube that it leaves. `left` is below zero in what must be bought."""
    return tuple(
        (cube, buy)
        for _, buy in ways
        for cube, count in zip(RESOURCES, (left + buy).counts, strict=True)
        if count
    )


def _hire(_: None, slot: int, way: Recruit) -> Hire:
    return Hire(slot, *way)


def _upgrade(_: None, slot: int, way: Recruit) -> Upgrade:
    return Upgrade(slot, *way)
