"""The slowest round to pair, for 1,024 entrants in every format and at every size of table.

Results are random, from a fixed seed. A round robin has hundreds of rounds, so it is cut to as
many as the longest Swiss. Its late rounds, when nearly all have met, are reached by seating the
rounds between at random. `--whole` pairs every round, and takes about half an hour.

Also what the page's data costs for 1,024 entrants against 100, after the same number of rounds,
what a change costs when every entrant has the page open, and what a repeated download of an
archive costs, with several events taken in turn.
"""

import asyncio
import sys
import tempfile
import time
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median

import msgspec

from benchmarks.figures import Figure, rates, report
from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import REGULATIONS, Tournament
from littletown.aggregate.tournament.v1.seating import table_sizes
from littletown.events import limits
from littletown.events import tournament as stored
from littletown.projections.tournament_view import tournament_view
from littletown.services.client.tournament_wire import NewEntrant, NewTournament
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.server.caller import OPERATOR, Caller
from littletown.services.server.tournaments import TournamentService
from littletown.services.store.directory import Directory
from littletown.services.tournaments.run import Run

VIEWED_ROUNDS = 6


def seconds_by_round(entrants: int, terms: stored.Terms, timed: Container[int]) -> list[float]:
    """The rounds that are not `timed` are seated at random."""
    tournament = opened(entrants, terms)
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
        report_at_random(tournament, random)
    return seconds


def opened(entrants: int, terms: stored.Terms) -> Tournament:
    field = tuple(stored.Entrant(f"Entrant {n}") for n in range(entrants))
    return Tournament(
        *first_record(stored.Opened(1, max(REGULATIONS), "Benchmark", terms, field), 0)
    )


def report_at_random(tournament: Tournament, random: Random) -> None:
    for table in tournament.open_tables:
        scores = {name: random.randrange(15, 45) for name in table.players}
        reported = stored.Reported(table.round, table.number, results_from(tournament, scores))
        tournament.evolve(*next_record(tournament, reported, 0))


def view_cost(system: stored.System, few: int, many: int) -> Figure:
    """Each is made and encoded from nothing, with no cache."""

    def viewing(entrants: int) -> Callable[[], int]:
        terms = stored.Terms(system, 2, "base", "0" * 64, "1", rounds=VIEWED_ROUNDS, cardboard=True)
        tournament, random = opened(entrants, terms), Random(1)
        while status(tournament) != "finished":
            tournament.evolve(*next_record(tournament, pair_round(tournament), 0))
            report_at_random(tournament, random)
        views = range(many // entrants)
        return lambda: len([msgspec.json.encode(tournament_view(tournament)) for _ in views])

    rate = rates({"few": viewing(few), "many": viewing(many)}, rounds=9)
    return Figure(
        f"The page's data for {many:,} entrants against {few}, {system}",
        rate["few"] / rate["many"],
        f"{1000 / rate['many']:.0f} ms and {1000 / rate['few']:.1f} ms",
        at_most=12,
    )


async def download_cost(folder: Path, entrants: int) -> Figure:
    """In the service, without HTTP. The first download reads its games from NATS."""
    async with open_referee(Settings(folder)) as referee:
        service, ids = TournamentService(referee, Directory(referee.journal)), []
        bots: list[str | NewEntrant] = [NewEntrant(f"Bot {n}", "random") for n in range(entrants)]
        for name in "ABC":
            ids.append(
                (await service.open(OPERATOR, NewTournament(name, bots, "swiss"))).tournament
            )
            await Run(service.director, ids[-1]).to_the_end()
    async with open_referee(Settings(folder)) as referee:
        service, seconds = TournamentService(referee, Directory(referee.journal)), []
        for _ in range(2):
            start = time.perf_counter()
            for id in ids:
                await service.archive(OPERATOR, id)
            seconds.append((time.perf_counter() - start) / len(ids))
    return Figure(
        f"A repeated download of an archive against the first, {entrants} entrants",
        seconds[1] / seconds[0],
        f"{1000 * seconds[1]:.1f} ms and {1000 * seconds[0]:.0f} ms",
        at_most=0.1,
    )


async def watched_cost(folder: Path, entrants: int) -> Figure:
    """In the service, without HTTP: a ruling in a round under way, and each page's two requests."""
    async with open_referee(Settings(folder)) as referee:
        service = TournamentService(referee, Directory(referee.journal))
        names: list[str | NewEntrant] = [f"Entrant {n}" for n in range(entrants)]
        id = (await service.open(OPERATOR, NewTournament("Watched", names, "swiss"))).tournament
        await service.pair(OPERATOR, id, "http://localhost")
        players = (await service.director.logs.load(id)).players.values()
        callers = [Caller(player=each.player) for each in players]
        samples: dict[int, list[float]] = {1: [], entrants: []}
        for event, pages in enumerate([*samples] * 3):
            await service.director.rename(id, f"Entrant {event}", f"Renamed {event}")
            start = time.process_time()
            for caller in callers[:pages]:
                (await service.encoded_view(id, None, str(event))).gzip()
                msgspec.json.encode(await service.entrant(caller, id, str(event)))
            samples[pages].append(time.process_time() - start)
    one, every = map(median, samples.values())
    return Figure(
        f"The CPU for a change that {entrants} entrants' pages load, over one page",
        every / one,
        f"{1000 * every:.0f} ms and {1000 * one:.0f} ms",
    )


def seat_at_random(tournament: Tournament, random: Random) -> None:
    names = iter(random.sample(list(tournament.players), len(tournament.players)))
    sizes = table_sizes(len(tournament.players), tournament.terms.table)
    tables = tuple(stored.Seating(tuple(islice(names, size))) for size in sizes)
    paired = stored.Paired(len(tournament.rounds) + 1, tables)
    tournament.evolve(*next_record(tournament, paired, 0))


def measure(quick: bool) -> Iterator[Figure]:
    entrants, most = (40, 3) if quick else (limits.ENTRANTS, limits.SWISS_ROUNDS)
    with tempfile.TemporaryDirectory() as folder:
        yield asyncio.run(download_cost(Path(folder), 2 if quick else 8))
        yield asyncio.run(watched_cost(Path(folder), 8 if quick else 400))
    for system in stored.SYSTEMS:
        yield view_cost(system, entrants // 4 if quick else 100, entrants)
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
