from random import Random

import pytest

from littletown.aggregate import Game
from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.rules import advance, legal_moves
from littletown.aggregate.views.view import view
from littletown.events.moves import End
from littletown.services import load_pack
from littletown.services.bots import built_in
from littletown.services.bots.expert.features import NAMES, features
from littletown.services.bots.expert.lookahead import quick_policy
from littletown.services.bots.expert.planning import best_lines
from littletown.services.bots.match import play_match
from littletown.services.bots.playout import play_out
from littletown.services.files.games import read_game
from tests.games import DATA, REFERENCE
from tests.services.bots.test_built_ins import plan_for


@pytest.mark.parametrize("path", REFERENCE[::7], ids=lambda path: path.stem)
def test_its_turns_are_legal_and_rest_on_no_secret(path):
    log = read_game(path)
    for at in range(0, log.table.moves, 17):
        table = log.at(at)
        state = table.state
        if state.phase == "feed":
            continue
        seen = view(table, state.player.name)
        best = best_lines(state)[0]
        assert best_lines(sample_state(seen, log.pack, Random(at)))[0][:2] == best[:2]
        assert len(features(state)[0]) == len(NAMES)
        for move in (*best.moves, End()):
            assert move in legal_moves(state)
            advance(state, move)


@pytest.mark.parametrize("variant", ["base", "advanced"])
def test_it_beats_greedy_from_both_seats(variant):
    plan = plan_for("expert", "greedy", variant=variant, mirror=True)
    for number in (0, 1):
        result = play_match(plan, number)
        assert not result.faults
        assert [each.name for each in result.results if each.place == 1] == ["expert"]


def test_it_plays_a_pack_with_odd_values_to_the_end():
    state = Game.new(["A", "B", "C"], seed=1, pack=load_pack(DATA / "packs" / "odd.toml"))._state
    assert play_out(state, quick_policy()).phase == "over"


def test_it_needs_no_memory_to_repeat_itself():
    log = read_game(REFERENCE[0])
    table = log.at(30)
    asked = view(table, table.state.player.name), legal_moves(table.state)
    assert built_in("expert", log.pack, 1).choose(*asked) == built_in("expert", log.pack, 2).choose(
        *asked
    )
