import pytest

from littletown.aggregate.tournament.chain import replay
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.v1.scoring import points_for
from littletown.events import DamagedLog, LittleTownError, NewerFormat
from littletown.events import tournament as stored
from littletown.events.records import Result
from littletown.projections.ratings import ratings
from littletown.projections.standings import standings
from tests.aggregate.tournament.desk import Desk

FOUR = ["Ann", "Bob", "Cy", "Dee"]


def table_of(desk):
    return [(row.rank, row.name, row.points) for row in standings(desk.state)]


def correction(desk, round, table, **scores):
    return stored.Corrected(round, table, results_from(desk.state, scores), "misread")


@pytest.mark.parametrize(
    ("places", "points"),
    [
        ((1, 2), [12, 0]),
        ((1, 1), [6, 6]),
        ((1, 2, 3), [12, 6, 0]),
        ((1, 1, 3), [9, 9, 0]),
        ((1, 2, 3, 4), [12, 8, 4, 0]),
        ((1, 2, 2, 4), [12, 6, 6, 0]),
        ((1, 1, 1, 4), [8, 8, 8, 0]),
    ],
)
def test_points_by_place(places, points):
    results = [Result(name, 0, place) for name, place in zip(FOUR, places, strict=False)]
    assert list(points_for(results, len(places)).values()) == points


def test_ties_go_by_opposition_before_score_and_equals_share_a_rank():
    desk = Desk(FOUR, rounds=2)
    desk.pair()
    desk.report(1, Ann=20, Dee=10)
    desk.report(2, Bob=20, Cy=10)
    assert table_of(desk) == [(1, "Ann", 12), (1, "Bob", 12), (3, "Cy", 0), (3, "Dee", 0)]
    desk.pair()
    desk.report(1, Ann=20, Bob=20)
    desk.report(2, Cy=10, Dee=50)
    desk.add(correction(desk, 1, 2, Bob=90, Cy=10))
    assert table_of(desk) == [(1, "Ann", 18), (2, "Bob", 18), (3, "Dee", 12), (4, "Cy", 0)]
    assert [row.opposition for row in standings(desk.state)] == [15, 9, 9, 15]


def test_a_bye_is_a_win_but_not_a_game():
    desk = Desk(FOUR[:3], rounds=1)
    assert desk.pair().byes == ("Cy",)
    first = standings(desk.state)[0]
    assert (first.name, first.points, first.games, first.byes) == ("Cy", 12, 0, 1)


def test_a_no_show_forfeits_and_a_correction_puts_it_right():
    desk = Desk(FOUR[:2], rounds=1)
    desk.pair()
    desk.add(stored.Missed(1, "Ann"))
    assert status(desk.state) == "finished"
    assert table_of(desk) == [(1, "Bob", 12), (2, "Ann", 0)]
    assert ratings(desk.state) == {"Ann": (25, 8.33), "Bob": (25, 8.33)}
    desk.add(correction(desk, 1, 1, ann=30, BOB=20))
    assert table_of(desk) == [(1, "Ann", 12), (2, "Bob", 0)]
    rated = ratings(desk.state)
    assert rated["Ann"].rating > 25 > rated["Bob"].rating
    assert rated["Ann"].uncertainty < 8.33


@pytest.mark.parametrize("system", ["swiss", "round-robin", "knockout"])
def test_a_table_to_which_nobody_came_has_no_winner(system):
    desk = Desk(FOUR, system, rounds=2)
    empty, other = (table.players for table in desk.pair().tables)
    for name in empty:
        desk.add(stored.Missed(1, name))
    desk.add(stored.Missed(1, other[0]))
    assert {name for name, won in desk.state.points().items() if won} == {other[1]}
    assert standings(desk.state)[0].name == other[1]
    if system != "knockout":
        desk.pair()
        with pytest.raises(LittleTownError, match="already has a result"):
            desk.add(stored.Missed(1, other[1]))


def test_a_no_show_at_a_table_of_four_is_last_whatever_the_game_says():
    desk = Desk(FOUR, table=4, rounds=1)
    (game,) = desk.pair().tables[0].games
    desk.add(stored.Missed(1, "Ann"))
    results = results_from(desk.state, {"Ann": 9, "Bob": 8, "Cy": 7, "Dee": 6})
    desk.add(stored.Played(1, 1, (stored.GameResult(game, "0" * 64, results),)))
    assert table_of(desk) == [(1, "Bob", 12), (2, "Cy", 8), (3, "Dee", 4), (4, "Ann", 0)]


def test_a_mirrored_table_is_one_match_that_the_total_score_decides():
    desk = Desk(FOUR[:2], rounds=1, mirrored=True)
    games = desk.pair().tables[0].games
    scores = [{"Ann": 21, "Bob": 20}, {"Ann": 15, "Bob": 25}]
    results = [results_from(desk.state, each) for each in scores]
    desk.add(stored.Played(1, 1, tuple(map(stored.GameResult, games, ["0" * 64] * 2, results))))
    assert table_of(desk) == [(1, "Bob", 12), (2, "Ann", 0)]
    assert [(row.games, row.wins) for row in standings(desk.state)] == [(2, 1), (2, 1)]


def test_a_penalty_counts_in_the_next_pairing_and_can_be_given_back():
    desk = Desk(FOUR[:3], rounds=2)
    desk.pair()
    desk.report(1, Ann=2, Bob=1)
    desk.add(stored.Penalised("Ann", 13, "slow play"))
    assert desk.pair().byes == ("Ann",)
    desk.add(stored.Penalised("Ann", -13, "appeal upheld"))
    assert table_of(desk)[0] == (1, "Ann", 24)


def test_a_knockout_tie_goes_to_the_better_seed_and_is_final_once_paired_on():
    desk = Desk(FOUR, "knockout")
    desk.pair()
    desk.report(1, Ann=5, Dee=5)
    desk.report(2, Bob=1, Cy=5)
    assert set(desk.pair().tables[0].players) == {"Ann", "Cy"}
    desk.add(correction(desk, 1, 2, Bob=2, Cy=5))
    with pytest.raises(LittleTownError, match="the next round is paired"):
        desk.add(correction(desk, 1, 2, Bob=6, Cy=5))


ANN_WINS = (Result("Ann", 2, 1), Result("Dee", 1, 2))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (stored.Entered(stored.Entrant("ANN")), "duplicate-name"),
        (stored.Entered(stored.Entrant("a\nb")), "bad-text"),
        (stored.Left("Eve"), "no-such-entrant"),
        (stored.Reported(1, 1, ANN_WINS), "table-settled"),
        (stored.Reported(1, 2, ANN_WINS), "bad-result"),
        (stored.Reported(1, 3, ANN_WINS), "no-such-table"),
        (stored.Reported(1, 2, (Result("Bob", 2, 2), Result("Cy", 1, 2))), "bad-result"),
        (stored.Corrected(2, 1, ANN_WINS, "why"), "no-such-round"),
        (stored.Corrected(1, 1, ANN_WINS, " "), "bad-text"),
        (stored.Corrected(1, 1, ANN_WINS[:1] * 2, "why"), "bad-result"),
        (stored.Missed(1, "Ann"), "table-settled"),
        (stored.Penalised("Ann", 0, "why"), "bad-penalty"),
        (stored.Played(1, 2, ()), "wrong-game"),
        (stored.ClockSet(stored.Clock(0)), "bad-clock"),
    ],
)
def test_what_may_not_be_recorded(body, code):
    desk = Desk(FOUR, rounds=2)
    desk.pair()
    desk.report(1, Ann=2, Dee=1)
    with pytest.raises(LittleTownError) as refusal:
        desk.add(body)
    assert refusal.value.code == code


def test_a_pairing_that_the_director_chose_fails_the_replay():
    desk = Desk(FOUR, rounds=1)
    desk.pair()
    forged = desk.lines[1].replace(b'"Dee"', b'"?"').replace(b'"Cy"', b'"Dee"')
    with pytest.raises(DamagedLog, match="table 1 should seat Ann, Dee") as damage:
        replay([desk.lines[0], forged.replace(b'"?"', b'"Cy"')])
    assert damage.value.seq == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'"format":1', b'"format":3'), (b'"pairing":1', b'"pairing":3'), (b"opened", b"merged")],
)
def test_a_newer_log_is_never_half_read(old, new):
    with pytest.raises(NewerFormat):
        replay([Desk(2, rounds=1).lines[0].replace(old, new)])
