from math import sqrt

import pytest

from benchmarks.calibration import played_out
from littletown.services.analysis.review import Options
from littletown.services.analysis.review.estimates import Gap, estimate
from littletown.services.analysis.review.losses import Loss
from littletown.services.analysis.review.playouts import Ending, endings
from littletown.services.analysis.review.reviewer import Reviewer
from littletown.services.analysis.review.turns import seen_turns
from scripts.calibrate_review import Costed, fit_trust
from tests.games import random_log
from tests.services.analysis.review.planting import short_pack


def ten_points(*, promise, turns_left):
    played, better = Ending(0.5, 0, 0, turns_left), Ending(0.5, 10, promise, turns_left)
    return estimate([played] * 4, [better] * 4)


def test_a_loss_counts_for_less_the_more_turns_are_left():
    early, late, last = (ten_points(promise=0, turns_left=left)[0] for left in (12, 2, 0))
    assert 5 < early < late < last == 10


def test_points_that_are_only_promised_widen_the_interval_though_all_playouts_agree():
    loss, low, high = ten_points(promise=0, turns_left=4)
    assert low == loss == high
    same, low, high = ten_points(promise=10, turns_left=4)
    assert low + 3 < loss == same < high - 3


def test_a_playout_says_what_is_promised_and_nothing_is_once_the_game_is_over():
    log = random_log(0, "base", 2, moves=4, pack=short_pack(1))
    turn = next(seen_turns(log))
    [early], [over] = (
        endings(turn, turn.played, log.pack, horizon=horizon, count=1, seed=0) for horizon in (0, 9)
    )
    mover, rival = log.at(len(turn.played)).state.players
    assert early.lead - early.promise == pytest.approx(mover.score - rival.score)
    assert early.turns_left == 4.5
    assert early.promise
    assert (over.promise, over.turns_left) == (0, 0)


def test_only_the_losses_of_turns_that_are_judged_before_the_end_are_reduced():
    log = random_log(0, "base", 2, pack=short_pack(2))
    reviewer = Reviewer(log, Options(playouts=4), released=True)
    looks = [reviewer.look(at) for at, turn in reviewer.turns.items() if turn.kind == "turn"]
    early, *_, late = (look for look in looks if look.loss.ahead)
    assert early.loss.points < early.loss.ahead
    assert late.loss.points == late.loss.ahead
    rows = {t.at: t.loss for player in reviewer.report(looks, []).players for t in player.turns}
    assert rows[early.at] == round(early.loss.points, 2)
    final = played_out(reviewer.turns[late.at], late.loss.better, log.pack, 2)
    assert reviewer.measure((late.at, late.loss)).loss == final.points


def test_the_fit_finds_the_fades_and_the_doubt_that_made_its_turns():
    turns = [
        Costed(
            Loss(8 * (1 + 0.3 * sqrt(left)), left, (), bot_choice=False),
            Gap(8 * (1 + 0.1 * sqrt(left)), luck=0, promise=10, turns_left=left),
            Gap(8 + error, luck=3, promise=0, turns_left=0),
        )
        for left in (1, 4, 9)
        for error in (-5, 5)
    ]
    assert fit_trust(turns) == {"first_fade": 0.3, "fade": 0.1, "doubt": 0.4}
