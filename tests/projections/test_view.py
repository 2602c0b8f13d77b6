import msgspec
import pytest

from littletown.aggregate.views.view import view
from littletown.events import NotFound
from littletown.events.records import VARIANTS
from littletown.projections.feed import events
from littletown.services.files.scoresheets import read_scoresheet
from tests.games import random_log

SHEET = """
players: Red, Blue
objectives Red: penniless, harvest
objectives Blue: wealthy
Red: build wheat-field C2 buy wood
Blue: gather D2, use C2 ...
"""


@pytest.fixture
def log():
    return read_scoresheet(SHEET, folder=None)


def hands(seen):
    return [(player.objectives, player.hidden_objectives) for player in seen.players]


def test_a_seat_sees_its_own_objectives_and_those_that_scored(log):
    assert hands(view(log.table)) == [(("penniless",), 1), ((), 1)]
    assert hands(view(log.table, "blue")) == [(("penniless",), 1), (("wealthy",), 0)]
    assert hands(view(log.table, "Red")) == [(("penniless", "harvest"), 0), ((), 1)]
    assert hands(view(log.at(0))) == [((), 2), ((), 1)]
    assert list(view(log.table).objectives) == ["penniless"]


def test_hands_open_at_every_position_of_a_released_game_and_of_no_other():
    log = random_log(1)
    hidden = [
        sum(player.hidden_objectives for player in view(table, released=released).players)
        for table, released in ((log.table, True), (log.table, False), (log.at(9), True))
    ]
    assert hidden[0] == hidden[2] == 0 < hidden[1]


def test_a_mistyped_viewer_gets_the_nearest_name(log):
    with pytest.raises(NotFound, match=r"did you mean Blue\?"):
        view(log.table, "Bleu")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_view_does_not_depend_on_what_its_viewer_may_not_know(variant):
    table = random_log(2, variant, 3, moves=40).table
    other = table.copy()
    state = other.state
    state.decks = {deck: cards[:1] + cards[:0:-1] for deck, cards in state.decks.items()}
    for player in state.players[1:]:
        player.hand = ("harvest",) * len(player.hand)
    other.created = msgspec.structs.replace(other.created, secret="0" * 64, seed="1")
    first, second = (player.name for player in state.players[:2])
    assert view(other, first) == view(table, first)
    assert view(other) == view(table)
    assert view(other, second) != view(table, second)


@pytest.mark.parametrize("variant", VARIANTS)
def test_points_add_up_to_the_score(variant):
    for player in view(random_log(3, variant, 4).table).players:
        assert sum(row.points for row in player.points) == player.score


def test_the_board_shows_owners_and_workers(log):
    seen = view(log.table)
    assert [(lot.cell, lot.tile, lot.owner) for lot in seen.board.buildings] == [
        ("C2", "wheat-field", "Red")
    ]
    assert [(worker.cell, worker.owner) for worker in seen.board.workers] == [("D2", "Blue")]
    assert (seen.market[0].left, seen.phase, seen.turn.used) == (4, "action", ("C2",))


def test_moves_are_told_in_words(log):
    assert [event.text for event in events(log, after=1)] == [
        "Red pays 3 coins (buying 1 wood), builds the wheat field at C2 and scores 3. "
        "Red achieves Penniless for 3.",
        "Red ends the turn.",
        "Blue gathers at D2 and gains 1 wood and 1 stone.",
        "Blue uses the wheat field at C2, pays Red a toll of 1 coin and gains 1 wheat.",
    ]


def test_the_feed_holds_no_secret(log):
    told = msgspec.json.encode(list(events(log))).decode()
    assert "penniless" in told
    assert not any(word in told for word in ("harvest", "wealthy", log.table.created.secret))
