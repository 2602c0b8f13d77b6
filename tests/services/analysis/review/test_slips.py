from msgspec.structs import replace

from littletown.services.analysis.review import Options, review
from littletown.services.analysis.review.losses import first_look
from littletown.services.analysis.review.reviewer import Reviewer
from littletown.services.analysis.review.slips import Slip, confirmed_points
from littletown.services.analysis.review.turns import seen_turns
from tests.games import random_log
from tests.services.analysis.review.planting import played_on, short_pack, waste_turn

SHORT = short_pack(1)


def wasted_among_greedy_turns():
    log = played_on(random_log(0, moves=0, pack=SHORT), 0)
    at = [turn.at for turn in seen_turns(log) if turn.kind == "turn"][-2]
    log = log.prefix(log.length_at(at))
    waste_turn(log)
    return played_on(log, 0), at


def test_a_wasted_turn_is_the_only_slip_among_greedy_turns():
    log, at = wasted_among_greedy_turns()
    found = review(log, Options(playouts=4, top=10), released=True).costliest
    assert len(found) > 1
    assert [turn.at for turn in found if turn.slip] == [found[0].at] == [at]


def test_a_slip_is_the_least_that_its_judges_give():
    log, at = wasted_among_greedy_turns()
    turn = next(turn for turn in seen_turns(log) if turn.at == at)
    slip = first_look(turn, SHORT).slip

    def confirmed(points, plain):
        return confirmed_points(turn, Slip(points, plain), SHORT, count=4, seed=0)

    assert 1.5 < confirmed(100, slip.plain) < 100
    assert confirmed(1.5, slip.plain) == 1.5
    assert confirmed(0.5, slip.plain) == confirmed(100, turn.played) == 0


def test_a_slip_goes_before_a_missed_plan_unless_that_is_far_costlier():
    log, _ = wasted_among_greedy_turns()
    reviewer = Reviewer(log, Options(playouts=2, top=5), released=True)
    looks = [reviewer.look(at) for at in reviewer.turns]
    turn = reviewer.measure(reviewer.suspects(looks)[0])
    worst_first = [
        replace(turn, loss=loss, slip=slip, clear=clear)
        for loss, slip, clear in ((30, 0, True), (4, 4, False), (12, 0, True), (40, 0, False))
    ]
    assert reviewer.report(looks, reversed(worst_first)).costliest == worst_first
