import pytest

from littletown.events.goods import Goods
from littletown.events.moves import Build, Gather, Use
from tests.aggregate.given import given, legal, play, played, player, refusal, stock


def test_a_toll_goes_to_the_owner():
    game = played("""
        players: Red, Blue
        Red: build wheat-field C2 buy wood
        Blue: gather D2, use C2
    """)
    assert (stock(game).coins, stock(game, "Blue").coins) == (1, 2)


def test_an_own_building_takes_no_toll():
    game = play(given(red={"D3": "gold-mine"}), "gather E3, use D3")
    assert stock(game) == Goods(coins=5)


def test_ruling_terrain_is_gathered_at_once_and_whole():
    assert stock(given().play("gather B2")) == Goods(wood=1, stone=1, fish=1, coins=3)


def test_ruling_a_resource_may_be_bought_though_it_is_held():
    game = given(has={"wood": 1, "coins": 3}).play("build wheat-field D3 buy wood")
    assert stock(game) == Goods(wood=1)


def test_ruling_a_gain_is_cut_to_what_the_supply_has():
    game = given(has={"wood": 14}).play("gather B5")
    assert stock(game).wood == 15
    assert game._state.supply.wood == 0


def test_a_payment_returns_to_the_supply_before_the_gain_comes_out():
    game = given(has={"wood": 15}, red={"D3": "pawnshop"})
    assert stock(play(game, "gather E3, use D3 pay 2 wood take 2 wood")).wood == 15


def test_the_whole_payment_comes_before_any_gain():
    game = given(has={}, blue={"D3": "gold-mine"}).play("gather E3")
    assert str(refusal(game, "use D3")) == (
        "using the gold-mine costs a toll of 1 coin and Red has 0 coins"
    )


def test_one_building_can_pay_for_the_next():
    game = given(has={}, red={"D3": "wheat-field", "F3": "bakery"}).play("gather E3")
    assert legal(game) == ["end", "use D3"]
    assert stock(play(game, "use D3, use F3")) == Goods(coins=4)


def test_a_refusal_suggests_what_to_buy():
    game = given(has={"stone": 4, "coins": 6})
    assert str(refusal(game, "build castle D3")) == (
        "castle costs 6 stone and Red has 4; add `buy 2 stone` to pay 6 coins"
    )


def test_a_refusal_suggests_no_purchase_that_would_fail():
    game = given(has={"stone": 4, "coins": 5})
    assert str(refusal(game, "build castle D3")) == (
        "castle costs 6 stone and Red has 4; "
        "buying 2 stone would take 6 coins in all, and Red has 5"
    )


def test_a_player_with_no_house_cannot_build():
    game = given(red={f"{column}3": "well" for column in "BCDEFGH"})
    assert legal(game, "build") == []
    assert refusal(game, "build wheat-field D4 buy wood").code == "no-house"


def test_a_builder_stands_off_the_board_and_scores_the_building():
    game = given().play("build wheat-field D3 buy wood")
    assert (player(game).working, player(game).score, legal(game)) == (0, 3, ["end"])


@pytest.mark.parametrize(
    ("before", "move", "code", "words"),
    [
        ("", "gather A1", "not-empty", "mountain"),
        ("", "gather D3", "not-empty", "Red's well"),
        ("gather B2, end", "gather B2", "not-empty", "Red's worker"),
        ("", "end", "not-placed", "must first"),
        ("", "feed", "not-feeding", "end of the round"),
        ("", "use D3", "not-gathering", "must first"),
        ("", "gather B2 from 1", "not-artisans", "Artisans"),
        ("gather B2", "hire 1", "not-artisans", "base game"),
        ("", "build bakry B2", "no-such-building", "did you mean bakery?"),
        ("", "build wheat-field B2 buy stone", "nothing-to-buy", "costs 1 wood"),
        ("gather B2", "gather B3", "already-placed", "`end`"),
        ("gather B2", "use D3", "not-adjacent", "B2"),
        ("gather E3", "use E2", "no-building", "empty grass"),
        ("gather E3", "use F3", "no-effect", "statue"),
        ("gather E3, use D3", "use D3", "already-used", "well at D3"),
        ("gather E3", "use D3 take wood", "no-choice", "leave out `take`"),
        ("gather E3", "use E4 take 2 fish", "wrong-choice", "`pay` with 2 resources"),
        ("build wheat-field E3 buy wood", "use D3", "not-gathering", "built"),
    ],
)
def test_a_refusal_names_its_rule(before, move, code, words):
    game = given(red={"D3": "well", "F3": "statue", "E4": "pawnshop"})
    error = refusal(play(game, before) if before else game, move)
    assert error.code == code
    assert words in str(error)


def test_a_sold_building_is_gone():
    game = play(given(has={"wood": 2}), "build bakery D3, end")
    assert refusal(game, "build bakery E3").code == "sold-out"


@pytest.mark.parametrize(
    "move",
    [
        Gather("Z9"),
        Gather("B2", -1),
        Build("wheat-field", "D4", buy=Goods(wood=1, stone=-1)),
        Build("residence", "D4", buy=Goods(coins=6)),
    ],
)
def test_a_move_that_notation_cannot_say_is_refused(move):
    assert refusal(given(), move).code in ("no-such-cell", "not-artisans", "not-resources")


def test_coins_cannot_be_taken_as_a_resource():
    game = given(has={"wood": 2}, red={"D3": "pawnshop"}).play("gather E3")
    greedy = Use("D3", Goods(wood=2), Goods(wood=2, coins=9))
    assert refusal(game, greedy).code == "not-resources"
