from itertools import product

from littletown.projections.profile import Career, careers_after
from littletown.projections.ratings import UNRATED, ratings_after
from littletown.projections.summary import Standing


def test_among_equals_a_better_place_gives_a_higher_rating_and_a_tie_the_same():
    for scores in product(range(4), repeat=4):
        places = [1 + sum(other > score for other in scores) for score in scores]
        rated = [each.rounded().rating for each in ratings_after([UNRATED] * 4, places)]
        assert [1 + sum(other > rating for other in rated) for rating in rated] == places


def test_a_shared_win_is_a_tie_and_a_seat_without_a_player_is_not_rated():
    seats = [Standing("A", 30, 1, "a"), Standing("B", 30, 1), Standing("C", 20, 3, "c")]
    a, c = careers_after(seats, lambda _: Career()).values()
    assert (a.tally.wins, a.tally.ties, c.tally.losses) == (0, 1, 1)
    assert [a.rating, c.rating] == ratings_after([UNRATED] * 2, [1, 2])
