import json
import re
from itertools import product
from typing import get_args

import pytest
from msgspec.structs import replace

from littletown.aggregate.packs import layers, limits
from littletown.aggregate.packs import model as stored
from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.layers import BUILT_IN, FOLDER, builtin_pack
from littletown.aggregate.packs.limits import ways_to_build, ways_to_use
from littletown.aggregate.packs.model import Amounts, Option
from littletown.events import DamagedLog, InvalidInput

BASE = builtin_pack("base")


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_packs_pass_every_check(name):
    assert stored_pack(builtin_pack(name).canonical).hash == builtin_pack(name).hash


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "truncated"),
        (b"[]", "Expected `object`"),
        (b'{"name":"\xff"}', "UTF-8"),
        (b" " * 2**20 + BASE.canonical, "at most 1 MiB"),
        (json.dumps(json.loads(BASE.canonical)).encode(), "not in canonical form"),
        (BASE.canonical.replace(b'"toll":1', b'"toll":9,"toll":1'), "not in canonical form"),
        (BASE.canonical.replace(b'"toll":1', b'"toll":-1'), "$.toll"),
        (replace(BASE, buildings=BASE.buildings * 2).canonical, "two entries have this id"),
        (replace(BASE, seating=BASE.seating[::-1]).canonical, "seating"),
        (replace(BASE, name=" base").canonical, "stray spaces"),
        (replace(BASE, rounds=99).canonical, "limit of 10,000 records"),
    ],
    ids=range(11),
)
def test_a_stored_pack_is_trusted_no_more_than_a_file(data, message):
    with pytest.raises(DamagedLog, match=re.escape(message)):
        stored_pack(data)


def heaps(total):
    return [each for each in product(range(total + 1), repeat=4) if sum(each) == total]


def parts(counts):
    return list(product(*(range(count + 1) for count in counts)))


@pytest.mark.parametrize(
    ("wood", "fish", "pay", "take"), [*product([0, 2], [0, 1], [0, 3], [0, 2])]
)
def test_the_ways_to_use_an_effect_are_counted_exactly(wood, fish, pay, take):
    payments = sum(len(parts((a + wood, b, c + fish, d))) for a, b, c, d in heaps(pay))
    option = Option(pay=Amounts(wood=wood, fish=fish, any=pay), gain=Amounts(any=take))
    assert ways_to_use(option) == payments * len(heaps(take))


def test_the_ways_to_build_are_counted_exactly():
    cost = (3, 2, 0, 1)
    listed = [sum(len(parts(rest)) for rest in parts(cost) if sum(rest) == 6 - n) for n in range(7)]
    assert ways_to_build(Amounts(*cost)) == listed


def test_the_legend_names_every_key_and_word():
    forms = [getattr(stored, name) for name in ("Pack", "Building", "Objective", "Card", "Option")]
    forms += [stored.Amounts, stored.Bonus, stored.TableSize, stored.Artisans]
    keys = {key for form in forms for key in form.__struct_fields__} - {"id"}
    words = set(re.findall(r"\w+", (FOLDER / "legend.toml").read_text()))
    assert keys | {*get_args(stored.Per), *get_args(stored.Measure)} <= words


@pytest.mark.parametrize("limit", limits.PackLimits._fields)
def test_lowering_a_limit_for_authors_breaks_no_stored_pack(limit, monkeypatch):
    monkeypatch.setattr(layers, "AUTHORED", limits.AUTHORED._replace(**{limit: 1}))
    with pytest.raises(InvalidInput, match=r"limit is 1\b|at most|from 1 to 1 options"):
        layers.layered_pack(layers.builtin_layers("artisans"))
    stored_pack.cache_clear()
    assert stored_pack(builtin_pack("artisans").canonical).name == "artisans"


def test_a_stored_pack_with_endless_choices_is_refused():
    greedy = replace(BASE.buildings[0], effect=Option(pay=Amounts(any=99), gain=Amounts(any=99)))
    with pytest.raises(DamagedLog, match="too many legal moves"):
        stored_pack(replace(BASE, buildings=(greedy, *BASE.buildings[1:])).canonical)


def test_whatever_an_author_may_write_can_be_read_from_a_log():
    assert limits.STORED == (2**20, 200, 9, 99, 99, 5_000, 1_000_000)
    assert all(map(int.__le__, limits.AUTHORED, limits.STORED))
