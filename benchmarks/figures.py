"""A measured figure, and how figures are timed and printed."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    """`value` is usually a ratio, and `detail` has the two sides that it was made from."""

    name: str
    value: float
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "×"

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def row(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = ", ".join(f"{sign} {n:g}{self.unit}" for sign, n in bounds if n is not None)
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        missed = "" if self.met else " **missed**"
        return f"| {self.name} | {value}{self.unit}{missed} | {target} | {self.detail} |"


HEADER = "| Figure | Measured | Target | From |\n|---|---|---|---|"


def rates(work: Mapping[str, Callable[[], int]], rounds: int = 5) -> dict[str, float]:
    """Each job's median count a CPU second. They take turns, so that noise falls on all alike."""
    samples: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds):
        for name, job in work.items():
            start = time.process_time()
            count = job()
            samples[name].append(count / (time.process_time() - start))
    return {name: median(values) for name, values in samples.items()}


def report(measure: Callable[[bool], Iterable[Figure]]) -> None:
    """Prints one benchmark's figures. `--quick` only shows that it runs."""
    print(HEADER)
    for figure in measure("--quick" in sys.argv):
        print(figure.row(), flush=True)
