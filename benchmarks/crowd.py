"""What spectators cost a referee, and what they cost its players."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from statistics import median, quantiles

from benchmarks.crowd_load import Page, Served, Visitor, move, served, sit
from benchmarks.figures import Figure, report
from benchmarks.service_load import Script, script
from littletown.services.runtime.tasks import stop_all
from littletown.services.runtime.workers import open_workers

_BETWEEN_MOVES_SECONDS = 0.005

Timer = Callable[[tuple[Served, Script]], Future[list[float]]]


async def _cpu_a_move(server: Served, game: Script, count: int) -> float:
    """Over a whole game and its ending. No move is made until every page shows the last one."""
    with closing(Visitor(server.port)) as players:
        sitting = await sit(server, players, game)
        pages = [Page(server.port, sitting.game, Counter()) for _ in range(count)]
        shown = asyncio.Queue[int]()
        async with asyncio.timeout(300), asyncio.TaskGroup() as watching:
            for page in pages:
                watching.create_task(page.watch(shown.put_nowait))
            for page in pages:
                await page.following.wait()
            before = server.cpu_seconds()
            for at in range(len(game.moves)):
                await move(players, sitting, at)
                for _ in pages:
                    await shown.get()
    # Besides its moves, a game has a creation, a deal and a seal.
    assert all(page.seqs == list(range(len(game.moves) + 3)) for page in pages)
    return (server.cpu_seconds() - before) / len(game.moves)


async def _watched(server: Served, game: Script, count: int, rounds: int) -> Figure:
    await _cpu_a_move(server, game, 1)
    pairs = [[await _cpu_a_move(server, game, n) for n in (1, count)] for _ in range(rounds)]
    one, many = map(median, zip(*pairs, strict=True))
    return Figure(
        f"The referee's CPU for a move that {count} pages watch ÷ one page",
        many / one,
        f"{many * 1000:.1f} and {one * 1000:.1f} ms",
        at_most=30,
    )


def _timed_game(task: tuple[Served, Script]) -> list[float]:
    """In a process of its own, so that a move never waits for the scrubbers' event loop."""
    server, game = task

    async def play() -> list[float]:
        with closing(Visitor(server.port)) as players:
            sitting, seconds = await sit(server, players, game), []
            for at in range(len(game.moves)):
                await asyncio.sleep(_BETWEEN_MOVES_SECONDS)
                seconds.append(await move(players, sitting, at))
            return seconds

    return asyncio.run(play())


async def _scrubbed(
    title: str, server: Served, timer: Timer, game: Script, ids: list[str], rounds: int
) -> Figure:
    """A scrubber for each of `ids` asks for one position after another, with no pause at all."""
    answers, took = Counter[int](), 0.0
    quiet: list[float] = []
    crowded: list[float] = []

    async def scrub(id: str) -> None:
        page = Page(server.port, id, answers)
        with closing(page.visitor):
            while True:
                await page.scrub_to(random.randrange(len(game.moves)), patient=False)

    for _ in range(rounds):
        quiet += await asyncio.wrap_future(timer((server, game)))
        began = time.perf_counter()
        async with asyncio.TaskGroup() as group:
            scrubbers = [group.create_task(scrub(id)) for id in ids]
            crowded += await asyncio.wrap_future(timer((server, game)))
            await stop_all(scrubbers)
        took += time.perf_counter() - began
        # The requests that were left waiting must not slow the next quiet game.
        with closing((last := Page(server.port, ids[0], Counter())).visitor):
            await last.scrub_to(0)
        await asyncio.sleep(1)
    return Figure(
        f"The median move while {len(ids)} spectators {title} ÷ on a quiet server",
        median(crowded) / median(quiet),
        f"{median(crowded) * 1000:.1f} and {median(quiet) * 1000:.1f} ms; "
        f"p99 {quantiles(crowded, n=100)[98] * 1000:.0f} ms; in {took:.1f} s "
        f"{answers[200]:,} scenes were served and {answers.total() - answers[200]:,} refused",
        at_most=20,
    )


async def _finished(server: Served, game: Script) -> str:
    with closing(Visitor(server.port)) as players:
        sitting = await sit(server, players, game)
        for at in range(len(game.moves)):
            await move(players, sitting, at)
    return sitting.game


async def _forks(server: Served, id: str, at: int, count: int) -> list[str]:
    with closing(Visitor(server.port)) as operator:
        path = f"/v1/games/{id}/forks"
        return [
            (await operator.post(path, server.operator, {"at": at}))["game"] for _ in range(count)
        ]


def measure(quick: bool) -> Iterator[Figure]:
    game, (pages, scrubbers, rounds) = script(0), (10, 5, 1) if quick else (300, 100, 3)
    with served() as server, open_workers(1, _timed_game, spawn=True) as timer:
        yield asyncio.run(_watched(server, game, pages, rounds))
        final = asyncio.run(_finished(server, game))
        forks = asyncio.run(_forks(server, final, len(game.moves) - 1, scrubbers))
        for title, ids in (
            ("scrub through another game", [final] * scrubbers),
            ("each scrub through a different game", forks),
        ):
            yield asyncio.run(_scrubbed(title, server, timer, game, ids, rounds))


if __name__ == "__main__":
    report(measure)
