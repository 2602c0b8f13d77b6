"""The promises of docs/tournaments.md, for any number of entrants and any results."""

from collections import Counter
from itertools import combinations

import networkx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from littletown.aggregate.tournament.chain import replay
from littletown.aggregate.tournament.pairing import status
from littletown.events.canonical import digest
from littletown.events.tournament import SYSTEMS, Entered, Entrant, Left, Missed
from littletown.projections.standings import standings
from tests.aggregate.tournament.desk import Desk

quick = settings(max_examples=14, derandomize=True, deadline=None, database=None)
entrants = st.integers(2, 200)
tables = st.integers(2, 4)
seeds = st.integers(0, 999)


def sizes(paired):
    return [len(table.players) for table in paired.tables]


def pairs(paired):
    return [frozenset(two) for table in paired.tables for two in combinations(table.players, 2)]


def seated(paired):
    return [name for table in paired.tables for name in table.players]


def start_surplus(rounds):
    surplus = Counter()
    for table in (table for paired in rounds for table in paired.tables):
        surplus[table.players[0]] += 1
        surplus.subtract(dict.fromkeys(table.players, 1 / len(table.players)))
    return max(map(abs, surplus.values()))


@pytest.mark.parametrize("system", SYSTEMS)
def test_thirteen_sit_four_three_three_three(system):
    assert sizes(Desk(13, system, 4, 3).pair()) == [4, 3, 3, 3]


@pytest.mark.parametrize("table", [2, 3, 4])
def test_every_field_sits_at_even_tables_with_no_needless_bye(table):
    for count in range(2, 201):
        paired = Desk(count, "swiss", table, 1).pair()
        assert sorted([*seated(paired), *paired.byes]) == sorted(f"P{n}" for n in range(count))
        assert len(paired.byes) == (count % 2 if table == 2 else 0)
        assert len(paired.tables) == -(-(count - len(paired.byes)) // table)
        assert 2 <= min(sizes(paired)) >= max(sizes(paired)) - 1 < table


@quick
@given(entrants, st.integers(1, 8), seeds)
@example(6, 5, 0)
@example(7, 8, 1)
@example(200, 8, 0)
def test_swiss_pairs_have_no_rematch_that_could_be_avoided(count, rounds, seed):
    desk = Desk(count, "swiss", 2, rounds, seed)
    met, byes, played = set(), Counter(dict.fromkeys(desk.state.players, 0)), []
    for paired in desk.rounds():
        assert sorted([*seated(paired), *paired.byes]) == sorted(desk.state.players)
        if met.intersection(pairs(paired)):
            fresh = networkx.Graph(
                two for two in combinations(seated(paired), 2) if frozenset(two) not in met
            )
            assert len(networkx.max_weight_matching(fresh)) < len(paired.tables)
        met.update(pairs(paired))
        byes.update(paired.byes)
        assert max(byes.values()) - min(byes.values()) <= 1
        played.append(paired)
    assert len(played) == rounds
    assert start_surplus(played) <= 2


@quick
@given(entrants, st.integers(3, 4), st.integers(1, 6), seeds)
@example(200, 4, 6, 0)
def test_larger_swiss_tables_leave_no_swap_that_saves_a_rematch(count, table, rounds, seed):
    desk = Desk(count, "swiss", table, rounds, seed)
    met, played = Counter(), []

    def rematches(*groups):
        return sum(met[frozenset(two)] for group in groups for two in combinations(group, 2))

    for paired in desk.rounds():
        assert sorted(seated(paired)) == sorted(desk.state.players)
        groups = [set(table.players) for table in paired.tables]
        if rematches(*groups):
            assert count < table * table * paired.round
            for one, other in combinations(groups, 2):
                for swap in ({a, b} for a in one for b in other):
                    assert rematches(one ^ swap, other ^ swap) >= rematches(one, other)
        met.update(pairs(paired))
        played.append(paired)
    assert start_surplus(played) <= 2


def test_swiss_seats_like_with_like():
    desk = Desk(64, "swiss", 2, 4)
    for paired in desk.rounds():
        points = desk.state.points()
        gaps = [abs(points[a] - points[b]) for a, b in (t.players for t in paired.tables)]
        assert max(gaps) <= 12
        assert gaps.count(0) >= 26


@settings(quick, max_examples=5)
@given(entrants)
@example(2)
@example(3)
def test_in_a_round_robin_of_pairs_all_meet_once(count):
    rounds = Desk(count, "round-robin").finish()
    met = [two for paired in rounds for two in pairs(paired)]
    assert len(met) == len(set(met)) == count * (count - 1) // 2
    assert len(rounds) == count - 1 + count % 2
    assert start_surplus(rounds) <= 0.5


@settings(quick, max_examples=8)
@given(st.integers(2, 36), st.integers(3, 4))
def test_in_a_round_robin_at_larger_tables_all_meet_and_play_equally_often(count, table):
    rounds = Desk(count, "round-robin", table).finish()
    assert len({two for paired in rounds for two in pairs(paired)}) == count * (count - 1) // 2
    assert all(len(set(seated(paired))) == count for paired in rounds)
    assert len(rounds) <= 2 * -(-(count - 1) // (table - 1))
    assert start_surplus(rounds) <= 2


@quick
@given(entrants, st.integers(3, 4))
def test_each_early_round_of_a_large_round_robin_seats_all_and_makes_new_pairs(count, table):
    met = set()
    for paired in Desk(count, "round-robin", table, 5).finish():
        assert len(set(seated(paired))) == count
        assert not met.issuperset(pairs(paired))
        assert count < table * table * paired.round or met.isdisjoint(pairs(paired))
        met.update(pairs(paired))


@pytest.mark.parametrize(("count", "table", "rounds"), [(9, 3, 4), (16, 4, 5)])
def test_a_round_robin_finds_the_perfect_schedules(count, table, rounds):
    assert len(Desk(count, "round-robin", table).finish()) == rounds


@quick
@given(entrants, tables, seeds)
def test_a_knockout_leaves_one_winner_and_nobody_meets_twice(count, table, seed):
    desk = Desk(count, "knockout", table, seed=seed)
    rounds = desk.finish()
    met = [two for paired in rounds for two in pairs(paired)]
    assert len(met) == len(set(met))
    assert sum(size - 1 for paired in rounds for size in sizes(paired)) == count - 1
    assert not any(paired.byes for paired in rounds[table == 2 :])
    first, second, *_ = standings(desk.state)
    assert (first.rank, second.rank) == (1, 2)
    assert first.wins == first.games
    assert {first.name, second.name} <= set(seated(rounds[-1]))


@settings(quick, max_examples=40)
@given(st.integers(2, 24), st.sampled_from(SYSTEMS), tables, seeds)
def test_a_field_that_changes_still_ends_and_replays(count, system, table, seed):
    desk = Desk(count, system, table, 5 if system == "swiss" else None, seed)
    for paired in desk.rounds():
        assert len(set(seated(paired))) == len(seated(paired))
        assert not any(desk.state.players[name].withdrawn for name in seated(paired))
        chance, name = desk.random.random(), desk.random.choice(seated(paired))
        if chance < 0.25:
            desk.add(Left(name))
        elif chance < 0.5:
            desk.add(Missed(paired.round, name))
        elif chance < 0.75 and system != "knockout" and paired.round < 5:
            desk.add(Entered(Entrant(f"Late {paired.round}")))
    assert status(desk.state) == "finished"
    assert standings(replay(desk.lines)) == standings(desk.state)
    if system == "round-robin":
        assert all(b.seed in a.met for a, b in combinations(desk.state.active, 2))


def test_the_matching_is_the_same_whatever_order_the_library_sees(monkeypatch):
    expected = Desk(21, "swiss", 2, 6).finish()
    solve = networkx.max_weight_matching

    def backwards(graph, **options):
        return solve(networkx.Graph(list(graph.edges(data=True))[::-1]), **options)

    monkeypatch.setattr(networkx, "max_weight_matching", backwards)
    assert Desk(21, "swiss", 2, 6).finish() == expected


def test_pairing_version_1_never_changes():
    """Stored archives are checked against it. To pair otherwise, add a version."""
    heads = []
    for system in SYSTEMS:
        for table in (2, 3, 4):
            for count in (7, 18, 41):
                desk = Desk(count, system, table, 7)
                desk.finish()
                heads.append(f"{desk.state.head} {standings(desk.state)}")
    assert digest("".join(heads).encode())[:16] == "db0e7154b9777967"
