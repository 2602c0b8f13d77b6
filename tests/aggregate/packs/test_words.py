import pytest

from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.export import pack_text
from littletown.aggregate.packs.layers import builtin_layers, builtin_pack, layered_pack, read_layer
from littletown.aggregate.packs.names import card_names
from littletown.events import InvalidInput

ARTISANS = builtin_pack("artisans")


def read(text):
    layer = read_layer(text, "box.toml")
    return layered_pack([*(builtin_layers(layer.extends) if layer.extends else ()), layer])


def changed(text):
    return read(f'extends = "artisans"\n{text}')


def mill(pack):
    return next(each for each in pack.buildings if each.id == "mill")


def test_an_export_has_short_blocks_in_words():
    text = pack_text(ARTISANS)
    assert (
        '[standard.cards.g1d]  # Gleaner\nkind = "gather"\nlevel = 1\ncost = "1 fish"\n'
        'points = 1\neffect = "gain 1 wheat"\nstand_in = true\n'
    ) in text
    entries = text[text.index("\n[buildings.school]") :]
    assert "{" not in entries and "tags" not in entries


def test_the_tags_of_an_exported_pack_follow_its_effects():
    text = pack_text(ARTISANS).replace('effect = "gain 2 wheat"', 'effect = "gain 2 points"')
    assert mill(read(text)).tags == ("scores", "timber-built")


@pytest.mark.parametrize(
    "change",
    [
        "buildings.mill.effect = { pay = {}, gain.vp = 2 }",
        "buildings.hut = { cost = {}, vp = 1, effect.gain.fish = 1 }",
        "buildings.mill.tags = ['windy', 'wheat']",
        "standard.cards.g1a.name = 'Zoë d’Arc'",
        "standard.cycle_price = false",
    ],
)
def test_any_pack_is_exported_with_its_hash(change):
    pack = changed(change)
    assert read(pack_text(pack)).hash == pack.hash != ARTISANS.hash


@pytest.mark.parametrize(
    "words",
    [
        "pay 1 wood, 1 stone, gain 2 coins, 3 points",
        "Pay wood and stone to gain 2 coins + 3 VP.",
        "1 wood 1 stone -> 2 coins 3 points",
        "1 wood, 1 stone → 2 coins, 3 points",
    ],
)
def test_an_effect_is_read_as_people_type_it(words):
    assert changed(f'buildings.forge.effect = "{words}"').hash == ARTISANS.hash


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("buildings.mill.cost = '2 wod'", "mill.cost: '2 wod' is no amount; did you mean wood"),
        ("buildings.mill.cost = ''", "is no amount"),
        ("buildings.mill.cost = '-2 wood'", "is no amount"),
        ("buildings.mill.cost = '1.5 wood'", "is no amount"),
        ("buildings.mill.cost = '2 points'", "`cost` may hold"),
        ("buildings.mill.effect = '2 wheat'", "must start with pay, gain or save"),
        ("buildings.mill.effect = 'gain 1 fish or gain 1 wood'", "only a card"),
        ("buildings.mill.game_end = '2 points per cow'", "not 'cow'"),
        ("buildings.mill = { vp = 1, points = 2 }", "both `points` and `vp`"),
        ("buildings.mill.pionts = 2", "did you mean points"),
        ("standard.cards.g1a.effect = 'gain 1 wood or 1 stone'", "start each option"),
        ("standard.cards.g1a.name = 'Smith, J.'", "is no name"),
        ("standard.cards.g1a.name = 'Best Buy'", "part of a move"),
        ("standard.cards.g1a.name = 'G1B'", "already means the card g1b"),
    ],
)
def test_bad_words_are_refused_with_their_place(change, cause):
    with pytest.raises(InvalidInput, match=cause):
        changed(change)


@pytest.mark.parametrize(("variant", "count"), [("base", 0), ("standard", 72), ("advanced", 8)])
def test_every_card_has_its_own_name(variant, count):
    assert len({*card_names(ARTISANS, variant).values()}) == count


def test_a_name_is_the_authors_or_follows_the_effect():
    pack = changed("""
        [standard.cards]
        g1a.name = "Angler"
        g1b.effect = "gain 2 fish"
        g1d.cost = "2 fish"
    """)
    names = card_names(stored_pack(pack.canonical), "standard")
    assert [names[f"g1{letter}"] for letter in "abcd"] == [
        "Angler",
        "Novice Fish Gatherer",
        "Novice Fish Gatherer 2",
        "Gleaner",
    ]
