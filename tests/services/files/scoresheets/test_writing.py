import re

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import aborting, faulting, resigning
from littletown.aggregate.packs.export import pack_text
from littletown.aggregate.packs.layers import builtin_pack, default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events import InvalidInput
from littletown.events.text import check_name, name_key
from littletown.services.files.packs import load_pack
from littletown.services.files.scoresheets import read_scoresheet, write_scoresheet
from tests.services.files.scoresheets.test_reading import GAMES, deal, moves


def new_game(players=("Red", "Blue"), variant="base", pack=None, **options):
    pack = pack or default_pack(variant)
    setup = set_up(pack, players, variant, board=2)
    return Log.create("0123456789ab", setup, pack, "0" * 64, seed=7, **options)


def content(log):
    return log.pack.hash, log.table.box.rows, log.table.box.variant, deal(log), moves(log)


def test_a_game_is_written_as_a_person_would():
    path = next(path for path in GAMES if path.stem == "standard-2a")
    log = read_scoresheet(path.read_text())
    text = write_scoresheet(log)
    red, blue = (player.score for player in log.table.state.players)
    result = f"result: Red {red}, Blue {blue}\n"
    assert result in text and "Blue: build brewery G5 from 3 buy wood, hire 4 b1a\n" in text
    unnamed = re.sub(r"((?:hire|upgrade) \d) [gb]\d[a-i]", r"\1", text)
    assert unnamed.replace(result, "") == path.read_text()


@pytest.mark.parametrize("variant", ["base", "advanced"])
def test_a_fork_at_any_move_reads_back(variant):
    log = read_scoresheet(next(path for path in GAMES if variant in path.stem).read_text())
    for at in range(0, 40, 3):
        fork = log.fork(at, "ba9876543210")
        assert content(read_scoresheet(write_scoresheet(fork))) == content(fork)


def test_a_lost_turn_is_written_as_the_moves_of_the_referee():
    log = new_game()
    log.write(faulting(log.table, "no answer"))
    log.settle()
    text = write_scoresheet(log)
    assert text.endswith("# the bot failed, so the referee finished this turn\n")
    assert content(read_scoresheet(text)) == content(log)


def test_what_a_scoresheet_cannot_say_is_refused():
    resigned, aborted = new_game(("Red", "Blue", "Green")), new_game()
    resigned.write(resigning(resigned.table, "Blue"))
    aborted.write(aborting(aborted.table, "rain"))
    for log, cause in [
        (resigned, "Blue resigned"),
        (aborted, "was aborted"),
        (new_game(waits=True), "not been dealt"),
    ]:
        with pytest.raises(InvalidInput, match=f"{cause}.*export the game as jsonl"):
            write_scoresheet(log)


def test_a_base_game_keeps_the_artisans_pack():
    log = new_game(pack=builtin_pack("artisans"))
    assert content(read_scoresheet(write_scoresheet(log))) == content(log)


@pytest.mark.parametrize("name", ["mine.toml", 'box #2, "new".toml', "base"])
def test_an_own_pack_is_named_and_pinned(tmp_path, name):
    file = tmp_path / name
    file.write_text('extends = "artisans"\nrounds = 2')
    log = new_game(variant="standard", pack=load_pack(file))
    with pytest.raises(InvalidInput, match="its own pack"):
        write_scoresheet(log)

    text = write_scoresheet(log, pack_file=name)
    file.write_text(pack_text(log.pack), encoding="utf-8")
    assert content(read_scoresheet(text, folder=tmp_path)) == content(log)

    file.write_text('extends = "artisans"\nrounds = 3')
    with pytest.raises(InvalidInput, match="line 4: the pack is not the one"):
        read_scoresheet(text, folder=tmp_path)


PARTS = [*'ab1 .,;:#"“”„：，、＃…-=\u200b\ufeff\u0301', "...", "end", "gather B2", "Round 1", "1. "]
PARTS += ["players", "board", "objectives ", "deck gather 1", "pack hash", "Red", "sep="]
NAMES = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join) | st.text(max_size=9)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(NAMES, min_size=2, max_size=3))
@example(["players", "Board"])
@example(["Red", "objectives Red"])
@example(["Red", "Red: gather B2"])
@example(["Red", '"Red"'])
@example(["Red", "1. Red"])
@example(["Red", "Red\u200b"])
@example(["Smith, J.", "#1"])
def test_any_names_read_back(spellings):
    try:
        names = [check_name(spelling) for spelling in spellings]
    except InvalidInput:
        assume(False)
    assume(len(set(map(name_key, names))) == len(names))
    log = new_game(names)
    for move in ["gather B2", "end", "gather D2", "end", "gather E2"]:
        log.play(move)
    assert content(read_scoresheet(write_scoresheet(log))) == content(log)
