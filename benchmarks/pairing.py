"""The slowest round to pair, for 1,024 entrants in every format and at every size of table.

Results are random, from a fixed seed. A round robin has hundreds of rounds, so it is cut to as
many as the longest Swiss. Its late rounds, when nearly all have met, are reached by seating the
rounds between at random. `--whole` pairs every round, and takes about half an hour.
"""

import sys
import time
from collections.abc import Container, Iterator
from functools import partial
from itertools import islice
from random import Random

from benchmarks.figures import Figure, report
from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import REGULATIONS, Tournament
from littletown.aggregate.tournament.v1.seating import table_sizes
from littletown.events import limits
from littletown.events import tournament as stored


def seconds_by_round(entrants: int, terms: stored.Terms, timed: Container[int]) -> list[float]:
    """The rounds that are not `timed` are seated at random."""
    field = tuple(stored.Entrant(f"Entrant {n}") for n in range(entrants))
    opened = stored.Opened(1, max(REGULATIONS), "Benchmark", terms, field)
    tournament = Tournament(*first_record(opened, 0))
    random = Random(1)
    seconds = []
    while status(tournament) != "finished":
        while len(tournament.rounds) + 1 not in timed:
            seat_at_random(tournament, random)
        for table in tournament.open_tables:
            table.source = "forfeit"
        if status(tournament) == "finished":
            break
        start = time.process_time()
        paired = pair_round(tournament)
        seconds.append(time.process_time() - start)
        tournament.evolve(*next_record(tournament, paired, 0))
        for table in tournament.open_tables:
            scores = {name: random.randrange(15, 45) for name in table.players}
            reported = stored.Reported(table.round, table.number, results_from(tournament, scores))
            tournament.evolve(*next_record(tournament, reported, 0))
    return seconds


def seat_at_random(tournament: Tournament, random: Random) -> None:
    names = iter(random.sample(list(tournament.players), len(tournament.players)))
    sizes = table_sizes(len(tournament.players), tournament.terms.table)
    tables = tuple(stored.Seating(tuple(islice(names, size))) for size in sizes)
    paired = stored.Paired(len(tournament.rounds) + 1, tables)
    tournament.evolve(*next_record(tournament, paired, 0))


def measure(quick: bool) -> Iterator[Figure]:
    entrants, most = (40, 3) if quick else (limits.ENTRANTS, limits.SWISS_ROUNDS)
    for system in stored.SYSTEMS:
        timed, rounds = [*range(1, most + 1)], most
        if system == "round-robin":
            rounds = entrants
            late = [entrants * eighths // 8 for eighths in (1, 2, 3, 4, 6, 8)]
            timed = [*range(1, rounds + 1)] if "--whole" in sys.argv else timed + late
        terms = partial(stored.Terms, system, variant="base", pack="0" * 64, board="1")
        seconds = {
            table: seconds_by_round(entrants, terms(table, rounds=rounds), timed)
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
