"""What version 2 of the regulations mends. Each property is also shown to fail on version 1."""

from collections import Counter
from itertools import combinations, permutations
from random import Random

import pytest

from littletown.aggregate.tournament.chain import replay
from littletown.aggregate.tournament.pairing import status
from littletown.events.records import Result
from littletown.events.tournament import Conduct, Entered, Entrant, GameResult, Left, Missed, Played
from littletown.projections.standings import standings
from littletown.projections.tournament_view import tournament_view
from tests.aggregate.tournament.desk import Desk

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed"]
SEEDS = range(60)


def club(count, system="swiss", **terms):
    desk = Desk(NAMES[:count], system, version=2, **terms)
    desk.pair()
    return desk


def result(desk, **scores):
    desk.report(desk.state.round().table_of(next(iter(scores))).number, **scores)


def test_a_withdrawal_from_a_round_robin_gives_everyone_the_same():
    desk = club(4, "round-robin")
    result(desk, Ada=30, Di=20)
    result(desk, Bo=25, Cy=25)
    desk.add(Left("Di"))
    scores = {"Bo": 3, "Ada": 2, "Cy": 1}
    for _ in desk.rounds():
        for table in desk.state.open_tables:
            result(desk, **{name: scores[name] for name in table.players})
    view = tournament_view(desk.state, 1)
    assert [(row.name, row.points) for row in view.standings] == [
        ("Bo", 18),
        ("Ada", 12),
        ("Cy", 6),
        ("Di", 0),
    ]
    assert view.tables[0].note == "Di withdrew, so results against them don't count."
    assert [seat.points for seat in view.tables[0].players] == [0, 0]


def test_a_return_restores_the_results_and_a_finished_round_robin_keeps_them():
    desk = club(4, "round-robin")
    result(desk, Ada=30, Di=20)
    result(desk, Bo=25, Cy=25)
    desk.add(Left("Di"))
    desk.add(Entered(Entrant("Di")))
    assert desk.state.points()["Ada"] == 12
    desk.finish()
    final = desk.state.points()
    desk.add(Left("Di"))
    assert desk.state.points() == final


def test_a_finalist_who_withdraws_gives_a_walkover():
    desk = club(4, "knockout")
    result(desk, Ada=40, Di=20)
    result(desk, Bo=30, Cy=20)
    desk.add(Left("Ada"))
    view = tournament_view(desk.state)
    assert [row.name for row in view.standings[:2]] == ["Bo", "Ada"]
    assert (view.champion.name, view.champion.walkover) == ("Bo", True)
    assert view.standings[0].explanation == "Ahead of Ada: did not withdraw."


def test_a_champion_who_withdraws_after_the_final_stays_the_champion():
    desk = club(4, "knockout")
    desk.settle()
    desk.finish()
    before = tournament_view(desk.state)
    desk.add(Left(before.champion.name))
    after = tournament_view(replay(desk.lines))
    assert (after.champion, after.standings) == (before.champion, before.standings)


@pytest.mark.parametrize("leavers", [("Ada", "Bo"), ("Bo", "Ada")])
def test_the_withdrawal_that_ends_a_round_robin_does_not_protect_the_next(leavers):
    desk = club(3, "round-robin")
    result(desk, Bo=2, Cy=1)
    desk.pair()
    result(desk, Ada=2, Cy=1)
    desk.pair()
    for name in leavers:
        desk.add(Left(name))
    view = tournament_view(desk.state)
    assert (view.champion, [row.points for row in view.standings]) == (None, [0, 0, 0])


def test_a_return_is_not_called_a_late_entry():
    desk = club(4, rounds=2)
    for body in Left("Di"), Entered(Entrant("Di")), Entered(Entrant("Ed")):
        desk.add(body)
    told = [each.text for each in tournament_view(desk.state).rulings]
    assert told == ["Di withdrew", "Di came back", "Ed entered late"]


def test_a_tied_knockout_table_says_who_goes_on_and_why():
    desk = club(4, "knockout")
    result(desk, Ada=20, Di=20)
    table = tournament_view(desk.state).tables[0]
    assert (table.goes_on, table.note) == ("Ada", "A tie: Ada goes on as the better seed.")


def test_a_win_by_forfeit_counts_as_a_bye():
    desk = club(5, rounds=3)
    desk.add(Missed(1, "Ada"))
    result(desk, Bo=2, Cy=1)
    assert desk.pair().byes == ("Ada",)
    result(desk, Bo=2, Ed=1)
    result(desk, Cy=2, Di=1)
    assert desk.pair().byes == ("Cy",)


@pytest.mark.parametrize(("version", "most"), [(1, 2), (2, 1)])
def test_a_no_shows_table_counts_for_nobodys_starts(version, most):
    def later_starts(seed):
        desk = Desk(NAMES[:4], rounds=3, seed=seed, version=version)
        desk.pair()
        desk.add(Missed(1, "Di"))
        desk.settle()
        return sum(t.players[0] == "Di" for round in desk.finish() for t in round.tables)

    assert max(map(later_starts, range(10))) == most


def test_each_of_a_round_robin_of_three_has_a_bye():
    rounds = Desk(NAMES[:3], "round-robin", version=2).finish()
    assert sorted(round.byes for round in rounds) == [("Ada",), ("Bo",), ("Cy",)]


def test_an_opponent_who_went_home_does_not_lower_a_tie_break():
    desk = club(4, rounds=2)
    result(desk, Ada=2, Di=1)
    result(desk, Bo=2, Cy=1)
    desk.add(Left("Di"))
    desk.pair()
    result(desk, Ada=1, Bo=1)
    assert {row.name: row.opposition for row in standings(desk.state)}["Ada"] == (6 + 18) / 2


def eventful_rounds(desk, late=True):
    """Each pairing, followed by random withdrawals, no-shows, ties and late entries."""
    random, state = desk.random, desk.state
    while status(state) != "finished":
        yield desk.pair()
        for table in state.open_tables:
            if random.random() < 0.25:
                desk.add(Missed(table.round, random.choice(table.players)))
        if random.random() < 0.2:
            desk.add(Left(random.choice(state.active).name))
        for table in state.open_tables:
            desk.report(table.number, **{name: random.randrange(3) for name in table.present})
        if state.active and random.random() < 0.3:
            desk.add(Left(random.choice(state.active).name))
        if late and status(state) == "waiting" and random.random() < 0.2:
            desk.add(Entered(Entrant(f"Late {len(state.players)}")))


def a_withdrawal_never_depends_on_the_schedule(version, seed):
    """Every pair has a fixed outcome. The seeding, and so the schedule, is shuffled."""
    random = Random(seed)
    names = [f"P{n}" for n in range(random.randint(4, 7))]
    everyone = [*names, "Late"]
    scores = {frozenset(p): {n: random.randrange(3) for n in p} for p in combinations(everyone, 2)}
    no_shows = {pair: min(pair) for pair in scores if random.random() < 0.15}
    leaver, late = random.choice(names), random.random() < 0.5
    outcomes = set()
    for _ in range(3):
        desk = Desk(random.sample(names, len(names)), "round-robin", version=version)
        leaves_in = random.randint(1, len(names) - 1)
        for paired in desk.rounds():
            if paired.round == 1 and late:
                desk.add(Entered(Entrant("Late")))
            if paired.round == leaves_in:
                desk.add(Left(leaver))
            for table in desk.state.open_tables:
                if absent := no_shows.get(pair := frozenset(table.players)):
                    desk.add(Missed(table.round, absent))
                else:
                    desk.report(table.number, **scores[pair])
        rows = standings(desk.state)
        outcomes.add(frozenset((r.name, r.rank, r.points, r.opposition, r.score) for r in rows))
    return len(outcomes) == 1


def the_order_of_withdrawals_never_matters(version, seed):
    random = Random(seed)
    system, size = ("round-robin", "swiss", "knockout")[seed % 3], random.choice((2, 2, 3, 4))
    count, rounds = random.randint(3, 6), 3 if system == "swiss" else None
    desk = Desk(count, system, size, rounds, seed, version)
    moments = []
    for _ in desk.rounds():
        moments.append(list(desk.lines))
        desk.settle()
        moments.append(list(desk.lines))
    leavers = random.sample(sorted(desk.state.players), random.randint(2, 3))
    for lines in moments:
        outcomes = set()
        for order in permutations(leavers):
            desk.state = replay(lines)
            for name in order:
                desk.add(Left(name))
            outcomes.add(frozenset((r.name, r.rank, r.points) for r in standings(desk.state)))
        if len(outcomes) > 1:
            return False
    return True


def a_withdrawn_entrant_never_wins_a_knockout(version, seed):
    desk = Desk(3 + seed % 14, "knockout", table=2 + seed % 3, seed=seed, version=version)
    list(eventful_rounds(desk, late=False))
    rows = standings(replay(desk.lines))
    return not desk.state.active or not any(row.withdrawn for row in rows if row.rank == 1)


def nobody_gets_a_second_free_win_needlessly(version, seed):
    system = "swiss" if seed % 2 else "knockout"
    desk = Desk(5 + seed % 11, system, rounds=5, seed=seed, version=version)
    for paired in eventful_rounds(desk, late=system == "swiss"):
        free = Counter(name for round in desk.state.rounds[:-1] for name in round.byes)
        free.update(t.results[0].name for t in desk.state.tables() if len(t.results) == 1)
        seated = [name for table in paired.tables for name in table.players]
        if any(free[name] for name in paired.byes):
            unavoidable = len(paired.byes) == 1 and all(free[name] for name in seated)
            if not unavoidable:
                return False
    return True


def whoever_never_moved_scores_nothing(version, seed):
    desk = Desk(7, table=2 + seed % 3, rounds=2, seed=seed, version=version, mirrored=seed % 2 == 1)
    random = desk.random
    idle = set(random.sample(sorted(desk.state.players), 3))
    rested = set()
    for paired in desk.rounds():
        rested.update(paired.byes)
        for table in desk.state.open_tables:
            ways = [{"timeouts": 9}, {"faults": 2}, {"left": "forfeited"}, {"left": "resigned"}]
            conduct = tuple(
                Conduct(name, **random.choice(ways)) if name in idle else Conduct(name, moves=5)
                for name in table.players
            )
            tied = tuple(Result(name, 10, 1) for name in table.players)
            games = (GameResult(g, "0" * 64, tied, conduct * (version > 1)) for g in table.games)
            desk.add(Played(table.round, table.number, tuple(games)))
    rows = [row for row in standings(replay(desk.lines)) if row.name in idle - rested]
    return not any(row.points or row.games or row.wins or row.score for row in rows)


@pytest.mark.parametrize(
    "holds",
    [
        a_withdrawal_never_depends_on_the_schedule,
        the_order_of_withdrawals_never_matters,
        a_withdrawn_entrant_never_wins_a_knockout,
        nobody_gets_a_second_free_win_needlessly,
        whoever_never_moved_scores_nothing,
    ],
)
def test_it_holds_in_version_2_and_not_in_version_1(holds):
    assert [seed for seed in SEEDS if not holds(2, seed)] == []
    assert not all(holds(1, seed) for seed in SEEDS)
