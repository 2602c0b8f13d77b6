from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import builtin_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.views.describe import describe_building, describe_card
from littletown.aggregate.views.view import view
from littletown.services.files.packs import load_pack
from littletown.services.pages.drawing.buildings import building
from littletown.services.pages.drawing.captions import Sign, effect_lines
from littletown.services.pages.drawing.owners import owners
from littletown.services.pages.drawing.symbols import symbols
from littletown.services.pages.poster import position_svg
from littletown.services.pages.scene import parts

PACK = builtin_pack("artisans")


def test_every_built_in_building_has_a_picture_of_its_own():
    for each in PACK.buildings:
        assert f'href="#tile-{each.id}"' in building(each.id)
        assert f'id="tile-{each.id}"' in symbols()


def test_every_built_in_effect_comes_down_to_icons():
    texts = [describe_building(each) for each in PACK.buildings]
    texts += [describe_card(card) for card in PACK.standard.cards + PACK.advanced.cards]
    signs = {sign for text in texts for line in effect_lines(text) for sign in line}
    assert {s.text for s in signs if s.text.isalpha()} == {"again", "end", "or", "round", "save"}
    assert all(f'id="{sign.icon}"' in symbols() for sign in signs if sign.icon)


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("1 wheat → 4 coins", [Sign("", "wheat"), Sign("", "arrow"), Sign("4", "coins")]),
        ("gain 11 wood, 1 point", [Sign("+"), Sign("11", "wood"), Sign("1", "vp")]),
    ],
)
def test_a_caption_keeps_the_numbers(text, signs):
    assert effect_lines(text) == [signs]


@given(
    st.lists(
        st.sampled_from(["Red", "Blue", "Gold", "Green", "Gus", "Greta", "gus 2", "G", "ß", "小"]),
        min_size=2,
        max_size=4,
        unique=True,
    )
)
def test_owners_differ_in_letters_hat_and_colour_whatever_the_turn_order(names):
    looks = owners(names)
    for trait in ("letters", "hat", "colour"):
        assert len({getattr(owner, trait) for owner in looks.values()}) == len(names)
    assert looks == owners(names[::-1])


def test_a_custom_building_and_awkward_names_are_drawn(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'name = "mine"\nextends = "base"\n[buildings]\n'
        "zoo = { cost = {}, vp = 1, always = 2, effect = { gain = { fish = 2 } } }\n"
    )
    pack, names = load_pack(tmp_path / "mine.toml"), ["<script>&\uffff", '"><b x="']
    log = Log.create("0" * 12, set_up(pack, names, "base"), pack, "0" * 64)
    log.play("build zoo B2")
    seen = view(log.table, names[0])
    words = [element.text for element in ElementTree.fromstring(position_svg(seen)).iter()]
    assert words.count("Zoo") == 3
    assert {"<script>&\ufffd", names[1]} <= set(words)
    page = ElementTree.fromstring(
        f"<body>{''.join(parts(seen).values())}</body>".replace("\uffff", "")
    )
    assert [element.text for element in page.iter("bdi")] == ["<script>&", names[1]]
