import pytest

from benchmarks.marks import by_lot, marks, played
from littletown.services.analysis.comparisons import compare
from littletown.services.analysis.selection import Filters
from littletown.services.analysis.stats import statistics
from littletown.services.files.packs import load_pack


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Two strong bots and a weak one, and a fountain that is worth far too much."""
    folder = tmp_path_factory.mktemp("planted")
    path = folder / "planted.toml"
    path.write_text('name = "planted"\nextends = "base"\n[buildings]\nfountain = { vp = 40 }\n')
    bots = ("greedy", "greedy", "random")
    with played(folder, bots, load_pack(path), "base", False, 1, 60) as tables:
        yield tables


def test_an_overpowered_building_is_found_among_unequal_players(planted):
    stats = statistics(planted, Filters())
    assert (stats.players[-1].name, stats.players[-1].wins.verdict) == ("3", -1)
    assert [each.id for each in stats.buildings if each.wins and each.wins.verdict] == ["fountain"]
    assert (stats.buildings[0].id, stats.buildings[0].wins.verdict) == ("fountain", 1)


def test_at_most_one_report_in_ten_has_a_mark_when_no_choice_can_matter(planted):
    reports = [by_lot(planted, [1, 1, 1], seed) for seed in range(10)]
    assert sum(marks(stats, of_players=True) > 0 for stats in reports) <= 1


def test_a_strong_players_habits_get_no_credit(planted):
    stats = by_lot(planted, [10, 10, 0.01], 1)
    habits = [each.wins for each in stats.openings if each.wins.high < 1 / 3]
    assert habits
    assert marks(stats, of_players=False) == 0


def test_one_players_choices_are_compared_with_their_own_rate(planted):
    stats = statistics(planted, Filters(player="1"))
    (own,) = stats.players
    choices = [*stats.seats, *stats.buildings, *stats.objectives, *stats.boards[0].cells]
    assert {each.wins.expected for each in choices if each.wins} == {own.wins.rate}
    assert own.wins.rate > own.wins.expected == pytest.approx(1 / 3, abs=1e-6)
    scored = [each.achieved.count > 0 for each in stats.objectives]
    assert scored == sorted(scored, reverse=True)
    assert not scored[-1]


def test_copies_of_one_deal_are_no_more_evidence_than_the_one(planted):
    database = planted.database
    statistics(planted, Filters())
    once = compare(database, both_ways=False)[0]["seats"]
    database.execute(
        "INSERT INTO sample SELECT sample.* REPLACE (game || range AS game) FROM sample, range(20)"
    )
    often = compare(database, both_ways=False)[0]["seats"]
    assert min(each.p_value for each in once.values()) > 0.01
    assert min(each.p_value for each in often.values()) > 0.01
