"""What a turn really cost, from what the expert makes of it before the game is over.

`scripts/calibrate-review` fits `trust.json` to playouts that go on to the game's end.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from math import hypot, sqrt
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec

from littletown.projections.intervals import student
from littletown.services.analysis.review.playouts import Ending

_NORMAL_95 = 1.96


class Trust(msgspec.Struct, frozen=True):
    """How fast a loss fades, at first look and after playouts, and how far the expert errs.

    Its standard error is `doubt` for each point of a loss that is only promised.
    """

    first_fade: float
    fade: float
    doubt: float


class Gap(NamedTuple):
    """How far one way to play a turn is ahead of another, where their playouts stop.

    `luck` is the standard error of `points`. `promise` is the usual size of the part that is not
    yet on the score track.
    """

    points: float
    luck: float
    promise: float
    turns_left: float


@cache
def trust() -> Trust:
    return msgspec.json.decode(files(__package__).joinpath("trust.json").read_bytes(), type=Trust)


def faded(points: float, turns_left: float, fade: float) -> float:
    """The part of a loss that lasts. The more turns are left, the more of it is made up again."""
    return points / (1 + fade * sqrt(turns_left))


def gap(played: Sequence[Ending], better: Sequence[Ending]) -> Gap:
    pairs = list(zip(played, better, strict=True))
    leads = [b.lead - a.lead for a, b in pairs]
    return Gap(
        points=fmean(leads),
        luck=stdev(leads) / sqrt(len(leads)),
        promise=sqrt(fmean((b.promise - a.promise) ** 2 for a, b in pairs)),
        turns_left=fmean(ending.turns_left for ending in (*played, *better)),
    )


def estimate(played: Sequence[Ending], better: Sequence[Ending]) -> tuple[float, float, float]:
    """The loss, and the ends of a 95% interval for the playouts' luck and the expert's error."""
    seen = gap(played, better)
    loss, luck = (faded(each, seen.turns_left, trust().fade) for each in (seen.points, seen.luck))
    reach = hypot(student(len(played) - 1) * luck, _NORMAL_95 * trust().doubt * seen.promise)
    return loss, loss - reach, loss + reach
