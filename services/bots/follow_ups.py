"""Rates every move but a placing: roughly the points that it gains over `end`.

The rules list such moves as products of choices, and a whole product is rated at once.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import DECKS, Box, Effect
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES
from littletown.events.goods import NOTHING, Goods, Resource
from littletown.events.moves import Cycle, End, Feed, Hire, Move, Upgrade, Use, UseCard
from littletown.services.bots.prices import PriceList, prices_for, toll_price, turns_left

CARD_USE = 0.12
"""The points that one more level on a card is taken to bring in each turn that is left."""

_Payment = tuple[Goods, Goods]
"""What a move says under `pay`, and under `buy`."""
_Recruit = tuple[Resource | None, Goods]
"""What a move says under `cube`, and under `buy`."""
_END: Move = End()


def best_follow_up(state: State) -> Move:
    """The best-rated legal move, and of equal ones the first. Cycling is never that."""
    rules, box, action = RULES[state.rules], state.box, state.turn.action
    if state.phase == "feed":
        now = prices_for(state)
        return _best_feeding(box.pack, now.coin, now.food, rules.list_feedings(state)[2])
    if state.turn.recruited or (action == "build" and not box.cards):
        return _END
    best, most, prices = _END, -inf, None
    if choices := rules.list_actions(state):
        prices = prices_for(state)
        for make, fixed, ways, takes in choices:
            if not ways:
                continue
            move: Any = make(fixed, ways[0], takes[0])
            if move is ways[0]:
                # These are moves already: the terrain that a card can give again.
                worths = [prices.of(box.terrain[each.again]) for each in ways]
                rating = max(worths)
                way, take = ways[worths.index(rating)], None
            else:
                rating, way, take = _best_exchange(state, prices, move, ways, takes)
            if rating > most:
                best, most = make(fixed, way, take), rating
    if action and box.cards and most < _recruit_ceiling(box):
        for make, fixed, slots, ways in rules.list_recruits(state, action):
            if ways:
                move = make(fixed, slots[0], ways[0])
                prices = prices or prices_for(state)
                rating, slot, way = _best_recruit(state, prices, move, slots, ways)
                if rating > most:
                    best, most = make(fixed, slot, way), rating
    return best if most >= 0 else _END


def rate_move(state: State, prices: PriceList, move: Move) -> float:
    if isinstance(move, UseCard) and move.again in state.box.terrain:
        return prices.of(state.box.terrain[move.again])
    if isinstance(move, Use | UseCard):
        return _best_exchange(state, prices, move, ((move.pay, move.buy),), (move.take,))[0]
    if isinstance(move, Hire | Upgrade):
        return _best_recruit(state, prices, move, (move.card,), ((move.cube, move.buy),))[0]
    if isinstance(move, Feed):
        return _feeding(state.box.pack, prices.coin, prices.food, move)
    return -1.0 if isinstance(move, Cycle) else 0.0


def _best_exchange(
    state: State,
    prices: PriceList,
    move: Use | UseCard,
    ways: Sequence[_Payment],
    takes: Sequence[Goods],
) -> tuple[float, _Payment, Goods]:
    """The best of these ways to use the building or card that `move` names."""
    effect, toll = None, 0.0
    if cell := move.cell if isinstance(move, Use) else move.again:
        lot = state.lots[cell]
        effect = state.box.tiles[lot.tile].effect
        if lot.owner != state.seat:
            toll = toll_price(state, prices)
    elif isinstance(move, UseCard) and (artisan := state.players[state.seat].row[move.card - 1]):
        effect = artisan.effects[(move.option or 1) - 1]
    assert effect
    if len(ways) == 1 and move.buy == NOTHING and not (effect.pay_any or effect.gain_any):
        return prices.of_effect[effect] - toll, ways[0], takes[0]
    best, rate = (-inf, ways[0], takes[0]), state.box.pack.resource_price
    for (points, change, bought), (way, take) in _outcomes(effect, ways, takes):
        worth = points + (prices.of(change) - bought * rate * prices.coin) - toll
        if worth > best[0]:
            best = worth, way, take
    return best


@lru_cache(maxsize=4096)
def _outcomes(
    effect: Effect, ways: tuple[_Payment, ...], takes: tuple[Goods, ...]
) -> list[tuple[tuple[int, Goods, int], tuple[_Payment, Goods]]]:
    """The first way to each outcome: its points, the change before buying, the cubes bought."""
    outcomes: dict[tuple[int, Goods, int], tuple[_Payment, Goods]] = {}
    for pay, buy in ways:
        times = max(pay.cubes, 1) if effect.times > 1 else 1
        before_taking = effect.gain * times - effect.pay - pay + buy
        for take in takes:
            change = before_taking + take
            alike = Goods(change.wood, change.stone, change.food, 0, change.coins)
            outcomes.setdefault((effect.vp * times, alike, buy.cubes), ((pay, buy), take))
    return list(outcomes.items())


def _best_recruit(
    state: State,
    prices: PriceList,
    move: Hire | Upgrade,
    slots: Sequence[int],
    ways: Sequence[_Recruit],
) -> tuple[float, int, _Recruit]:
    """The best of these slots and ways for the card that `move` takes."""
    row, action, turns = state.players[state.seat].row, state.turn.action, turns_left(state)
    old = row[move.card - 1]
    assert action
    level = old.card.level + 1 if old and isinstance(move, Upgrade) else 1
    card = state.box.cards[state.decks[DECKS[action, level]][0]]
    at_end = 2 * card.game_end.vp if card.game_end else 0
    best, rate = (-inf, slots[0], ways[0]), state.box.pack.resource_price
    outlays, fewest = _outlays(card.cost.goods, ways), inf
    for slot in slots:
        old = row[slot - 1]
        had = old.card.level if old else 0
        if had >= fewest:
            continue
        fewest = had
        standing = card.vp + ((level - had) * turns * CARD_USE + at_end)
        for change, bought, way in outlays:
            worth = standing + (prices.of(change) - bought * rate * prices.coin)
            # A new card ends the Action phase, so what is still worth using has to come first.
            if (rating := worth / 1000 if worth > 0 else worth) > best[0]:
                best = rating, slot, way
    return best


@lru_cache(maxsize=64)
def _recruit_ceiling(box: Box) -> float:
    """More than any new card can be rated."""
    points = max(c.vp + (2 * c.game_end.vp if c.game_end else 0) for c in box.cards.values())
    return (points + box.pack.rounds * box.seating.workers * CARD_USE + 1) / 1000


@lru_cache(maxsize=4096)
def _outlays(cost: Goods, ways: tuple[_Recruit, ...]) -> list[tuple[Goods, int, _Recruit]]:
    return [
        (buy - cost - Goods.of([cube] if cube else []), buy.cubes, (cube, buy))
        for cube, buy in ways
    ]


@lru_cache(maxsize=1024)
def _best_feeding(pack: Pack, coin: float, food: float, feedings: tuple[Feed, ...]) -> Feed:
    return max(feedings, key=lambda feed: _feeding(pack, coin, food, feed))


def _feeding(pack: Pack, coin: float, stored: float, move: Feed) -> float:
    food, cubes = move.food or NOTHING, move.buy.cubes
    bought = cubes * (pack.resource_price * coin - stored)
    # Fish goes first, because more buildings take wheat.
    return food.food * pack.hunger_penalty - max(bought, cubes / 10) + food.fish / 100
