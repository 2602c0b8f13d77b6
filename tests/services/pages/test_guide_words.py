"""What the guide says, and what a hint may know. No browser is needed."""

import re
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.errors import Forbidden, IllegalMove
from littletown.services.pages.ending import ending
from littletown.services.pages.hints import gets_hints, hint
from littletown.services.pages.how_to_play import how_to_play
from tests.games import random_log


def parsed(markup):
    return ElementTree.fromstring(f"<div>{markup}</div>")


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def test_how_to_play_has_the_numbers_of_the_games_own_pack():
    numbers = {"rounds": 6, "toll": 2, "resource_price": 7, "hunger_penalty": 1}
    pack = replace(default_pack("base"), **numbers, coins_per_point=9)
    text = words(parsed(how_to_play(random_log(players=3, moves=0, pack=pack).table.box)))
    for phrase in (
        "after 6 rounds",
        "toll of 2 coins",
        "7 coins can replace a resource",
        "4 food every round",
        "costs you 1 point ",
        "for every 9 coins",
        "Secret objectives",
    ):
        assert phrase in text


@pytest.mark.parametrize(
    ("variant", "told"),
    [("base", []), ("standard", ["artisan", "cycle"]), ("advanced", ["artisan", "cube"])],
)
def test_how_to_play_tells_only_of_what_is_in_play(variant, told):
    text = words(parsed(how_to_play(random_log(variant=variant, moves=0).table.box)))
    assert [word for word in ("artisan", "cycle", "cube") if word in text] == told


@pytest.mark.parametrize("variant", ["base", "standard", "advanced"])
def test_the_ending_accounts_for_every_point_in_plain_words(variant):
    log = random_log(5, variant, 3)
    screen = parsed(ending(view(log.table, "Red", released=True), log.pack))
    sheets = {sheet.findtext(".//bdi"): sheet for sheet in screen.iter("article")}
    for player in log.table.state.players:
        rows = [int(cell.text.replace("−", "-")) for cell in sheets[player.name].iter("td")]
        assert sum(rows) == player.score
        hunger = -sum(fact.points for fact in player.points if fact.why == "hunger")
        assert f"{hunger // 3} meals missed, at 3 points each" in words(sheets[player.name])
    assert not {"vp", *log.table.box.cards} & set(re.findall(r"\w+", words(screen).lower()))


@pytest.mark.parametrize("variant", ["base", "standard", "advanced"])
def test_a_hint_is_legal_also_after_moves_that_are_not_confirmed(variant):
    log = random_log(2, variant, moves=0)
    while log.table.status == "playing":
        state = log.table.state
        turn, start, made = state.turn, view(log.table, state.player.name), []
        while log.table.status == "playing" and log.table.state.turn is turn:
            made.append(str(hint(start, log.pack, made)))
            assert made[-1] in map(str, legal_moves(log.table.state))
            log.play(made[-1])


def test_a_hint_is_refused_out_of_turn_and_after_an_illegal_move():
    log = random_log(moves=0)
    mover, other = (player.name for player in log.table.state.players)
    with pytest.raises(Forbidden):
        hint(view(log.table, other), log.pack)
    with pytest.raises(Forbidden):
        hint(view(log.table, mover), log.pack, ["gather B2", "end"])
    with pytest.raises(IllegalMove):
        hint(view(log.table, mover), log.pack, ["end"])


def test_hints_are_only_for_a_seat_among_bots_outside_tournaments():
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue", "Green"], "base")
    casual, cup = (
        Log.create("0" * 12, setup, pack, "0" * 64, tournament=id).table for id in (None, "1" * 12)
    )
    assert gets_hints(casual, "Red", ["Blue", "Green"])
    assert not gets_hints(casual, "Red", ["Blue"])
    assert not gets_hints(casual, None, ["Red", "Blue", "Green"])
    assert not gets_hints(cup, "Red", ["Blue", "Green"])
