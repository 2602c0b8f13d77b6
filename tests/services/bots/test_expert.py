from random import Random

import pytest
from msgspec.structs import replace

from littletown.aggregate import Game
from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import advance, legal_moves
from littletown.aggregate.views.view import view
from littletown.events.moves import End
from littletown.services import load_pack
from littletown.services.bots import built_in
from littletown.services.bots.expert.features import NAMES, features
from littletown.services.bots.expert.judgement import expected_lead
from littletown.services.bots.expert.lookahead import expert_move, quick_policy
from littletown.services.bots.expert.planning import best_lines
from littletown.services.bots.match import play_match
from littletown.services.bots.playout import play_out
from littletown.services.files.games import read_game
from tests.aggregate.given import given, last_turns, play
from tests.games import DATA, REFERENCE
from tests.services.bots.test_built_ins import plan_for


def after_its_turn(game):
    """The mover's own state just before the `end`."""
    state = game._state.copy()
    while (move := expert_move(state)) != End():
        advance(state, move)
    return state


def lead(game, moves):
    return expected_lead(play(game, moves)._state, 0)


def test_it_spends_at_one_building_what_it_got_from_another():
    town = {"C3": "church", "D4": "bakery", "E3": "wheat-field"}
    game = last_turns(given(red=town, has={"fish": 5}, rounds=1))
    assert after_its_turn(game).player.score == 5


@pytest.mark.parametrize("players", [2, 3, 4])
def test_its_last_worker_fetches_the_food_that_is_missing(players):
    workers = given(players=players)._state.box.seating.workers
    game = last_turns(given(players=players, has={"fish": workers - 2, "wood": 1}))
    assert after_its_turn(game).player.stock.food == workers


def test_it_builds_where_its_objective_scores():
    game = given(
        red={"A5": "wheat-field", "B5": "wheat-field"},
        has={"stone": 4, "fish": 5},
        hand=["neighbourhood"],
        rounds=1,
    )
    assert after_its_turn(last_turns(game)).player.achieved == ("neighbourhood",)


def test_a_building_is_worth_more_where_workers_will_use_it():
    game = given(has={"wood": 1, "stone": 1})
    assert lead(game, "build well B3") > lead(game, "build well A6") + 1


def test_materials_are_worth_more_if_the_market_has_a_use_for_them():
    def worth_of_stone(tile):
        states = [play(given(has={"stone": count}), "gather E4")._state for count in (0, 4)]
        poor, rich = (expected_lead(replace(state, market={tile: 1}), 0) for state in states)
        return rich - poor

    assert worth_of_stone("statue") > worth_of_stone("pier") + 2


@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_sees_a_wasted_turn_unclaimed_points_and_hunger(players):
    game = given(players=players, red={"C4": "well"})
    assert lead(game, "gather B2") > lead(game, "gather E4") + 2
    assert lead(game, "gather B5, use C4") == pytest.approx(lead(game, "gather B5") + 2)
    fed, hungry = (last_turns(given(players=players, has={"fish": fish})) for fish in (3, 1))
    assert 5 < lead(fed, "gather E4") - lead(hungry, "gather E4") < 8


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


@pytest.mark.parametrize(
    ("variant", "rivals", "game"), [("base", 1, 0), ("base", 1, 1), ("advanced", 3, 2)]
)
def test_it_beats_greedy(variant, rivals, game):
    result = play_match(plan_for("expert", *["greedy"] * rivals, variant=variant), game)
    assert not result.faults
    assert [each.name for each in result.results if each.place == 1] == ["expert"]


def test_it_plays_a_pack_with_odd_values_to_the_end():
    state = Game.new(["A", "B", "C"], seed=1, pack=load_pack(DATA / "packs" / "odd.toml"))._state
    assert play_out(state, quick_policy()).phase == "over"


@pytest.mark.parametrize(
    "settings",
    [
        {"toll": 0, "hunger_penalty": 0, "resource_price": 1, "starting_coins": 0},
        {"toll": 999, "hunger_penalty": 999, "coins_per_point": 999, "supply": 1},
    ],
)
def test_it_plays_with_settings_at_their_limits(settings):
    pack = replace(default_pack("base"), rounds=1, **settings)
    assert play_out(Game.new(list("ABCD"), seed=1, pack=pack)._state, expert_move).phase == "over"


def test_it_needs_no_memory_to_repeat_itself():
    log = read_game(REFERENCE[0])
    table = log.at(30)
    asked = view(table, table.state.player.name), legal_moves(table.state)
    assert built_in("expert", log.pack, 1).choose(*asked) == built_in("expert", log.pack, 2).choose(
        *asked
    )
