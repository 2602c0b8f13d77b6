"""The slowest round to pair, for 1,024 entrants in every format and at every size of table.

Results are random, from a fixed seed. A round robin has hundreds of rounds, so it is cut to as
many as the longest Swiss unless `--whole` is given, which takes about half an hour.
"""

import sys
import time
from collections.abc import Iterator
from random import Random

from benchmarks.figures import Figure, report
from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events import tournament as stored


def seconds_by_round(entrants: int, terms: stored.Terms) -> list[float]:
    field = tuple(stored.Entrant(f"Entrant {n}") for n in range(entrants))
    opened = stored.Opened(stored.TOURNAMENT_FORMAT, stored.PAIRING, "Benchmark", terms, field)
    tournament = Tournament(*first_record(opened, 0))
    random = Random(1)
    seconds = []
    while status(tournament) != "finished":
        start = time.process_time()
        paired = pair_round(tournament)
        seconds.append(time.process_time() - start)
        tournament.evolve(*next_record(tournament, paired, 0))
        for table in tournament.open_tables:
            scores = {name: random.randrange(15, 45) for name in table.players}
            reported = stored.Reported(table.round, table.number, results_from(tournament, scores))
            tournament.evolve(*next_record(tournament, reported, 0))
    return seconds


def measure(quick: bool) -> Iterator[Figure]:
    entrants, most = (40, 3) if quick else (limits.ENTRANTS, limits.SWISS_ROUNDS)
    for system in stored.SYSTEMS:
        rounds = None if "--whole" in sys.argv and system != "swiss" else most
        seconds = {
            table: seconds_by_round(
                entrants, stored.Terms(system, table, "base", "0" * 64, "1", rounds=rounds)
            )
            for table in (2, 3, 4)
        }
        yield Figure(
            f"Pairing {entrants:,} entrants, slowest {system} round",
            max(map(max, seconds.values())),
            "; ".join(
                f"tables of {n}: {max(s):.2f} s in {len(s)} rounds" for n, s in seconds.items()
            ),
            at_most=5,
            unit=" s",
        )


if __name__ == "__main__":
    report(measure)
