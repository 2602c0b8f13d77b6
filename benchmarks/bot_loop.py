"""A remote bot's loop through the Python client, from hearing of its turn to its receipt."""

import asyncio
import random
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from benchmarks.service import OPERATOR, served
from littletown.services import AsyncClient

ONCE_A_GAME = {"pushes": 4, "requests": 2}
"""Each of the two bots opens its feed, and is told `seated` and `ended`."""

Loop = Callable[[AsyncClient, str, random.Random], Awaitable[None]]


async def asking(client: AsyncClient, game: str, chance: random.Random) -> None:
    """The game's feed says that something has happened, and the bot asks for the rest."""
    seen = -1
    async for event in client.follow(game):
        if event.seq > seen:
            view = await client.view(game)
            seen = view.seq
            if view.status == "playing" and view.to_move == view.viewer:
                await client.move(game, chance.choice(await client.moves(game)), view.move)


async def told_of_seat(client: AsyncClient, game: str, chance: random.Random) -> None:
    await _told(client, game, chance, only=game)


async def told_of_all(client: AsyncClient, game: str, chance: random.Random) -> None:
    await _told(client, game, chance, only=None)


async def _told(client: AsyncClient, game: str, chance: random.Random, only: str | None) -> None:
    async for event in client.follow_me(only):
        if event.kind == "ended":
            return
        if event.view and event.moves:
            await client.move(game, chance.choice(event.moves), event.view.move)


@dataclass(frozen=True)
class Way:
    name: str
    loop: Loop
    as_player: bool
    """With a player's token, and so with signed moves."""


ASKING = Way("a seat that asks", asking, as_player=False)
ASKING_SIGNED = Way("a player who asks", asking, as_player=True)
SEAT = Way("a seat's token", told_of_seat, as_player=False)
PLAYER = Way("a player's token, signed", told_of_all, as_player=True)


@asynccontextmanager
async def _counting_proxy(port: int, counts: Counter[str]) -> AsyncIterator[str]:
    """Gives its address. It counts the lines that start a request, and those of an event."""
    starts = {b"GET /": "requests", b"POST /": "requests", b"data: ": "pushes"}
    relays: list[Awaitable[object]] = []

    async def pipe(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        tail = b""
        try:
            while data := await source.read(2**16):
                for start, kind in starts.items():
                    counts[kind] += (tail[1 - len(start) :] + data).count(start)
                tail = (tail + data)[-8:]
                sink.write(data)
        finally:
            sink.close()

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, server = await asyncio.open_connection("127.0.0.1", port)
        both = pipe(reader, server), pipe(answers, writer)
        relays.append(asyncio.gather(*both, return_exceptions=True))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        await asyncio.gather(*relays)


@dataclass(frozen=True)
class Bench:
    port: int
    operator: str
    key_file: Path

    async def play(self, way: Way, seed: int, through: str | None = None) -> tuple[int, float]:
        """A whole game's moves and seconds. A seed gives the same game, whichever the way."""
        url, names = f"http://127.0.0.1:{self.port}", ["Red", "Blue"]
        async with AsyncClient(url, self.operator) as operator:
            players = [await operator.create_player(name) for name in names if way.as_player]
            seats = [{"player": each.player} for each in players]
            seated = await operator.create(seats or names, seed=seed)
        tokens = [each.token for each in players or seated.seats]
        async with AsyncExitStack() as stack:
            clients = [AsyncClient(through or url, each, key_file=self.key_file) for each in tokens]
            for client in clients:
                await stack.enter_async_context(client)
            began = time.perf_counter()
            await asyncio.gather(
                *(way.loop(c, seated.game, random.Random(seed + n)) for n, c in enumerate(clients))
            )
            return sum(len(client.receipts) for client in clients), time.perf_counter() - began

    async def count(self, way: Way) -> Counter[str]:
        """The `moves` of a game between two bots, and the `pushes` and `requests` on the wire."""
        counts = Counter[str]()
        async with _counting_proxy(self.port, counts) as url:
            counts["moves"], _ = await self.play(way, 0, url)
        return counts


async def _figures(bench: Bench, games: int) -> AsyncIterator[Figure]:
    for way, other in ((SEAT, ASKING), (PLAYER, ASKING_SIGNED)):
        counts, others = await bench.count(way), await bench.count(other)
        moves = counts["moves"]
        for kind, once in ONCE_A_GAME.items():
            yield Figure(
                f"A remote bot's {kind} for each move, with {way.name}",
                (counts[kind] - once) / moves,
                f"{counts[kind]} for {moves} moves, of which {once} begin and end the feeds; "
                f"{others[kind]} by asking",
                at_most=1,
                unit="",
            )
        seconds: dict[Way, list[float]] = {way: [], other: []}
        for seed in range(games):
            for each, samples in seconds.items():
                moves, took = await bench.play(each, seed)
                samples.append(took / moves)
        told, asked = map(median, seconds.values())
        yield Figure(
            f"That loop's time over the time by asking, with {way.name}",
            told / asked,
            f"{1000 * told:.1f} ms and {1000 * asked:.1f} ms a move",
        )


def measure(quick: bool) -> list[Figure]:
    async def figures(bench: Bench) -> list[Figure]:
        return [figure async for figure in _figures(bench, 1 if quick else 7)]

    with tempfile.TemporaryDirectory() as name, served(Path(name)) as port:
        return asyncio.run(figures(Bench(port, OPERATOR, Path(name) / "player.key")))


if __name__ == "__main__":
    report(measure)
