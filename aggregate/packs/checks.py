"""What a pack must be for every game with it to be playable."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from littletown.aggregate.packs.card_checks import check_amounts, check_cards, check_effect
from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.limits import STORED, PackLimits, check_limits, most_built
from littletown.aggregate.packs.model import Board, Building, Objective, Pack, TableSize
from littletown.events.canonical import UNREADABLE
from littletown.events.cells import COLUMNS, ROWS
from littletown.events.errors import DamagedLog, LittleTownError, did_you_mean, quoted
from littletown.events.goods import counted
from littletown.events.moves import Build
from littletown.events.notation import LIKE_A_CELL, parse_move
from littletown.events.text import check_name

_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_ID_LENGTH = 40
_ID_RULE = f"up to {_ID_LENGTH} of a-z and 0-9, with single hyphens between words"
_RESERVED = ("none", "starter", "random")
"""Where buildings or objectives are listed, these words stand for a whole list."""


@lru_cache(maxsize=32)
def stored_pack(canonical: bytes) -> Pack:
    """A pack from the store or from an export, checked by the limits for stored packs."""
    try:
        _check_size(canonical, STORED)
        try:
            pack = msgspec.json.decode(canonical, type=Pack)
        except UNREADABLE as error:
            raise PackFault((), quoted(str(error), 160)[1:-1]) from None
        if pack.canonical != canonical:
            raise PackFault((), "its bytes are not in canonical form")
        check_pack(pack, STORED)
    except PackFault as fault:
        raise DamagedLog("bad-pack", f"the game's pack can't be used: {fault}") from None
    return pack


def check_pack(pack: Pack, most: PackLimits) -> None:
    """Raise a `PackFault` for the first thing that the rules could not play with.

    Stored packs pass through here too, so a stricter check must depend on `most`.
    """
    if tidy_name(pack.name) != pack.name:
        raise PackFault(("name",), "it has stray spaces or loose accents")
    _check_ids(("boards",), [board.id for board in pack.boards], most)
    _check_ids(("buildings",), [building.id for building in pack.buildings], most)
    _check_ids(("objectives",), [objective.id for objective in pack.objectives], most)
    if [seating.players for seating in pack.seating] != [2, 3, 4]:
        raise PackFault(("seating",), "it needs one entry each for 2, 3 and 4 players")
    if not pack.boards:
        raise PackFault(("boards",), "a game needs a board, and there is none")
    for building in pack.buildings:
        _check_building(building)
    _check_enough_to_deal(pack)
    for board in pack.boards:
        _check_rows(board)
        for seating in pack.seating:
            _check_grass(pack, board, seating)
    tags = {tag for building in pack.buildings for tag in building.tags}
    for objective in pack.objectives:
        _check_objective(objective, tags)
    for name, artisans in (("standard", pack.standard), ("advanced", pack.advanced)):
        if artisans:
            _check_ids((name, "cards"), [card.id for card in artisans.cards], most)
            check_cards(name, artisans, most)
    check_limits(pack, most)
    _check_size(pack.canonical, most)


def _check_size(canonical: bytes, most: PackLimits) -> None:
    if len(canonical) > most.size_bytes:
        raise PackFault(
            (), f"a pack has at most {most.size_bytes / 2**20:g} MiB, and this has more"
        )


def tidy_name(name: str) -> str:
    try:
        return check_name(name)
    except LittleTownError as error:
        raise PackFault(("name",), error.message) from None


def _is_id(text: str) -> bool:
    return len(text) <= _ID_LENGTH and _ID.fullmatch(text) is not None


def _check_ids(section: Place, ids: Sequence[str], most: PackLimits) -> None:
    if len(ids) > most.entries:
        raise PackFault(section, f"it has {len(ids)} entries, and the limit is {most.entries}")
    for index, id in enumerate(ids):
        if not _is_id(id):
            raise PackFault((*section, id), f"an id is {_ID_RULE}")
        if id in _RESERVED:
            raise PackFault((*section, id), f"`{id}` has a meaning of its own; choose another id")
        if id in ids[:index]:
            raise PackFault((*section, id), "two entries have this id")


def _check_building(building: Building) -> None:
    place = ("buildings", building.id)
    if not _can_be_named(building.id):
        cause = (
            f"`build {building.id} C2` would be misread, as a cell or a count; choose another id"
        )
        raise PackFault(place, cause)
    check_amounts(place, "cost", building.cost)
    if building.effect:
        check_effect((*place, "effect"), building.effect)
    for tag in building.tags:
        if not (_is_id(tag) and tag[0].isalpha()):
            cause = f"{quoted(tag)} is no tag: one starts with a letter, and is {_ID_RULE}"
            raise PackFault((*place, "tags"), cause)
    if len(set(building.tags)) < len(building.tags):
        raise PackFault((*place, "tags"), "it has a tag twice")
    if building.starter and (building.always or building.expansion):
        other = "`always` on offer" if building.always else "part of the `expansion`"
        raise PackFault(place, f"a `starter` building can't also be {other}")


def _can_be_named(id: str) -> bool:
    try:
        return not LIKE_A_CELL.fullmatch(id) and parse_move(f"build {id} C2") == Build(id, "C2")
    except LittleTownError:
        return False


def _check_enough_to_deal(pack: Pack) -> None:
    """Any pack can play the base game, which leaves out the expansion's entries."""
    drawn = sum(not building.always and not building.expansion for building in pack.buildings)
    if drawn < pack.market_size:
        raise PackFault(
            ("buildings",),
            f"too few buildings: market_size is {pack.market_size}, "
            f"and the base game has {drawn} to draw from",
        )
    dealt = sum(not objective.expansion for objective in pack.objectives)
    for seating in pack.seating:
        if dealt < seating.players * seating.objectives:
            raise PackFault(
                ("objectives",),
                f"too few objectives: seating gives {seating.players} players "
                f"{seating.objectives} each, and the base game has {dealt}",
            )


def _check_rows(board: Board) -> None:
    place = ("boards", board.id)
    if len(board.rows) != len(ROWS):
        raise PackFault(place, f"it has {counted(len(board.rows), 'row')}, and needs {len(ROWS)}")
    for number, row in enumerate(board.rows, 1):
        if strange := row.strip(".FML")[:1]:
            raise PackFault(
                place,
                f"row {number} has {quoted(strange)}; "
                "a cell is F for forest, M for mountain, L for lake or . for grass",
            )
        if len(row) != len(COLUMNS):
            cause = f"row {number} has {counted(len(row), 'cell')}, and needs {len(COLUMNS)}"
            raise PackFault(place, cause)


def _check_grass(pack: Pack, board: Board, seating: TableSize) -> None:
    grass = "".join(board.rows).count(".")
    workers, built = seating.players * seating.workers, most_built(pack, seating)
    if grass < workers + built:
        raise PackFault(
            ("boards", board.id),
            f"too few cells: it has {grass} of grass, and {seating.players} players need "
            f"{workers + built}, for {workers} workers and {counted(built, 'building')}",
        )


def _check_objective(objective: Objective, tags: set[str]) -> None:
    place = ("objectives", objective.id)
    least, most = objective.at_least, objective.at_most
    if least is None and most is None:
        raise PackFault(place, "it needs `at_least` or `at_most`")
    if least is not None and most is not None and least > most:
        raise PackFault(place, f"nothing is at least {least} and at most {most}")
    for key, given, measure in (
        ("tag", objective.tag is not None, "buildings"),
        ("kind", objective.kind is not None, "artisans"),
        ("level", objective.level != 1, "artisans"),
    ):
        if given and objective.measure != measure:
            cause = f'it means something only with measure = "{measure}"; `{key} = false` drops it'
            raise PackFault((*place, key), cause)
    named = [("needs", tag) for tag in objective.needs]
    for key, tag in named if objective.tag is None else [("tag", objective.tag), *named]:
        if tag not in tags:
            cause = f"no building has the tag {quoted(tag)}{did_you_mean(tag, sorted(tags)[:500])}"
            raise PackFault((*place, key), cause)
