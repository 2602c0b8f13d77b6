"""The slowest round to pair, for 1,024 entrants in every format and at every size of table.

    python -m benchmarks.pairing [--entrants N] [--whole]

A round robin has hundreds of rounds, so it is cut to as many as the longest Swiss, unless
`--whole` is given. Results are random, with a fixed seed.
"""

import argparse
import sys
import time
from random import Random

from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events import tournament as stored

TARGET_SECONDS = 5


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=limits.ENTRANTS)
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    print(f"{options.entrants} entrants, CPU seconds; the target is under {TARGET_SECONDS}")
    print(f"{'format':12} table rounds   mean slowest")
    slowest = 0.0
    for system in stored.SYSTEMS:
        for table in (2, 3, 4):
            rounds = None if options.whole and system != "swiss" else limits.SWISS_ROUNDS
            terms = stored.Terms(system, table, "base", "0" * 64, "1", rounds=rounds)
            seconds = seconds_by_round(options.entrants, terms)
            mean, slowest = sum(seconds) / len(seconds), max(slowest, *seconds)
            print(
                f"{system:12} {table:5} {len(seconds):6} {mean:6.2f} {max(seconds):7.2f}",
                flush=True,
            )
    sys.exit(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
