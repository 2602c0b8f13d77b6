"""The board and the grouped moves, as a terminal gets them."""

import io
import itertools
import re

import pytest
from msgspec.structs import replace
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.cli.render import print_moves, print_view
from littletown.cli.render.move_list import SLOTS, fold_moves
from littletown.events.goods import Goods
from littletown.events.records import Clock
from littletown.services.files.games import read_game
from tests.cli.terminal import STANDARD
from tests.games import random_log

AWKWARD = ["[bold red]x[/] :smile: \\", "山田" * 20, "W" * 40, "محمد 👩‍👩‍👧 علي"]


def printed(draw, thing, width=80, colours=None, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    draw(thing, Console(file=file, width=width, color_system=colours, no_color=False))
    file.seek(0)
    return file.read()


def cell(board, name):
    """The two lines of a cell in the ruled grid."""
    rows = [line.split("│")[1:] for line in board.splitlines() if "│" in line]
    top = 2 * (int(name[1]) - 1)
    return [row["ABCDEFGHI".index(name[0])].strip() for row in rows[top : top + 2]]


def awkward_view():
    pack = default_pack("advanced")
    setup = set_up(pack, AWKWARD, "advanced", fixed_order=True, clock=Clock(600_000))
    log = Log.create("a" * 12, setup, pack, "0" * 64)
    for move in ("gather C2", "hire 1 cube wood", "end", "build wheat-field B2 buy wood"):
        log.play(move)
    return view(log.table, AWKWARD[1])


def test_without_colour_the_whole_position_is_there():
    shown = printed(print_view, view(read_game(STANDARD).at(100), "Red"))
    assert cell(shown, "A1") == ["♣ ♣ ♣", "wood"]
    assert cell(shown, "E2") == ["sawmill", "Green"]
    assert cell(shown, "H1") == ["(●)", "Blue"]
    assert cell(shown, "C1") == ["", ""]
    for line in (
        "Green to move: gather or build",
        "► 3 Green 13 0 4 0 4 2 ●●○○ 4",
        "restaurant 2 wood, 2 stone 7 points 1 fish, 1 wheat → 4 points",
        "fountain B3 1 coin → 3 points",
        "Gather III Merchant of 7 2 stone 3 points gain 3 coins",
        "artisans [1] ●1 [2 Gleaner] ○ [3 Tinker] ●3 [4] ○ [5]",
        "· builders-guild (2): have 2+ Build artisans",
        "points building 5, using buildings 3, new artisans 4",
    ):
        assert line in [" ".join(each.split()) for each in shown.splitlines()]


@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize(
    ("colours", "encoding"), [(None, "utf-8"), ("256", "utf-8"), (None, "ascii"), ("256", "cp437")]
)
def test_nothing_is_wider_than_the_terminal(width, colours, encoding):
    for seen in (awkward_view(), view(random_log(1, "standard", 4).table, released=True)):
        shown = Text.from_ansi(printed(print_view, seen, width, colours, encoding)).plain
        assert max(map(cell_len, shown.splitlines())) <= width


def test_names_stay_text_and_the_board_stays_square():
    shown = printed(print_view, awkward_view())
    assert AWKWARD[0] in shown
    assert "1 Gather I ■wood: gain 1 wood" in shown
    assert cell(shown, "B2") == ["wheat", "#2"]
    assert {cell_len(line) for line in shown.splitlines() if "│" in line} == {76}


def test_a_server_cannot_write_control_codes_through_a_view():
    seen = replace(awkward_view(), aborted="\x1b[2J\x9b\u202e\r\n", game="\x07")
    assert not set("\x1b\x9b\u202e\r\x07") & set(printed(print_view, seen))


def spelled(pattern):
    for choice in itertools.product(*pattern):
        words = (
            f"{s} {c}" if s in SLOTS[3:] else c for s, c in zip(SLOTS, choice, strict=True) if c
        )
        yield " ".join(words)


@pytest.mark.parametrize("variant", ["base", "standard", "advanced"])
def test_the_patterns_stand_for_exactly_the_legal_moves(variant):
    for _, table in random_log(5, variant, 3).steps():
        moves = [str(move) for move in legal_moves(table.state)] if table.state else []
        assert sorted(move for each in fold_moves(moves) for move in spelled(each)) == sorted(moves)


def test_thousands_of_moves_fit_a_screen():
    steps = random_log(2, "standard").steps()
    state = next(table.state for _, table in steps if table.state and table.state.round == 3)
    assert any(state.player.row)
    state.player.stock = Goods(2, 2, 1, 1, 9)
    moves = legal_moves(state)
    shown = printed(print_moves, moves)
    assert len(moves) > 2000
    assert shown.count("\n") <= 22
    assert re.search(r"(?m)^CELL is one of [A-I][1-6] ", shown)
