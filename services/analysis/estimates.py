"""Rates and means, each with its sample size and 95% interval."""

from math import sqrt

from msgspec import Struct

from littletown.projections.intervals import student, wilson

FEW = 5
"""With a smaller sample than this, an entry is listed after all the others."""
CAUTION = 20
"""An entry is ranked as if it also had this many games that went just as expected."""


class Rate(Struct, frozen=True):
    count: float
    n: int
    rate: float
    low: float
    high: float


class Wins(Rate, frozen=True):
    """`expected` is the rate of an average seat at tables of the same sizes."""

    expected: float

    @property
    def edge(self) -> float:
        """How far above the expected rate, drawn towards none while the sample is small."""
        return (self.count - self.expected * self.n) / (self.n + CAUTION)

    @property
    def standing(self) -> tuple[bool, float]:
        """Sorts the best first."""
        return self.n < FEW, -round(self.edge, 9)

    @property
    def verdict(self) -> int:
        """1 or -1 when the whole interval is above or below the expected rate."""
        return 0 if self.n < FEW else (self.low > self.expected) - (self.high < self.expected)


class Mean(Struct, frozen=True):
    """One value has no interval."""

    n: int
    mean: float
    low: float | None
    high: float | None


def rate(count: float, n: int) -> Rate:
    return Rate(_tidy(count), n, _tidy(count / n if n else 0), *map(_tidy, wilson(count, n)))


def wins(count: float, n: int, expected: float) -> Wins:
    found = rate(count, n)
    return Wins(found.count, n, found.rate, found.low, found.high, _tidy(expected))


def mean(n: int, average: float, deviation: float | None) -> Mean:
    if n < 2 or deviation is None:
        return Mean(n, _tidy(average), None, None)
    reach = student(n - 1) * deviation / sqrt(n)
    return Mean(n, _tidy(average), _tidy(average - reach), _tidy(average + reach))


def _tidy(value: float) -> float:
    """Rounds, because a sum's last digits depend on the order of its rows."""
    return round(float(value), 6)
