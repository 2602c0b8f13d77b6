"""Keeps a pack's games within the log's limit, and their legal moves few enough to list.

The counts are upper bounds, for a player who can afford everything. Nothing is listed to get them.
"""

from itertools import product
from math import comb, prod
from typing import NamedTuple

from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.model import Amounts, Artisans, Building, Option, Pack, TableSize
from littletown.events import limits


class PackLimits(NamedTuple):
    size_bytes: int
    entries: int
    """In one section: boards, buildings, objectives, or one variant's cards."""
    options: int
    deck_cards: int
    cubes_named: int
    """In one cost, payment or choice of gains, as the notation counts no further."""
    ways: int
    """To use one effect, to pay for one card, or to pay for all of the pack's buildings."""
    legal_moves: int


STORED = PackLimits(
    size_bytes=limits.PACK_BYTES,
    entries=200,
    options=9,
    deck_cards=99,
    cubes_named=99,
    ways=5_000,
    legal_moves=1_000_000,
)
"""For a pack in a log or in the store. Stored games rely on these, so none may be lowered."""
AUTHORED = STORED
"""For a pack's file. Lower one here, as in `STORED._replace(ways=2_000)`; none may be higher."""

_NEIGHBOURS = 8
_SPARE_RECORDS = 100
"""For the records that are not moves, from the game's creation to its seal."""


def check_limits(pack: Pack, most: PackLimits) -> None:
    for building in pack.buildings:
        place = ("buildings", building.id)
        _check_ways((*place, "cost"), Option(pay=building.cost), most)
        if building.effect:
            _check_ways((*place, "effect"), building.effect, most)
    _check_builds(pack, None, most)
    for name, artisans in (("standard", pack.standard), ("advanced", pack.advanced)):
        if artisans:
            for card in artisans.cards:
                _check_ways((name, "cards", card.id, "cost"), Option(pay=card.cost), most)
                for number, option in enumerate(card.options, 1):
                    _check_ways((name, "cards", card.id, "options", str(number)), option, most)
            _check_builds(pack, artisans, most)
    _check_length(pack)


def most_built(pack: Pack, seating: TableSize) -> int:
    on_offer = pack.market_size + sum(building.always for building in pack.buildings)
    return min(on_offer, seating.players * min(seating.houses, seating.workers * pack.rounds))


def ways_to_use(option: Option) -> int:
    """How many different `pay`, `take` and `buy` clauses one effect can have."""
    pay, chosen = option.pay or Amounts(), option.gain.any if option.gain else 0
    return sum(
        _ways_to_pay(pay, pay.any * times) * comb(chosen * times + 3, 3)
        for times in range(1, option.times + 1)
    )


def _ways_to_pay(pay: Amounts, chosen: int) -> int:
    """With the cubes on the card being whichever kinds leave most to choose from."""
    kinds = range(4 if pay.cube1 or pay.cube2 else 1)
    most = 0
    for first, second in product(kinds, kinds):
        fixed = list(pay.goods.counts)
        fixed[first] += pay.cube1
        fixed[second] += pay.cube2
        most = max(most, _payments(fixed, chosen))
    return most


def _payments(fixed: list[int], chosen: int) -> int:
    if not chosen:
        return prod(count + 1 for count in fixed)
    # A kind with f fixed and a chosen cubes has f + (a + 1) purchases. Multiplied out, each term
    # takes f from some kinds, and spreads the chosen cubes over one more heap for each other kind.
    return sum(
        prod(count for count, free in zip(fixed, frees, strict=True) if not free)
        * comb(chosen + 3 + sum(frees), chosen)
        for frees in product((False, True), repeat=4)
    )


def _check_ways(place: Place, option: Option, most: PackLimits) -> None:
    pay, gain = option.pay or Amounts(), option.gain or Amounts()
    named = max(pay.goods.cubes + pay.any + pay.cube1 + pay.cube2, gain.any) * option.times
    if named > most.cubes_named:
        cause = f"a move would have to name {named} resources, and the limit is {most.cubes_named}"
        raise PackFault(place, cause)
    if (ways := ways_to_use(option)) > most.ways:
        raise PackFault(
            place,
            f"too many legal moves: its amounts leave {ways:,} ways to pay, buy and take, "
            f"and the limit is {most.ways:,}",
        )


def ways_to_build(cost: Amounts) -> list[int]:
    """At index n, the different `less` and `buy` clauses when n cubes are taken off the cost."""
    ways = [1]
    for count in filter(None, cost.goods.counts):
        before, ways = ways, [0] * (len(ways) + count)
        for (taken, so_far), less in product(enumerate(before), range(count + 1)):
            ways[taken + less] += so_far * (count - less + 1)
    return ways


def _ways_with_cards(building: Building, cards: set[tuple[int, ...]]) -> tuple[int, int]:
    """With no card, and with the one that leaves most choice. A card is its options' `any`s."""
    ways = ways_to_build(building.cost)
    by_card = (sum(ways[min(less, len(ways) - 1)] for less in card) for card in cards)
    return ways[0], max(by_card, default=0)


def _check_builds(pack: Pack, artisans: Artisans | None, most: PackLimits) -> None:
    cards = {
        tuple(option.discount.any if option.discount else 0 for option in card.options)
        for card in (artisans.cards if artisans else ())
        if card.kind == "build"
    }
    ways = {building.id: _ways_with_cards(building, cards) for building in pack.buildings}
    # A worker has a card on either side.
    choices = {id: plain + 2 * with_card for id, (plain, with_card) in ways.items()}
    always = [choices[building.id] for building in pack.buildings if building.always]
    drawn = [choices[building.id] for building in pack.buildings if not building.always]
    market = sum(always) + sum(sorted(drawn, reverse=True)[: pack.market_size])
    cells = max("".join(board.rows).count(".") for board in pack.boards)
    workers = max(seating.workers for seating in pack.seating) if artisans else 1
    for count, limit, what in (
        (sum(map(max, ways.values())), most.ways, "ways to pay for the buildings"),
        ((market + 1) * cells * workers, most.legal_moves, "moves in one position"),
    ):
        if count > limit:
            raise PackFault(
                ("buildings", max(choices, key=choices.__getitem__), "cost"),
                f"too many legal moves: there can be {count:,} {what}"
                f"{' with the Build cards' if artisans else ''}, and the limit is {limit:,}; "
                "this cost adds the most",
            )


def _check_length(pack: Pack) -> None:
    # A turn: placing, each neighbour and `end`; with artisans, also a card and a new card.
    turn = 2 + _NEIGHBOURS + (2 if pack.standard or pack.advanced else 0)
    visitors = sum(building.always or 1 for building in pack.buildings if building.visit)
    longest_round = max(
        seating.players * (seating.workers * turn + 1)
        + min(visitors, most_built(pack, seating)) * (_NEIGHBOURS + 1)
        for seating in pack.seating
    )
    most = (limits.RECORDS - _SPARE_RECORDS) // longest_round
    if pack.rounds > most:
        raise PackFault(
            ("rounds",),
            f"a game of {pack.rounds} rounds could pass the limit of {limits.RECORDS:,} records; "
            f"this pack has room for {most}",
        )
