"""A pack laid out for one board, variant and table size, with all that never changes worked out."""

from functools import lru_cache

from msgspec import Struct

from littletown.aggregate.packs.model import (
    Amounts,
    Building,
    Card,
    Objective,
    Option,
    Pack,
    TableSize,
)
from littletown.aggregate.position.grid import AROUND, BIT, cells_in
from littletown.events.cells import CELLS
from littletown.events.facts import Deck
from littletown.events.goods import RESOURCES, Goods, Resource
from littletown.events.moves import KINDS, Kind
from littletown.events.records import Variant

TERRAIN: dict[str, Resource] = {"F": "wood", "M": "stone", "L": "fish"}
TOP_LEVEL = 4
DECKS: dict[tuple[Kind, int], Deck] = {
    (kind, level): f"{kind} {level}"  # type: ignore[misc]
    for kind in KINDS
    for level in range(1, TOP_LEVEL + 1)
}


class Effect(Struct, frozen=True, gc=False, cache_hash=True):
    """An option whose `cube1` and `cube2` have become resources."""

    pay: Goods
    pay_any: int
    gain: Goods
    gain_any: int
    vp: int
    discount: Goods
    discount_any: int
    times: int
    again: bool


class Tile(Struct, frozen=True, gc=False):
    building: Building
    cost: Goods
    effect: Effect | None


class Box(Struct, frozen=True, eq=False):
    pack: Pack
    variant: Variant
    board: str
    rows: tuple[str, ...]
    seating: TableSize
    grass: int
    terrain: dict[str, Goods]
    """What each forest, mountain and lake gives."""
    harvest: dict[str, Goods]
    """What a worker on each grass cell gathers."""
    shores: tuple[int, ...]
    """For each kind of terrain, the cells adjacent to it."""
    tiles: dict[str, Tile]
    dearest: Goods
    """More than this of any kind makes no difference to what a player can build."""
    objectives: dict[str, Objective]
    cards: dict[str, Card]
    cycle_price: int | None


@lru_cache(maxsize=4096)
def effect_of(option: Option, cubes: tuple[Resource, ...] = ()) -> Effect:
    pay, gain, discount = (part or Amounts() for part in (option.pay, option.gain, option.discount))

    def goods(amounts: Amounts) -> Goods:
        total = amounts.goods
        for cube, count in zip(cubes, (amounts.cube1, amounts.cube2), strict=False):
            total += Goods.of([cube]) * count
        return total

    return Effect(
        pay=goods(pay),
        pay_any=pay.any,
        gain=goods(gain),
        gain_any=gain.any,
        vp=gain.vp,
        discount=goods(discount),
        discount_any=discount.any,
        times=option.times,
        again=option.again,
    )


def buildings_in(pack: Pack, variant: Variant) -> list[Building]:
    return [entry for entry in pack.buildings if variant != "base" or not entry.expansion]


def objectives_in(pack: Pack, variant: Variant) -> list[Objective]:
    return [entry for entry in pack.objectives if variant != "base" or not entry.expansion]


@lru_cache(maxsize=64)
def open_box(pack: Pack, variant: Variant, board: str, players: int) -> Box:
    rows = next(entry.rows for entry in pack.boards if entry.id == board)
    signs = dict(zip(CELLS, "".join(rows), strict=True))
    yields = {cell: TERRAIN[sign] for cell, sign in signs.items() if sign in TERRAIN}
    harvest = {
        cell: Goods.of(yields[near] for near in cells_in(AROUND[cell]) if near in yields)
        for cell in CELLS
        if cell not in yields
    }
    tiles = {
        entry.id: Tile(entry, entry.cost.goods, effect_of(entry.effect) if entry.effect else None)
        for entry in buildings_in(pack, variant)
    }
    costs = [tile.cost for tile in tiles.values()]
    artisans = pack.artisans(variant)
    return Box(
        pack=pack,
        variant=variant,
        board=board,
        rows=rows,
        seating=next(row for row in pack.seating if row.players == players),
        grass=sum(BIT[cell] for cell in harvest),
        terrain={cell: Goods.of([resource]) for cell, resource in yields.items()},
        harvest=harvest,
        shores=tuple(
            sum(BIT[cell] for cell, goods in harvest.items() if goods[resource])
            for resource in TERRAIN.values()
        ),
        tiles=tiles,
        dearest=Goods(
            **{kind: max((cost[kind] for cost in costs), default=0) for kind in RESOURCES},
            coins=max((c.coins + c.cubes * pack.resource_price for c in costs), default=0),
        ),
        objectives={entry.id: entry for entry in objectives_in(pack, variant)},
        cards={card.id: card for card in artisans.cards} if artisans else {},
        cycle_price=artisans.cycle_price if artisans else None,
    )


def fresh_decks(box: Box) -> dict[Deck, tuple[str, ...]]:
    """The decks in the pack's order."""
    decks: dict[Deck, tuple[str, ...]] = dict.fromkeys(DECKS.values(), ()) if box.cards else {}
    for card in box.cards.values():
        decks[DECKS[card.kind, card.level]] += (card.id,) * card.copies
    return decks
