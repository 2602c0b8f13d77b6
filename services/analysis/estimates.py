"""Rates and means, each with its sample size and 95% interval."""

from math import copysign, erfc, log, sqrt

from msgspec import Struct
from msgspec.structs import replace

from littletown.projections.intervals import student, wilson

FEW = 5
"""With a smaller sample than this, an entry is listed after all the others."""
CAUTION = 20
"""An entry is ranked as if it also had this many games that went just as expected."""
FALSE_ALARMS = 0.05
"""The share of reports that may have a mark by chance alone."""


class Rate(Struct, frozen=True):
    count: float
    n: int
    rate: float
    low: float
    high: float


class Wins(Rate, frozen=True):
    """`p_value` is how often chance alone would put the rate this far from the `expected` one.

    It is None where there is nothing to compare. `verdict` is 1 or -1 for a rate that is marked.
    """

    expected: float
    p_value: float | None = None
    verdict: int = 0

    @property
    def edge(self) -> float:
        """How far above the expected rate, drawn towards none while the sample is small."""
        return (self.count - self.expected * self.n) / (self.n + CAUTION)

    @property
    def standing(self) -> tuple[bool, int, float]:
        """Sorts the best first."""
        return self.n < FEW, -self.verdict, -round(self.edge, 9)


class Mean(Struct, frozen=True):
    """One value has no interval."""

    n: int
    mean: float
    low: float | None
    high: float | None


def rate(count: float, n: int) -> Rate:
    return Rate(_tidy(count), n, _tidy(count / n if n else 0), *map(_tidy, wilson(count, n)))


def wins(count: float, n: int, expected: float, variance: float | None = None) -> Wins:
    """`variance` is that of `count` under chance, if the `n` results are not independent draws."""
    found, p_value = rate(count, n), _p_value(count, n, expected, variance)
    return Wins(found.count, n, found.rate, found.low, found.high, _tidy(expected), p_value)


def _p_value(count: float, n: int, expected: float, variance: float | None) -> float | None:
    """The two-sided G-test, with a continuity correction, scaled to the `variance`.

    A normal curve would make far too much of a few wins where wins are rare.
    """
    binomial = n * expected * (1 - expected)
    variance = binomial if variance is None else variance
    if n < FEW or min(binomial, variance) < 1e-9:
        return None
    excess = count - n * expected
    won = expected + copysign(max(0, abs(excess) - 0.5), excess) / n
    g = 2 * n * (won * log(won / expected) + (1 - won) * log((1 - won) / (1 - expected)))
    return float(f"{erfc(sqrt(max(0, g) * binomial / variance / 2)):.3g}")


def marked(wins: Wins, comparisons: int) -> Wins:
    """With its verdict, as one of so many `comparisons` (Bonferroni's correction)."""
    if wins.p_value is None or wins.p_value * comparisons > FALSE_ALARMS:
        return wins
    return replace(wins, verdict=1 if wins.rate > wins.expected else -1)


def mean(n: int, average: float, deviation: float | None) -> Mean:
    if n < 2 or deviation is None:
        return Mean(n, _tidy(average), None, None)
    reach = student(n - 1) * deviation / sqrt(n)
    return Mean(n, _tidy(average), _tidy(average - reach), _tidy(average + reach))


def mean_of(value: str) -> str:
    """The SQL aggregate that `mean_from` reads."""
    return f"[count({value}), avg({value}), stddev_samp({value})]"


def mean_from(found: list[float]) -> Mean:
    return mean(int(found[0]), found[1], found[2])


def _tidy(value: float) -> float:
    """Rounds, because a sum's last digits depend on the order of its rows."""
    return round(float(value), 6)
