import pytest

from littletown.aggregate import Game
from littletown.events.goods import Goods
from tests.aggregate.given import given, last_turns, legal, play, player, refusal, stock

RICH = {"wood": 4, "stone": 4, "fish": 4, "wheat": 4, "coins": 2}


def row(game):
    return [artisan and artisan.card.id for artisan in player(game).row]


def with_deck(game, deck, *cards):
    state = game._state.copy()
    state.decks = {**state.decks, deck: cards}
    return Game(state)


def test_example_1_only_the_card_of_the_actions_kind_can_be_used():
    game = given("standard", row={2: "b1h", 3: "g1a"}).play("gather E3 from 2")
    assert legal(game, "card") == ["card 3"]
    assert refusal(game, "card 2").code == "wrong-kind"


def test_example_2_the_worker_on_the_other_side_uses_the_upgraded_card():
    game = given("standard", has={"coins": 1}, row={2: "g1a"})
    game = play(game, "gather E3 from 2, card 2, upgrade 2, end, gather G3, end")
    assert row(game)[1] == "g2a"
    assert stock(play(game, "gather D3 from 1, card 2 take wheat")) == Goods(wheat=1)


@pytest.mark.parametrize(("players", "blanks"), [(2, 6), (3, 5), (4, 4)])
def test_ruling_a_row_has_one_more_blank_than_there_are_workers(players, blanks):
    assert row(given("standard", players)) == [None] * blanks


def test_ruling_a_card_that_could_have_been_used_may_be_upgraded_or_replaced():
    # Red can't afford to use g2i, which takes two resources, but can pay for g3f.
    game = with_deck(given("standard", has={"coins": 2}, row={1: "g2i"}), "gather 3", "g3f")
    game = with_deck(game, "gather 1", "g1g").play("gather E3")
    assert legal(game, "card") == []
    assert legal(game, "upgrade") + legal(game, "hire") == ["upgrade 1", "hire 1", "hire 2"]


def test_ruling_an_upgrade_is_exactly_one_level_higher():
    game = given("standard", has=RICH, row={1: "g2a", 2: "g4a"}).play("gather E3")
    assert row(game.play("upgrade 1"))[0] == "g3a"
    assert refusal(game, "upgrade 2").code == "top-level"


def test_a_missing_from_means_the_lowest_free_worker():
    game = play(given("standard"), "gather E3 from 1, end, gather G3, end, gather D3")
    assert player(game).free == (3, 4, 5)
    assert refusal(play(game, "end, gather F3, end"), "gather C3 from 2").code == "worker-not-free"


@pytest.mark.parametrize(
    ("before", "move", "code"),
    [
        ("card 1", "card 2", "already-used"),
        ("card 1", "hire 2", "card-used"),
        ("card 1", "upgrade 2", "card-used"),
        ("hire 2", "upgrade 1", "one-new-card"),
        ("hire 2", "card 1", "upgrade-phase"),
        ("cycle build 1", "use D3", "upgrade-phase"),
        ("use D3", "hire 3", "not-beside"),
        ("use D3", "card 1 option 1", "wrong-option"),
        ("use D3", "hire 1 cube wood", "no-choice"),
    ],
)
def test_the_phases_of_a_turn(before, move, code):
    game = given("standard", has=RICH, row={1: "g1a", 2: "g1b"}, red={"D3": "well"})
    assert refusal(play(game, f"gather E3, {before}"), move).code == code


def test_a_replaced_card_goes_under_its_own_deck_after_the_draw():
    game = with_deck(given("standard", has=RICH, row={1: "g1a"}), "gather 1", "g1b")
    game = play(game, "gather E3, hire 1")
    assert (row(game)[0], game._state.decks["gather 1"]) == ("g1b", ("g1a",))


def test_an_empty_deck_gives_no_card_and_is_not_cycled():
    game = with_deck(given("standard", has=RICH), "gather 1").play("gather E3")
    assert refusal(game, "hire 1").code == refusal(game, "cycle gather 1").code == "empty-deck"
    assert legal(game, "hire") + legal(game, "cycle gather 1") == []


def test_cycling_goes_on_while_coins_last():
    game = play(given("standard", has={"coins": 2}), "gather E3, cycle build 2, cycle build 2")
    assert game._state.decks["build 2"][0] == "b2c"
    assert game._state.decks["build 2"][-2:] == ("b2a", "b2b")
    assert legal(game) == ["end"]


def test_a_discount_of_any_covers_as_much_as_it_can_and_never_coins():
    game = given("standard", has={"wood": 2, "stone": 2}, row={1: "b3a"})
    assert legal(game, "build restaurant D3 from 1 card") == [
        "build restaurant D3 from 1 card 1 less 2 stone",
        "build restaurant D3 from 1 card 1 less 2 wood",
        "build restaurant D3 from 1 card 1 less wood stone",
    ]
    assert legal(game, "build wheat-field D3 from 1 card") == [
        "build wheat-field D3 from 1 card 1 less wood"
    ]
    assert legal(game, "build residence") == []


def test_a_build_cards_gain_comes_after_the_payment():
    game = given("standard", has={"coins": 2}, row={1: "b1h"})
    assert refusal(game, "build wheat-field D3 card 1 buy wood").code == "cannot-afford"


def test_a_card_that_works_three_times():
    game = given("standard", has=RICH, row={1: "g3e"}).play("gather E3")
    assert player(game.play("card 1 pay 2 wood fish")).score == 6
    assert refusal(game, "card 1 pay 4 wood").code == refusal(game, "card 1").code == "wrong-choice"


def test_again_repeats_terrain_or_a_used_building_with_its_toll():
    game = given("standard", row={1: "g3f"}, blue={"C2": "pier"}).play("gather B2")
    assert legal(game, "card") == ["card 1 again A1", "card 1 again A3", "card 1 again C1"]
    assert stock(game.play("card 1 again A1")).stone == 2
    game = play(game, "use C2, card 1 again C2")
    assert (stock(game).fish, stock(game).coins, stock(game, "Blue").coins) == (5, 1, 5)


def test_cubes_are_placed_carried_along_and_out_of_the_supply():
    game = play(given("advanced", has=RICH, row={1: "g1 wood"}), "gather E3, upgrade 1 cube fish")
    assert player(game).row[0].cubes == ("wood", "fish")
    assert (stock(game).fish, game._state.supply.fish) == (3, 11)
    game = play(given("advanced", has=RICH, row={1: "g2 wood fish"}), "gather E3, upgrade 1")
    assert player(game).row[0].cubes == ("wood", "fish")


def test_a_cube_is_never_bought_and_advanced_has_no_cycling():
    game = given("advanced", has={"coins": 9}).play("gather E3")
    assert legal(game) == ["end"]
    assert refusal(game, "hire 1 cube wood").code == "no-cube"
    assert refusal(game, "cycle gather 1").code == "no-cycling"


def test_a_hire_returns_the_replaced_cards_cubes():
    game = given("advanced", has={"fish": 1}, row={1: "b2 wood wood"})
    assert game._state.supply.wood == 13
    assert play(game, "gather E3, hire 1 cube fish")._state.supply.wood == 15


@pytest.mark.parametrize(
    ("variant", "cards", "points"),
    [
        ("standard", {1: "g4a", 2: "g1a", 3: "b1a"}, 2 * 2),
        ("standard", {1: "b4a", 2: "b4b", 3: "g1a"}, 2 * 3 * 2),
        ("advanced", {1: "g4 wood fish", 2: "b2 wood wood"}, 3),
    ],
)
def test_level_iv_cards_score_at_the_end(variant, cards, points):
    game = last_turns(given(variant, has={}, row=cards, rounds=1, hunger_penalty=0))
    assert player(play(game, "gather G3, end, gather F3, end, feed, feed")).score == points
