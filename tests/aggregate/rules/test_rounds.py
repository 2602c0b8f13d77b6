from msgspec.structs import replace

from littletown.aggregate.packs.layers import default_pack
from littletown.events.goods import Goods
from tests.aggregate.given import (
    given,
    idle_until,
    last_turns,
    legal,
    play,
    player,
    refusal,
    stock,
)

QUIET_TURNS = "gather G3, end, gather G2, end"


def feeding(**has):
    """Red is to feed five workers."""
    return play(last_turns(given(has=has)), QUIET_TURNS)


def test_ruling_buildings_score_then_visit_then_everyone_feeds():
    game = last_turns(given(red={"D3": "cathedral"}, blue={"G3": "residence"}))
    game = play(game, "gather C3, end, gather E3, end")
    assert game.scores == {"Red": 2, "Blue": 0}
    assert (game._state.phase, game.to_move) == ("visit", "Blue")
    game = game.play("end")
    assert (game._state.phase, game.to_move) == ("feed", "Red")


def test_visits_go_in_turn_order_and_then_in_the_order_built():
    game = last_turns(given(blue={"C3": "residence"}, red={"E4": "residence", "E3": "residence"}))
    game, visits = play(game, QUIET_TURNS), []
    while game._state.phase == "visit":
        visits.append(game._state.turn.cell)
        game = game.play("end")
    assert visits == ["E4", "E3", "C3"]


def test_ruling_a_visit_uses_buildings_with_tolls_and_gathers_no_terrain():
    game = last_turns(given(red={"B2": "residence"}, blue={"C2": "pier"}))
    game = play(game, QUIET_TURNS + ", use C2")
    assert stock(game) == Goods(fish=2, coins=2)


def test_ruling_a_visit_to_everything_gathers_terrain_too():
    buildings = tuple(
        replace(each, visit="everything") if each.visit else each
        for each in default_pack("base").buildings
    )
    game = play(last_turns(given(red={"B2": "residence"}, buildings=buildings)), QUIET_TURNS)
    assert stock(game) == Goods(wood=1, stone=1, fish=1, coins=3)


def test_no_artisan_takes_part_in_a_visit():
    game = last_turns(given("standard", red={"B2": "residence"}, row={1: "g1a"}))
    game = play(game, QUIET_TURNS)
    assert legal(game) == ["end"]
    assert refusal(game, "card 1").code == "visit"


def test_ruling_nobody_starves_a_worker_while_keeping_food():
    game = feeding(fish=1, wheat=1)
    assert legal(game) == ["feed fish wheat"]
    assert refusal(game, "feed fish").code == "keeps-food"


def test_ruling_buying_food_is_optional():
    assert legal(feeding(coins=3)) == ["feed fish buy fish", "feed nothing", "feed wheat buy wheat"]


def test_ruling_a_score_may_go_below_zero():
    assert player(feeding().play("feed nothing")).score == -15


def test_a_bare_feed_gives_fish_first_and_buys_nothing():
    assert stock(feeding(fish=3, wheat=4, coins=9).play("feed")) == Goods(wheat=2, coins=9)


def test_a_feeding_is_food_and_no_more_than_the_workers_eat():
    game = feeding(fish=6, wood=5)
    assert refusal(game, "feed 6 fish").code == "too-much-food"
    assert refusal(game, "feed 5 wood").code == "not-food"
    assert refusal(game, "end").code == "must-feed"


def test_ruling_the_next_player_starts_the_next_round():
    game, starters = given(players=3), []
    for _ in range(4):
        starters.append(game.to_move)
        game = idle_until(game, "feed")
        assert game.to_move == starters[-1]
        game = play(game, "feed, feed, feed")
    assert starters == ["Red", "Blue", "Green", "Red"]
    assert game.finished
    assert refusal(game, "end").code == "game-over"


def ended(turns=QUIET_TURNS, **position):
    game = last_turns(given(rounds=1, hunger_penalty=0, **position))
    return play(game, turns + ", feed, feed")


def test_ruling_workers_are_still_on_the_board_at_the_final_scoring():
    game = ended("gather C3, end, gather E3, end", has={}, red={"D3": "watchtower"})
    assert player(game).score == 2 * 6


def test_a_castle_counts_only_its_owners_buildings():
    game = ended(has={}, red={"D3": "castle", "C2": "well", "E4": "well"}, blue={"C3": "well"})
    assert player(game).score == 4 * 2


def test_each_three_coins_give_a_point():
    game = ended(has={"coins": 8})
    assert (game.scores, game.winners) == ({"Red": 2, "Blue": 1}, ["Red"])


def test_ruling_tied_players_share_the_place():
    assert ended().winners == ["Red", "Blue"]
