"""Building, with or without a Build card."""

from functools import lru_cache

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Effect, buildings_in
from littletown.aggregate.position.state import State, cards_beside
from littletown.aggregate.rules.choices import Choices
from littletown.aggregate.rules.model import Facts
from littletown.aggregate.rules.v1.cards import chosen_option
from littletown.aggregate.rules.v1.paying import (
    check_choice,
    handfuls,
    pay,
    purchases,
    reward,
)
from littletown.aggregate.rules.v1.placing import check_empty, free_worker
from littletown.events.errors import IllegalMove, did_you_mean, quoted
from littletown.events.facts import Built, CardUsed, Placed, Scored
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Build
from littletown.events.records import Variant

Offer = tuple[str, Goods, Goods]
"""A tile, and what a move says under `less` and under `buy`."""


def decide_build(state: State, move: Build) -> Facts:
    seat, player = state.seat, state.players[state.seat]
    worker = free_worker(state, move.worker)
    if move.tile not in state.market:
        raise _not_on_offer(state, move.tile)
    if len(player.tiles) >= state.box.seating.houses:
        raise IllegalMove("no-house", f"{player.name} has used all {len(player.tiles)} houses")
    check_empty(state, move.cell)
    tile = state.box.tiles[move.tile]

    yield Placed(seat, worker)
    cost, card, effect = tile.cost, "", None
    if move.card:
        card, effect = chosen_option(state, move.card, move.option, "build")
        cost = _discounted(cost, effect, move.less, card)
        yield CardUsed(seat, move.card, card)
    elif move.option or move.less != NOTHING:
        raise IllegalMove("no-card", "`option` and `less` need a Build card, named by `card N`")
    yield from pay(state, cost, move.buy, "build", move.tile)
    yield Built(seat, move.tile, move.cell)
    if tile.building.vp:
        yield Scored(seat, tile.building.vp, "build", move.tile)
    if effect:
        yield from reward(state, effect, NOTHING, 1, True, card)


def _discounted(cost: Goods, effect: Effect, less: Goods, card: str) -> Goods:
    cost = cost.beyond(effect.discount)
    check_choice("less", less, min(effect.discount_any, cost.cubes), f"card {card}")
    if not cost.covers(less):
        raise IllegalMove("wrong-choice", f"`less` comes off the cost, {cost}, which has no {less}")
    return cost - less


def _not_on_offer(state: State, tile: str) -> IllegalMove:
    if any(lot.tile == tile for lot in state.lots.values()):
        return IllegalMove("sold-out", f"the market has no {tile} left")
    on_offer = f"; it has {', '.join(state.market)}" if state.market else ""
    if tile in state.box.tiles:
        return IllegalMove("not-in-market", f"{tile} is not in this game's market{on_offer}")
    # Search all tiles, or a misspelt one that is not on offer would get a wrong suggestion.
    hint = did_you_mean(tile, state.box.tiles)
    if not hint or hint != did_you_mean(tile, state.market):
        hint = f"{hint} It is not on offer{on_offer}" if hint else on_offer
    return IllegalMove("no-such-building", f"the market has no {quoted(tile)}{hint}")


def list_builds(state: State, empty: tuple[str, ...]) -> list[Choices]:
    box, market, player = state.box, state.market, state.players[state.seat]
    if len(player.tiles) >= box.seating.houses:
        return []
    stock = player.stock.within(box.dearest)
    offers = _offers(box.pack, box.variant, stock, NOTHING, 0)
    plain = [offer for offer in offers if offer[0] in market]
    if not player.row:
        return [(_build, (0, 0, 0), plain, empty)]
    choices: list[Choices] = []
    for worker in player.free:
        if plain:
            choices.append((_build, (worker, 0, 0), plain, empty))
        for slot, option, effect in cards_beside(player, worker, "build"):
            offers = _offers(box.pack, box.variant, stock, effect.discount, effect.discount_any)
            on_offer = [offer for offer in offers if offer[0] in market]
            choices.append((_build, (worker, slot, option), on_offer, empty))
    return choices


@lru_cache(maxsize=16384)
def _offers(
    pack: Pack, variant: Variant, stock: Goods, discount: Goods, discount_any: int
) -> tuple[Offer, ...]:
    """Every way to pay for any tile in the box. It ignores the market, so games share the cache."""
    offers: list[Offer] = []
    for id, cost in _costs(pack, variant):
        if stock.coins >= cost.coins:
            can_buy = (stock.coins - cost.coins) // pack.resource_price
            for less, buy in _ways(cost, discount, discount_any, stock.within(cost), can_buy):
                offers.append((id, less, buy))
    return tuple(offers)


@lru_cache(maxsize=64)
def _costs(pack: Pack, variant: Variant) -> tuple[tuple[str, Goods], ...]:
    return tuple((building.id, building.cost.goods) for building in buildings_in(pack, variant))


@lru_cache(maxsize=32768)
def _ways(
    cost: Goods, discount: Goods, discount_any: int, stock: Goods, can_buy: int
) -> tuple[tuple[Goods, Goods], ...]:
    cost = cost.beyond(discount)
    return tuple(
        (less, buy)
        for less in handfuls(min(discount_any, cost.cubes))
        if cost.covers(less)
        for buy in purchases(cost - less, stock, can_buy)
    )


def _build(by: tuple[int, int, int], offer: Offer, cell: str) -> Build:
    return Build(offer[0], cell, *by, offer[1], offer[2])
