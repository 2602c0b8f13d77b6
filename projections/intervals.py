"""How far a measured rate or mean can be trusted."""

from math import sqrt

Z_95 = 1.959963984540054
_STUDENT = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447}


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


def student(freedom: int) -> float:
    """The 97.5% point of Student's t. Past the table, its series is good to 0.5%."""
    z = Z_95
    series = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return _STUDENT.get(freedom, series)
