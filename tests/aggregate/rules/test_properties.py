import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import asdict, replace

from littletown.aggregate import Game
from littletown.aggregate.position.evolve import evolve
from littletown.aggregate.rules import spelled_out
from littletown.aggregate.rules.v1.paying import handfuls
from littletown.events import IllegalMove, parse_move
from littletown.events.cells import CELLS
from littletown.events.goods import RESOURCES, Goods
from littletown.events.moves import Build, Cycle, End, Feed, Gather, Hire, Upgrade, Use, UseCard
from littletown.events.records import VARIANTS, Moved
from littletown.services.files.exports import read_export, write_export
from littletown.services.files.packs import load_pack
from tests.aggregate.invariants import check_game, positions
from tests.games import DATA, NAMES, random_log

everywhere = pytest.mark.parametrize(
    ("variant", "players"), [(variant, n) for variant in VARIANTS for n in (2, 3, 4)]
)
GOODS = [goods for count in (0, 0, 0, 1, 1, 1, 2, 3) for goods in handfuls(count)] + [Goods()] * 20


def near_misses(game, chance):
    """Moves that differ from a legal one in a clause or two, and some of every kind."""
    state = game._state
    cell, position = chance.choice([*state.lots, "B2"]), state.turn.worker + chance.randrange(2)
    values = {
        "cell": [*CELLS, *list(state.lots) * 4],
        "again": [None, *CELLS, *list(state.lots) * 4],
        "tile": list(state.box.tiles),
        "worker": range(7),
        "card": range(1, 8),
        "option": range(4),
        "cube": [None, *RESOURCES],
        "kind": ["gather", "build"],
        "level": range(1, 5),
    }
    kinds = [Gather("B2"), Build("wheat-field", "B2"), Use(cell), Cycle("build", 1), Feed(), End()]
    kinds += [kind(position or 1) for kind in (UseCard, Hire, Upgrade)]
    yield from kinds
    for move in [*kinds, *(chance.choice(game.legal_moves) for _ in range(20))]:
        for field in chance.sample(list(asdict(move)), min(2, len(asdict(move)))):
            move = replace(move, **{field: chance.choice(values.get(field, GOODS))})
            yield move


def judged(game, chance):
    """Checks that the list and the rules agree here, and gives the verdicts that came up."""
    listed, verdicts = set(game.legal_moves), set()
    assert len(listed) == len(game.legal_moves)
    for move in chance.choices(game.legal_moves, k=min(len(listed), 15)):
        assert parse_move(str(move)) == move
        game.play(move)
    for move in near_misses(game, chance):
        try:
            accepted = game.play(move) is not None
        except IllegalMove:
            accepted = False
        assert accepted == (spelled_out(game._state, move) in listed), move
        verdicts.add(accepted)
    return verdicts


@everywhere
def test_a_move_is_accepted_exactly_when_it_is_listed(variant, players):
    chance, verdicts = random.Random(players), set()
    for seed in range(2):
        for game, _ in positions(variant, players, seed):
            verdicts |= judged(game, chance)
    assert verdicts == {True, False}


@pytest.mark.parametrize("variant", VARIANTS)
def test_so_it_is_with_effects_that_no_built_in_pack_has(variant, seed=0):
    pack, chance = load_pack(DATA / "packs" / "odd.toml"), random.Random(seed)
    game, verdicts = Game.new(NAMES[: 2 + seed % 3], variant, seed=seed, pack=pack), set()
    while not game.finished:
        verdicts |= judged(game, chance)
        game = game.play(chance.choice(game.legal_moves))
        state = game._state
        held = [player.stock for player in state.players]
        held += [Goods.of(card.cubes) for player in state.players for card in player.row if card]
        assert min(count for goods in (*held, state.supply) for count in goods.counts) >= 0
        assert sum(held, state.supply).counts == (pack.supply,) * 4
    assert verdicts == {True, False}


@everywhere
def test_no_invariant_breaks(variant, players):
    assert all(check_game(variant, players, seed) > 90 for seed in range(6))


@everywhere
def test_the_fold_of_a_stored_log_equals_the_live_state_at_every_move(variant, players):
    log = read_export(write_export(random_log(players, variant, players)))
    live = Game(log.at(0).state)
    for record, table in log.steps():
        if isinstance(record.body, Moved):
            before = by_facts = live._state
            untouched = before.copy()
            live = live.play(record.body.move)
            for fact in record.body.facts:
                by_facts = evolve(by_facts, fact)
            assert table.state == live._state == replace(by_facts, moves=live.move)
            assert before == untouched
    assert live.finished


def test_the_bytes_do_not_depend_on_the_hash_seed():
    program = (
        "from tests.games import random_log\n"
        "for variant in ('base', 'standard', 'advanced'):\n"
        "    print(random_log(5, variant, 3).table.head)"
    )
    heads = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=Path(__file__).parents[3],
            text=True,
        )
        for seed in ("0", "1", "4242")
    }
    assert [len(printed.split()) for printed in heads] == [3]
