"""The operator's choices for a game, read forgivingly and checked against the pack."""

import re
from collections.abc import Collection, Iterable, Sequence

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Box, buildings_in, open_box
from littletown.events.errors import InvalidInput, did_you_mean, quoted
from littletown.events.goods import listed
from littletown.events.records import VARIANTS, Clock, Setup, Variant
from littletown.events.text import check_name, name_key

_LONGEST_CLOCK_MS = 365 * 24 * 3600 * 1000


def as_variant(text: str) -> Variant:
    for variant in VARIANTS:
        if text.strip().lower() == variant:
            return variant
    hint = did_you_mean(text, VARIANTS)
    raise InvalidInput(
        "bad-variant", f"the variant is {listed(VARIANTS, 'or')}, not {quoted(text)}{hint}"
    )


def as_id(text: str) -> str:
    """`Wheat Field` is `wheat-field`."""
    return "-".join(re.split(r"[\s_\-\u2010-\u2015]+", text.strip().lower()))


def set_up(
    pack: Pack,
    players: Iterable[str],
    variant: str = "base",
    *,
    board: str | int | None = None,
    market: str | Iterable[str] | None = None,
    new_buildings: str | Iterable[str] | None = None,
    fixed_order: bool = False,
    clock: Clock | None = None,
) -> Setup:
    """`market` is `random`, `starter` or a list; `new_buildings` is `all`, `none` or a list."""
    if isinstance(players, str):
        raise InvalidInput("bad-players", "give the players as a list of names")
    chosen = as_variant(variant)
    buildings = buildings_in(pack, chosen)
    tiles = _ids(market)
    if tiles == ("starter",):
        tiles = tuple(entry.id for entry in buildings if entry.starter and not entry.always)
        if len(tiles) != pack.market_size:
            raise InvalidInput(
                "bad-market",
                f"the pack's starter set has {len(tiles)} buildings, not {pack.market_size}",
            )
    elif tiles == ("random",):
        tiles = ()
    always = {entry.id for entry in buildings if entry.always}
    extra = _ids(new_buildings)
    setup = Setup(
        players=tuple(check_name(name) for name in players),
        variant=chosen,
        board=pack.boards[0].id if board is None else as_id(str(board)),
        # A list may name what is always on offer too. If it names only that, it is refused below.
        market=tuple(tile for tile in tiles if tile not in always) or tiles,
        new_buildings=(
            None
            if new_buildings is None or extra == ("all",)
            else ()
            if extra == ("none",)
            else extra
        ),
        fixed_order=fixed_order,
        clock=clock,
    )
    box_for(pack, setup)
    return setup


def box_for(pack: Pack, setup: Setup) -> Box:
    """The box for a set-up, or a refusal that says why no such game can be played."""
    _check_players(pack, setup.players)
    if setup.variant != "base" and pack.artisans(setup.variant) is None:
        raise InvalidInput(
            "bad-variant",
            f"the pack {quoted(pack.name)} has no cards for the {setup.variant} variant; "
            "let it extend artisans",
        )
    boards = [board.id for board in pack.boards]
    if setup.board not in boards:
        raise InvalidInput(
            "bad-board", f"the board is {listed(boards, 'or')}, not {quoted(setup.board)}"
        )
    box = open_box(pack, setup.variant, setup.board, len(setup.players))
    if setup.new_buildings is not None:
        if setup.variant == "base" or setup.market:
            raise InvalidInput(
                "bad-market", "new buildings can be chosen only for a random market with Artisans"
            )
        new = [id for id, tile in box.tiles.items() if tile.building.expansion]
        check_ids(setup.new_buildings, new, "bad-market", "an Artisans building")
    if setup.market:
        check_market(box, setup.market)
    elif (count := len(draw_pile(box, setup))) < pack.market_size:
        raise InvalidInput(
            "bad-market", f"the market needs {pack.market_size} buildings, and there are {count}"
        )
    check_clock(setup.clock)
    return box


def check_clock(clock: Clock | None) -> None:
    if clock:
        times = (clock.bank, clock.increment)
        if min(times) < 0 or not 0 < max(times) <= _LONGEST_CLOCK_MS:
            raise InvalidInput(
                "bad-clock", "a clock needs a bank or an increment, each from nothing to a year"
            )


def draw_pile(box: Box, setup: Setup) -> list[str]:
    """The buildings that a random market is drawn from, in the pack's order."""
    chosen = setup.new_buildings
    return [
        id
        for id, tile in box.tiles.items()
        if not tile.building.always
        and (chosen is None or not tile.building.expansion or id in chosen)
    ]


def check_market(box: Box, market: Sequence[str]) -> None:
    drawn = {id for id, tile in box.tiles.items() if not tile.building.always}
    check_ids(market, drawn, "bad-market", f"a building for a {box.variant} game's market")
    if len(market) != box.pack.market_size:
        raise InvalidInput(
            "bad-market", f"the market has {box.pack.market_size} buildings, not {len(market)}"
        )


def check_ids(ids: Iterable[str], known: Collection[str], code: str, what: str) -> None:
    """That each id is known, and none is there twice."""
    seen = set()
    for id in ids:
        if id not in known:
            raise InvalidInput(code, f"{quoted(id)} is not {what}{did_you_mean(id, sorted(known))}")
        if id in seen:
            raise InvalidInput(code, f"{id} is listed twice, and there is only one")
        seen.add(id)


def _check_players(pack: Pack, players: tuple[str, ...]) -> None:
    sizes = sorted(row.players for row in pack.seating)
    if len(players) not in sizes:
        raise InvalidInput(
            "bad-players", f"a game has {listed(map(str, sizes), 'or')} players, not {len(players)}"
        )
    seen = set()
    for name in players:
        if check_name(name) != name:
            raise InvalidInput(
                "bad-players", f"the name {quoted(name)} has stray spaces or accents"
            )
        if name_key(name) in seen:
            raise InvalidInput("bad-players", f"two players are named {quoted(name)}")
        seen.add(name_key(name))


def _ids(given: str | Iterable[str] | None) -> tuple[str, ...]:
    names = re.split("[,;]", given) if isinstance(given, str) else given or ()
    return tuple(as_id(name) for name in names if name.strip())
