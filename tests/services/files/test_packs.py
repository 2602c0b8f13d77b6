import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from littletown.aggregate.engine.game import Game
from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.export import pack_text
from littletown.aggregate.packs.layers import (
    builtin_layers,
    builtin_pack,
    builtin_text,
    layered_pack,
    read_layer,
)
from littletown.aggregate.packs.model import Amounts
from littletown.aggregate.packs.stand_ins import stand_ins
from littletown.events import InvalidInput, NotFound, limits
from littletown.services.files.packs import load_pack

ARTISANS = builtin_pack("artisans")
GRASS = '".........", '


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="mine.toml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def changed(text):
    return load_pack(saved(f'extends = "artisans"\n{text}'))


def refusal(source):
    with pytest.raises(InvalidInput) as caught:
        load_pack(source)
    return str(caught.value)


def entry(entries, id):
    return next(each for each in entries if each.id == id)


@pytest.mark.parametrize("name", ["base", "artisans"])
def test_an_exported_copy_is_the_built_in_pack(name):
    assert load_pack(saved(pack_text(builtin_pack(name)))).hash == load_pack(name).hash


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_pack_saved_on_windows_reads_the_same(encoding):
    text = "# Zoë’s box\n" + builtin_text("artisans").replace("vp = 5", "vp\xa0= 5")
    assert load_pack(saved(text.replace("\n", "\r\n").encode(encoding))).hash == ARTISANS.hash


@pytest.mark.parametrize("text", ["[buildings]\nmill = { vp = 6 }", "[buildings.mill]\nvp = 6"])
def test_one_key_changes_and_the_rest_is_still_a_stand_in(text):
    pack = changed(text)
    mill = entry(pack.buildings, "mill")
    assert (mill.vp, mill.cost, mill.expansion, mill.stand_in) == (6, Amounts(wood=3), True, True)
    assert [b.id for b in pack.buildings] == [b.id for b in ARTISANS.buildings]
    assert entry(builtin_pack("artisans").buildings, "mill").vp == 5


@pytest.mark.parametrize(
    "keys",
    ["stand_in = false", "cost = { stone = 1 }, vp = 5, effect = { gain = { fish = 1 } }"],
)
def test_a_confirmed_or_fully_restated_entry_is_no_stand_in(keys):
    left = stand_ins(changed(f"[buildings]\nmill = {{ {keys} }}"))
    assert set(stand_ins(ARTISANS)) - set(left) == {"buildings.mill"}


def test_a_name_is_the_same_however_its_accents_are_saved():
    assert changed('name = " Zoe\u0308"').hash == changed('name = "Zoë"').hash


def test_a_key_is_replaced_whole():
    mill = entry(changed("buildings.mill.cost = { stone = 1 }").buildings, "mill")
    assert mill.cost == Amounts(stone=1)


def test_false_removes_a_key_an_entry_a_board_or_a_variant():
    pack = changed(
        "advanced = false\nboards.2 = false\nstandard.cycle_price = false\n"
        "[buildings]\nkiln = false\nmill.effect = false"
    )
    assert (pack.advanced, pack.standard.cycle_price, len(pack.boards)) == (None, None, 1)
    assert "kiln" not in [building.id for building in pack.buildings]
    assert entry(pack.buildings, "mill").effect is None


def test_a_new_board_and_fewer_rounds_are_played():
    pack = changed(f"rounds = 2\n[boards]\nmeadow = [{GRASS * 6}]")
    game = Game.new(["Red", "Blue"], "standard", board="meadow", pack=pack, seed=1)
    while not game.finished:
        game = game.play(game.legal_moves[-1])
    assert game.round == 2


def test_new_entries_are_for_every_variant_unless_they_are_about_artisans():
    pack = changed(
        "buildings.hut = { cost = {}, vp = 1 }\n"
        'objectives.crew = { vp = 1, measure = "artisans", at_least = 2 }'
    )
    assert not entry(pack.buildings, "hut").expansion
    assert entry(pack.objectives, "crew").expansion


def test_stand_ins_are_those_of_the_variant():
    counts = {v: len(stand_ins(ARTISANS, v)) for v in ("base", "standard", "advanced", None)}
    assert counts == {"base": 1, "standard": 87, "advanced": 23, None: 95}


@pytest.mark.parametrize("spelling", ["club.toml", "club", "./club.toml", ".\\\\club.toml"])
def test_extends_looks_beside_the_pack(spelling):
    Path("packs").mkdir()
    saved('extends = "base"\nrounds = 3\ntoll = 2', "packs/club.toml")
    pack = load_pack(saved(f'extends = "{spelling}"\nrounds = 5', "packs/mine.toml"))
    assert (pack.rounds, pack.toll) == (5, 2)


def test_a_flattened_pack_reads_back_with_its_hash():
    pack = changed(
        'name = "Zoë \\"B\\" \\\\ 箱"\nbuildings.mill.vp = 6\nboards.1 = false\n'
        "objectives.full-shop.expansion = false\nadvanced.cycle_price = 2"
    )
    assert load_pack(saved(pack_text(pack), "flat.toml")).hash == pack.hash


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("round = 3", "unknown key 'round'; did you mean rounds?"),
        ("[building]\nx = 1", "unknown key 'building'; did you mean buildings?"),
        (
            "buildings.mill.efect = false",
            "buildings.mill: unknown key 'efect'; did you mean effect?",
        ),
        ("buildings.mill.cost.wod = 1", "mill.cost: unknown resource 'wod'; did you mean wood?"),
        ("buildings.mill.cost.wood = -1", "mill.cost.wood: it must be a whole number from 0"),
        ("buildings.mill.cost = 3", "mill.cost: it must be a table, such as { wood = 2 }"),
        ("buildings.mill.cost = false", "buildings.mill: it has no cost"),
        ("buildings.mil.vp = 3", "buildings.mil: it has no cost; did you mean mill?"),
        ("buildings.mil = false", "no such entry to remove; did you mean mill?"),
        ("buildings.mill.id = 'x'", "unknown key 'id'"),
        ("buildings.mill.vp = 2.0", "not 2.0"),
        ("buildings.mill.vp = true", "not true"),
        ("buildings.mill.vp = '2'", "not the text '2'"),
        ("[buildings.mill]\nrounds = 2", "`rounds` belongs at the top of the file"),
        ("[buildings]\nrounds = 2", "buildings.rounds: it must be a table"),
        ("buildings.mill.cost.vp = 1", "`cost` may hold wood, stone, fish, wheat and coins, but"),
        ("buildings.mill.effect.pay.vp = 1", "mill.effect.pay: `pay` may hold"),
        ("buildings.mill.effect.gain.cube1 = 1", "needs a card that bears 1 cube"),
        ("buildings.mill.effect.again = true", "a building's effect has only pay and gain"),
        ("buildings.mill.effect = {}", "mill.effect: it does nothing"),
        ("buildings.mill.tags = ['9a']", "'9a' is no tag"),
        ("buildings.mill.tags = ['a', 'a']", "a tag twice"),
        ("buildings.mill.starter = true", "can't also be part of the `expansion`"),
        ("buildings.castle.game_end = { per = 'artisans', vp = 1 }", "did you mean artisan?"),
        ("buildings.Hut = { cost = {}, vp = 1 }", "buildings.Hut: an id is up to 40"),
        ("buildings.c2 = { cost = {}, vp = 1 }", "`build c2 C2` would be misread"),
        ("buildings.2wood = { cost = {}, vp = 1 }", "would be misread"),
        ("buildings.starter = { cost = {}, vp = 1 }", "has a meaning of its own"),
        ('buildings."\\u001b[2J" = { cost = {}, vp = 1 }', "buildings.'\\x1b[2J': an id"),
        ("market_size = 25", "too few buildings: market_size is 25, and the base game has 24"),
        ("seating.4.objectives = 5", "too few objectives"),
        ("seating.5 = { workers = 1, houses = 1, objectives = 1 }", "seating.5: seating is for"),
        ("seating.3 = false", "one entry each for 2, 3 and 4"),
        ("boards = { 1 = false, 2 = false }", "a game needs a board"),
        (f"boards.3 = [{GRASS * 5}]", "boards.3: it has 5 rows, and needs 6"),
        (f'boards.3 = [{GRASS * 5} "...."]', "boards.3: row 6 has 4 cells, and needs 9"),
        (f'boards.3 = [{GRASS * 5} "F...W...L"]', "boards.3: row 6 has 'W'"),
        (
            f"boards.3 = [{GRASS * 3}" + '"FFFFFFFFF",' * 3 + "]",
            "27 of grass, and 3 players need 29",
        ),
        ("objectives.wealthy.at_least = false", "it needs `at_least` or `at_most`"),
        ("objectives.wealthy.at_most = 2", "nothing is at least 6 and at most 2"),
        ("objectives.wealthy.tag = 'fish'", 'only with measure = "buildings"'),
        ("objectives.wealthy.level = 2", 'only with measure = "artisans"'),
        ("objectives.mason.tag = 'stone-bilt'", "did you mean stone-built?"),
        ("objectives.mason.needs.gold = 1", "mason.needs: no building has the tag 'gold'"),
        ("standard.cycle_price = 0", "standard.cycle_price: it must be at least 1"),
        ("standard.cycle_prize = 1", "did you mean cycle_price?"),
        ("advanced.cards.b4 = false", "too few cards: the deck build 4 has none"),
        ("advanced.cards.g1.cubes = 2", "g1.cubes: it must be 0 or 1, not 2"),
        ("advanced.cards.g1.options = [{ gain.cube2 = 1 }]", "bears 2 cubes"),
        ("standard.cards.g1b.cubes = 1", "this has 1 and g1a has 0"),
        ("standard.cards.g1a.copies = 99", "has 107 cards, and the limit is 99"),
        ("standard.cards.g1a.options = []", "from 1 to 9 options, not 0"),
        (
            "standard.cards.g1a.options = [{ discount.wood = 1 }]",
            "g1a.options.1.discount: a Gather",
        ),
        ("standard.cards.g1a.options = [{ again = true, gain.vp = 1 }]", "has only again"),
        ("standard.cards.g1a.options = [{ times = 2, gain.vp = 1 }]", "`times` needs exactly"),
        ("standard.cards.b1a.options = [{ pay.wood = 1 }]", "has only discount and gain"),
        ("standard.cards.b1a.options = [{ gain.any = 1 }]", "can't gain `any`"),
        ("standard.cards.b1a.options = [{ discount.coins = 1 }]", "but not coins"),
        ("standard.cards.g4a.game_end = { per = 'adjacent_worker', vp = 1 }", "not on the board"),
        ("rounds = 99", "could pass the limit of 10,000 records; this pack has room for 63"),
        ("buildings.mill.cost.wood = 100", "100 resources, and the limit is 99"),
        ("buildings.mill.effect.gain.any = 30", "5,456 ways to pay, buy and take"),
        ("buildings.mill.effect.pay.any = 8", "mill.effect: too many legal moves"),
        ("buildings.mill.cost = { wood = 9, stone = 9, fish = 9 }", "mill.cost: too many legal"),
        ("name = ''", "name: the name is empty"),
        ("rounds = 1\nrounds = 2", "line 3, column"),
        ("name = “mine”\n", "write plain quotes"),
        ("buildings.mill = {\nvp = 1 }", "must be closed on its own line"),
        ("rounds = [", "cut off"),
        pytest.param("rounds = " + "9" * 5000, "far too long", id="decimal"),
        pytest.param("rounds = 0x" + "f" * 5000, "a number this long", id="hexadecimal"),
        pytest.param("a = " + "[" * 5000, "nested deeper than 32", id="brackets"),
        pytest.param('"a".' * 5000 + "a = 1", "nested deeper than 32", id="dots"),
        pytest.param("#" * limits.PACK_BYTES, "at most 1 MiB", id="size"),
        pytest.param(
            "".join(f"buildings.hut-{n} = {{ cost = {{}}, vp = 1 }}\n" for n in range(200)),
            "233 entries, and the limit is 200",
            id="entries",
        ),
    ],
)
def test_a_mistake_is_refused_with_file_entry_and_cause(text, message):
    said = refusal(saved(f'extends = "artisans"\n{text}'))
    assert said.startswith("mine.toml: ")
    assert message in said


def test_a_generous_box_is_within_the_limits():
    pack = changed(
        "rounds = 12\nbuildings.castle.cost = { wood = 3, stone = 5, wheat = 2, coins = 9 }\n"
        "buildings.pawnshop.effect = { pay.any = 3, gain.any = 4 }\n"
        "standard.cards.b4a.options = [{ discount.any = 4 }, { discount.any = 1, gain.vp = 3 }]"
    )
    assert pack.rounds == 12


@pytest.mark.parametrize("mistake", ["buildings.mill.vp = -1", "buildings.mill.cost.vp = 1"])
def test_a_mistake_is_laid_at_the_file_that_made_it(mistake):
    saved(f'extends = "artisans"\n{mistake}', "club.toml")
    assert refusal(saved('extends = "club"\nbuildings.mill.always = 1')).startswith("club.toml: ")


def test_a_circle_is_spelled_out():
    saved('extends = "mine.toml"', "club.toml")
    said = refusal(saved('extends = "club.toml"'))
    assert "circular: mine.toml extends club.toml extends mine.toml" in said


def test_a_long_chain_is_refused():
    for n in range(9):
        saved(f'extends = "{n + 1}.toml"', f"{n}.toml")
    assert "limit is 8 files" in refusal("0.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"\x89PNG\0\0\x81", "not text"),
        (b"rounds = 3", 'start the file with `extends = "artisans"`'),
        (b"extends = 1", "extends: it must name one pack"),
        (b'extends = "artisan"', "extends: there is no pack 'artisan'; did you mean artisans?"),
        (b'extends = "a\\u0000/b"', "there is no pack"),
        (b'extends = "' + b"a" * 999 + b'/b"', "there is no pack"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_pack_is_refused(content, message):
    assert message in refusal(saved(content))


def test_a_pipe_or_a_folder_is_refused_without_waiting():
    os.mkfifo("pipe.toml")
    assert "ordinary file" in refusal(saved('extends = "pipe.toml"'))
    assert "ordinary file" in refusal(".")


def test_a_missing_file_gets_the_nearest():
    saved("")
    with pytest.raises(NotFound, match=r"did you mean mine\.toml"):
        load_pack("mien.toml")


TOKENS = re.findall(r"\w+|\W", "\n".join(builtin_text("base").splitlines()[1:]))
WORDS = [*sorted(set(TOKENS)), "false", "-1", "999", "{}", "[]", "1979-05-27", "nan", "standard"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, len(TOKENS) - 1), st.sampled_from(WORDS) | st.text(max_size=4))
def test_a_slip_of_the_hand_gives_a_pack_or_a_refusal(where, word):
    text = "".join([*TOKENS[:where], word, *TOKENS[where + 1 :]])
    try:
        pack = layered_pack([read_layer(text, "mine.toml")])
    except InvalidInput as error:
        assert str(error).startswith("mine.toml: ")
    else:
        assert stored_pack(pack.canonical).hash == pack.hash


PLACES = """
    rounds supply market_size toll starting_coins name seating seating.2 seating.2.workers
    seating.2.houses boards boards.1 buildings buildings.well buildings.well.cost
    buildings.well.always buildings.well.effect buildings.well.effect.pay
    buildings.well.effect.gain buildings.well.tags buildings.well.visit objectives
    objectives.mason objectives.mason.needs objectives.mason.measure standard standard.cards
    standard.cycle_price standard.cards.g1a.options standard.cards.b1a.options
    advanced.cards.g1.options advanced.cards.g1.cost advanced.cards.g1.copies
""".split()  # noqa: SIM905
KEYS = st.sampled_from(["wood", "coins", "any", "vp", "cube1", "pay", "gain", "discount", "cards"])
VALUES = st.recursive(
    st.sampled_from(["0", "1", "2", "9", "true", "false", "'coins'", "'everything'"]),
    lambda inner: (
        inner.map("[{}]".format)
        | st.dictionaries(KEYS, inner, max_size=2).map(
            lambda table: "{" + ", ".join(f"{k} = {v}" for k, v in table.items()) + "}"
        )
    ),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.sampled_from(PLACES), VALUES, st.randoms(use_true_random=True))
def test_any_change_is_refused_or_can_be_played_to_the_end(place, value, random):
    try:
        pack = layered_pack([*builtin_layers("artisans"), read_layer(f"{place} = {value}", "x")])
    except InvalidInput as error:
        assert str(error).startswith("x: ")
        return
    variant = "standard" if pack.standard and not place.startswith("advanced") else "advanced"
    game = Game.new(["Red", "Blue"], variant, pack=pack, seed=1)
    while not game.finished:
        game = game.play(str(random.choice(game.legal_moves)))
    assert game.round == pack.rounds


def test_the_example_in_the_manual_is_a_pack():
    manual = (Path(__file__).parents[3] / "docs" / "packs.md").read_text(encoding="utf-8")
    pack = load_pack(saved(re.search(r"(?s)```toml\n(name = .*?)```", manual)[1]))
    assert (pack.name, pack.rounds, pack.boards[-1].id) == ("club rules", 5, "lakeside")


def test_an_edited_copy_of_a_built_in_pack_is_the_one_that_its_neighbours_extend():
    saved(builtin_text("artisans"), "artisans.toml")
    saved(builtin_text("base").replace("rounds = 4", "rounds = 2"), "base.toml")
    assert load_pack("artisans.toml").rounds == changed("").rounds == 2
    assert load_pack("artisans").rounds == 4
    saved('extends = "base"\ntoll = 2', "base.toml")
    assert (changed("").rounds, changed("").toll) == (4, 2)
    saved('extends = "artisans"', "base.toml")
    assert "it is circular" in refusal("artisans.toml")
