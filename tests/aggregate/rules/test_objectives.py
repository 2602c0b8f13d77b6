import pytest

from littletown.aggregate import Game
from littletown.events.goods import Goods
from tests.aggregate.given import given, last_turns, play, player

WELLS = dict.fromkeys(["C3", "D3", "E3", "F3", "G3"], "well")
FIELDS = dict.fromkeys(["D2", "D3", "D4", "F3"], "wheat-field")


def test_ruling_an_objective_scores_by_itself_and_once():
    game = given(hand=["penniless"]).play("build wheat-field D3 buy wood")
    assert (player(game).score, player(game).achieved, player(game).hand) == (6, ("penniless",), ())
    assert player(play(game, "end, gather B2, end, gather G3")).score == 6


def test_ruling_an_objective_scores_in_another_players_turn():
    game = given(hand=["wealthy"], has={"coins": 5}, red={"D3": "well"})
    assert player(play(game, "gather G3, end, gather E3, use D3")).achieved == ("wealthy",)


def test_ruling_nothing_is_checked_in_the_middle_of_a_move():
    game = given(hand=["penniless"], has={"coins": 1}, blue={"D3": "gold-mine"})
    assert player(play(game, "gather E3, use D3")).achieved == ()


def test_an_objective_met_from_the_start_scores_after_the_first_move():
    state = given()._state.copy()
    state.players[1].hand, state.players[1].stock = ("wealthy",), Goods(coins=6)
    assert Game(state).play("gather G3").scores == {"Red": 0, "Blue": 2}


def test_ruling_a_turn_measure_counts_only_for_the_player_to_move():
    game = given(hand=["busy-day"], blue=FIELDS)
    game = play(game, "gather G3, end, gather E3, use D2, use D3, use D4, use F3")
    assert player(game).achieved == ()


def test_ruling_a_turn_measure_starts_from_zero_in_each_turn():
    game = play(given(hand=["harvest"]), "gather B2, end, gather G3, end, gather B5")
    assert player(game).stock.cubes == 6
    assert player(game).achieved == ()


@pytest.mark.parametrize(
    ("objective", "built", "cell", "scores"),
    [
        ("neighbourhood", ["C3", "D3"], "E3", True),
        ("neighbourhood", ["C3", "D3"], "E4", False),
        # B2 borders all three terrains, but can stand for only one.
        ("surveyor", ["B2", "H2"], "H3", True),
        ("surveyor", ["B2", "H2"], "I2", False),
        ("surveyor", ["B2", "E3"], "E2", False),
    ],
)
def test_objectives_that_depend_on_where_buildings_stand(objective, built, cell, scores):
    game = given(hand=[objective], red=dict.fromkeys(built, "well"))
    assert bool(player(game.play(f"build wheat-field {cell} buy wood")).achieved) == scores


@pytest.mark.parametrize(
    ("objective", "position", "moves"),
    [
        ("landlord", {"red": WELLS}, "build wheat-field D4 buy wood"),
        ("full-larder", {"has": {"wheat": 9}, "red": FIELDS}, "gather E3, use D3"),
        ("busy-day", {"red": FIELDS}, "gather E3, use D2, use D3, use D4, use F3"),
        ("renown", {"red": {"D3": "well", "F3": "bar"}}, "gather E3, use D3, use F3"),
        ("harvest", {"red": {"C2": "pier"}}, "gather B2, use C2"),
        ("fish-trade", {"has": {"wood": 3}}, "build pier D3"),
        (
            "mixed-goods",
            {"has": {"fish": 1, "coins": 3}, "red": {"D3": "restaurant"}},
            "gather E3, use D3 buy wheat",
        ),
        ("fresh-goods", {"red": {"C2": "fishmonger"}}, "gather B2, use C2"),
    ],
)
def test_an_objective_scores_with_the_move_that_meets_it(objective, position, moves):
    game = given(hand=[objective], **position)
    for move in moves.split(","):
        assert player(game).achieved == ()
        game = game.play(move)
    assert player(game).achieved == (objective,)


def test_a_bought_resource_is_not_fresh():
    game = given(hand=["fresh-goods"], red={"C2": "fishmonger"})
    assert player(play(game, "gather B2, use C2 buy fish")).achieved == ()


def test_a_feast_may_be_bought_but_is_all_fish():
    game = last_turns(given(hand=["fish-feast"], has={"fish": 4, "wheat": 1, "coins": 3}))
    game = play(game, "gather G3, end, gather F3, end")
    assert player(game.play("feed 5 fish buy fish")).achieved == ("fish-feast",)
    assert player(game.play("feed 4 fish wheat")).achieved == ()
