from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.records import Result
from littletown.projections.intervals import wilson
from littletown.services.bots import built_in
from littletown.services.bots.built_ins import RandomBot
from littletown.services.bots.match import MatchResult, Plan, names_for, play_match
from littletown.services.bots.playout import play_out
from littletown.services.bots.policy import greedy_move, promising_moves
from littletown.services.bots.search import try_moves
from littletown.services.bots.simulation import simulate, summarise
from littletown.services.files.games import read_game
from tests.games import REFERENCE, random_log


def plan_for(*bots, variant="base", **more):
    pack = default_pack(variant)
    return Plan(bots, set_up(pack, names_for(bots), variant, fixed_order=True), pack, 5, **more)


@pytest.mark.parametrize("path", REFERENCE[1::2], ids=lambda path: path.stem)
def test_the_policy_offers_only_legal_moves_and_reads_no_secret(path):
    log = read_game(path)
    for _, table in log.steps():
        if table.status == "playing":
            state, legal = table.state, set(legal_moves(table.state))
            move = greedy_move(state, Random(1))
            assert move in legal
            assert {move for _, move in promising_moves(state, Random(1), 6)} <= legal
            assert greedy_move(sample_state(view(table), log.pack, Random(2)), Random(1)) == move


@pytest.mark.parametrize(
    ("bot", "rival", "games", "least"), [("greedy", "random", 20, 19), ("search", "greedy", 2, 2)]
)
def test_each_bot_beats_the_one_before(bot, rival, games, least):
    plan = plan_for(bot, rival, mirror=True)
    assert summarise(plan, simulate(plan, games, 1)).bots[0].wins >= least


@pytest.mark.parametrize("variant", ["standard", "advanced"])
def test_four_bots_finish_a_game_of_artisans_without_a_fault(variant):
    outcome = play_match(plan_for("search:150", "greedy", "random", "greedy", variant=variant), 0)
    assert not outcome.faults
    assert [result.name for result in outcome.results if result.place == 4] == ["random"]


@pytest.mark.parametrize("spec", ["random", "greedy", "search:300"])
def test_a_bot_needs_no_memory_to_repeat_itself(spec):
    log = random_log(2, "standard", moves=90)
    used = built_in(spec, log.pack, 9)
    for at in (20, 60, 89):
        table = log.at(at)
        asked = view(table, table.state.player.name), legal_moves(table.state)
        assert used.choose(*asked) == built_in(spec, log.pack, 9).choose(*asked)


def test_random_favours_no_move():
    drawn = Counter(RandomBot(1).draw(position, range(6)) for position in range(6000))
    assert len(drawn) == 6
    assert all(900 < count < 1100 for count in drawn.values())


def test_playing_out_leaves_the_state_alone():
    state = random_log(moves=30).table.state
    before = state.copy()
    assert [end.phase for end in try_moves(state, legal_moves(state)[:1], 0)] == ["over"]
    assert state == before


def test_a_playout_stops_at_its_last_move_or_when_its_policy_does():
    state = random_log(moves=30).table.state
    assert play_out(state, lambda now: legal_moves(now)[0], 35).moves == 35
    assert play_out(state, lambda now: legal_moves(now)[0] if now.moves < 40 else None).moves == 40


def test_different_games_get_different_ids_and_a_log_changes_no_result():
    plan = plan_for("greedy", "random", logs=True)
    plans = [
        plan,
        replace(plan, seed=6),
        replace(plan, bots=("random", "random")),
        plan_for("greedy", "random", variant="advanced", logs=True),
    ]
    assert len({play_match(each, number).game for each in plans for number in (0, 1)}) == 8
    logged = replace(play_match(plan, 0), game=None, export=None)
    assert logged == play_match(replace(plan, logs=False), 0)


def test_a_shared_win_counts_in_parts():
    def game(*results):
        return MatchResult(100, tuple(Result(*result) for result in results), ())

    summary = summarise(
        plan_for("greedy", "random"),
        [game(("greedy", 9, 1), ("random", 9, 1)), game(("random", 1, 2), ("greedy", 5, 1))],
    )
    assert [(bot.wins, bot.mean_score) for bot in summary.bots] == [(1.5, 7), (0.5, 5)]
    assert [seat.win_rate for seat in summary.seats] == [0.25, 0.75]


def test_wilsons_interval():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == (0, pytest.approx(0.1611, abs=1e-4))
    assert wilson(20, 20)[1] == 1
    assert wilson(0, 0) == (0, 1)


def test_bots_get_names_that_differ():
    specs = ["random", "random", "search:50", "a/b.py:Mine", "exec:node --x bots/mine.mjs"]
    assert names_for(specs) == ["random-1", "random-2", "search-50", "Mine-1", "mine-2"]
    assert names_for(["greedy"], ["Greedy", "greedy-1"]) == ["greedy-2"]
