import random
from collections import Counter
from html.parser import HTMLParser
from math import comb

import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.tournament.decide import tournament_id
from littletown.events.errors import NotFound
from littletown.services.analysis.estimates import marked, mean, wins
from littletown.services.analysis.report import html_report
from littletown.services.analysis.selection import Filters, Skipped
from littletown.services.analysis.stats import statistics
from littletown.services.files.packs import load_pack
from littletown.services.runtime.settings import load_settings
from tests.games import DATA, REFERENCE, expected, random_log
from tests.services.analysis.asking import open_tables, save

ODD = "<img src=x>'); DROP--"


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    with open_tables(load_settings(tmp_path_factory.mktemp("data")), DATA / "games") as tables:
        yield tables


def test_records_and_seats_agree_with_the_reference_results(reference):
    games = [expected(path) for path in REFERENCE]
    stats = statistics(reference, Filters())
    assert (stats.games, stats.moves) == (20, sum(len(game["moves"]) for game in games))

    def share(game, name):
        return (name in game["winners"]) / len(game["winners"])

    for each in stats.players:
        own = [game for game in games if each.name in game["players"]]
        assert (each.wins.n, each.wins.count) == (len(own), sum(share(g, each.name) for g in own))
        even = sum(1 / len(game["players"]) for game in own) / len(own)
        assert each.wins.expected == pytest.approx(even, abs=1e-6)
    assert len(stats.seats) == 9
    for each in stats.seats:
        own = [game for game in games if len(game["players"]) == each.table]
        assert each.wins.count == sum(share(g, g["players"][each.seat - 1]) for g in own)
        scores = [game["moves"][-1]["after"][each.seat - 1][0] for game in own]
        assert each.score.mean == pytest.approx(sum(scores) / len(own), abs=1e-6)

    def seats_that(prefix):
        return [{m["player"] for m in g["moves"] if m["move"].startswith(prefix)} for g in games]

    for each in stats.buildings:
        builders = seats_that(f"build {each.id} ")
        assert each.taken.count == sum(map(bool, builders))
        assert (each.wins.n if each.wins else 0) == sum(map(len, builders))
    gatherers = [c.wins.n for board in stats.boards for c in board.cells if c.cell == "B2"]
    assert sum(gatherers) == sum(map(len, seats_that("gather B2")))

    firsts = Counter(
        " ".join(next(m["move"] for m in game["moves"] if m["player"] == name).split()[:2])
        for game in games
        for name in game["players"]
    )
    openings = Counter()
    for each in stats.openings:
        openings[each.opening] += each.taken.count
    assert openings == firsts

    margins = [
        game["moves"][-1]["after"][game["players"].index("Red")][0]
        - game["moves"][-1]["after"][game["players"].index("Blue")][0]
        for game in games
    ]
    met = statistics(reference, Filters(player="red")).head_to_head[0]
    assert (met.name, met.opponent, met.margin.mean) == ("Red", "Blue", sum(margins) / 20)
    assert met.ahead.count == sum((margin > 0) + (margin == 0) / 2 for margin in margins)


@pytest.mark.parametrize(
    ("filters", "games"),
    [
        (Filters(variant="standard", table=2), 3),
        (Filters(pack="BASE"), 6),
        (Filters(pack=default_pack("advanced").hash[:8]), 14),
        (Filters(player="Red", against="yellow"), 6),
        (Filters(player="Yellow", table=2), 0),
    ],
)
def test_filters(reference, filters, games):
    stats = statistics(reference, filters)
    assert (stats.games, stats.skipped.filtered) == (games, 20 - games)
    assert f"{games} finished games" in html_report(stats)


def test_a_filter_that_names_nothing_is_refused(reference):
    with pytest.raises(NotFound, match="did you mean Yellow"):
        statistics(reference, Filters(player="Yelow"))
    for filters in (Filters(pack="' OR true --"), Filters(tournament="Cup"), Filters(player="")):
        with pytest.raises(NotFound):
            statistics(reference, filters)


def test_an_overpowered_building_comes_first(settings, tmp_path):
    path = tmp_path / "planted.toml"
    path.write_text('name = "planted"\nextends = "base"\n[buildings]\nfountain = { vp = 40 }\n')
    pack = load_pack(path)
    for seed in range(60):
        save(tmp_path, random_log(seed, players=2 + seed % 3, pack=pack))
    with open_tables(settings, tmp_path) as tables:
        top = statistics(tables, Filters()).buildings[0]
    assert (top.id, top.wins.verdict, top.points.mean >= 40) == ("fountain", 1, True)


def test_a_lucky_few_never_top_a_list():
    lucky, steady, strong = wins(1, 1, 0.25), wins(26, 100, 0.25), wins(20, 40, 0.25)
    at_small_tables = wins(55, 100, 0.5)
    order = sorted([lucky, steady, at_small_tables, strong], key=lambda each: each.standing)
    assert order == [strong, at_small_tables, steady, lucky]
    assert [marked(each, 4).verdict for each in order] == [1, 0, 0, 0]
    assert marked(strong, 100).verdict == 0


@pytest.mark.parametrize(("won", "n", "chance"), [(15, 20, 0.5), (3, 8, 0.05), (0, 25, 0.25)])
def test_a_p_value_is_near_the_exact_one_even_where_wins_are_rare(won, n, chance):
    tail = range(won, n + 1) if won > n * chance else range(won + 1)
    exact = 2 * sum(comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in tail)
    assert exact / 2 < wins(won, n, chance).p_value < exact * 2


def test_cards_have_their_own_packs_names(settings, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('name = "mine"\nextends = "artisans"\nstarting_coins = 9\n')
    pack = load_pack(path)
    with open_tables(settings, save(tmp_path, random_log(1, "standard", pack=pack))) as tables:
        stats = statistics(tables, Filters())
    assert stats.cards
    for card in stats.cards:
        assert card.name == card_names(pack, "standard")[card.id]
        assert f">{card.name}<" in html_report(stats)


@pytest.mark.parametrize(("n", "t"), [(2, 12.706), (8, 2.365), (11, 2.228), (1001, 1.962)])
def test_a_means_interval_is_students(n, t):
    assert mean(n, 0, n**0.5).high == pytest.approx(t, rel=0.005)


def test_only_finished_games_count_and_names_stay_text(settings, tmp_path):
    pack, chance = default_pack("base"), random.Random(1)
    setup = set_up(pack, [ODD, "Zoë"], "base")
    game = Log.create("a" * 12, setup, pack, "0" * 64, tournament=tournament_id("The Cup"))
    fork, aborted = game.fork(0, "b" * 12), random_log(1, moves=5)
    for log in (game, fork):
        while log.table.status == "playing":
            log.play(chance.choice(legal_moves(log.table.state)))
    aborted.write(procedure.aborting(aborted.table, "rain"))
    waiting = Log.create("c" * 12, setup, pack, "0" * 64, waits=True)
    for log in (game, fork, aborted, waiting, random_log(2, moves=5)):
        save(tmp_path, log)
    (tmp_path / "<script>.jsonl").write_text("{")
    with open_tables(settings, tmp_path) as tables:
        stats = statistics(tables, Filters())
        assert (stats.games, stats.skipped) == (1, Skipped(0, 1, 2, 1, 1))
        assert statistics(tables, Filters(forks=True)).games == 2
        own = statistics(tables, Filters(player=ODD, tournament="the cup", forks=True))
        assert (own.games, [each.name for each in own.players]) == (1, [ODD])

    tags, texts, page = set(), [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    page.handle_data = texts.append
    page.feed(html_report(stats) + html_report(own))
    assert ODD in texts
    assert "1 damaged log" in " ".join(texts)
    assert "svg" in tags
    assert not tags & {"img", "script", "link", "src"}
