"""What Prometheus reads. No label holds a game, a name or anything else that a caller chose."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from littletown.services.server.siblings import Family

_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class Metrics(Collector):
    """Counts in plain numbers: the library's own counters take locks that one loop doesn't need."""

    def __init__(self, gauges: Mapping[str, tuple[str, Callable[[], float]]]) -> None:
        self.moves = 0
        self.games = 0
        self.gauges = dict(gauges)
        self._requests: Counter[tuple[str, str, int]] = Counter()
        self._buckets = {front: [0] * (len(_BOUNDS) + 1) for front in ("http", "nats")}
        self._seconds = dict.fromkeys(self._buckets, 0.0)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def answered(self, front: str, route: str, status: int, seconds: float) -> None:
        self._requests[front, route, status] += 1
        self._buckets[front][bisect_left(_BOUNDS, seconds)] += 1
        self._seconds[front] += seconds

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def families(self) -> list[Family]:
        return [
            Family(each.name, each.documentation, each.type, [one[:3] for one in each.samples])
            for each in self._registry.collect()
        ]

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily("littletown_moves", "Moves answered as accepted.", self.moves)
        yield CounterMetricFamily("littletown_games", "Games and forks created.", self.games)
        requests = CounterMetricFamily(
            "littletown_requests", "Requests answered.", labels=["front", "route", "status"]
        )
        for (front, route, status), count in self._requests.items():
            requests.add_metric([front, route, str(status)], count)
        yield requests
        seconds = HistogramMetricFamily(
            "littletown_request_seconds", "Time until an answer began.", labels=["front"]
        )
        for front, counts in self._buckets.items():
            buckets = zip([*map(str, _BOUNDS), "+Inf"], accumulate(counts), strict=True)
            seconds.add_metric([front], list(buckets), self._seconds[front])
        yield seconds
        for name, (meaning, read) in self.gauges.items():
            yield GaugeMetricFamily(f"littletown_{name}", meaning, float(read()))


class _OfWorkers(Collector):
    def __init__(self, workers: list[list[Family]]) -> None:
        self._workers = workers

    def collect(self) -> Iterator[Metric]:
        merged: dict[str, Metric] = {}
        for number, families in enumerate(self._workers):
            for each in families:
                metric = merged.setdefault(each.name, Metric(each.name, each.meaning, each.type))
                for name, labels, value in each.samples:
                    metric.add_sample(name, {**labels, "worker": str(number)}, value)
        return iter(merged.values())


def text_of_workers(workers: list[list[Family]]) -> bytes:
    """Labelled and not summed, so that a replaced worker shows as a reset of its own counters."""
    return generate_latest(_OfWorkers(workers))
