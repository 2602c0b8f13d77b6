"""How far a measured rate can be trusted."""

from math import sqrt

Z_95 = 1.959963984540054


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval for a rate. A shared win may count as part of a success."""
    if trials <= 0:
        return 0.0, 1.0
    rate, pull = successes / trials, Z_95**2 / trials
    middle = (rate + pull / 2) / (1 + pull)
    reach = Z_95 * sqrt((rate * (1 - rate) + pull / 4) / trials) / (1 + pull)
    return (
        0.0 if successes <= 0 else middle - reach,
        1.0 if successes >= trials else middle + reach,
    )
