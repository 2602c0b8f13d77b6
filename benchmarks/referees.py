"""Two `littletown serve` on one store: what the moves that one takes cost the other."""

import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

import httpx

from benchmarks import service_load as load
from benchmarks.figures import Figure, report
from benchmarks.service import OPERATOR, Bench, run, served
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal
from littletown.services.store.broker.embedded import EmbeddedServer

_CPU = "process_cpu_seconds_total"
_ROUNDS = 3


def _served(folder: Path, nats: EmbeddedServer) -> AbstractContextManager[int]:
    """A referee with a data directory of its own, as on another machine."""
    folder.mkdir()
    return served(folder, "--nats=" + nats.url.replace("://", f"://{nats.token}@"))


async def _play_over_http(bench: Bench) -> int:
    """Starts and plays every game at this one referee, and gives the number of moves."""
    url, sittings = f"http://127.0.0.1:{bench.port}/v1/games", []
    headers = {"Authorization": f"Bearer {OPERATOR}"}
    async with httpx.AsyncClient(headers=headers, trust_env=False, timeout=60) as client:
        for script in bench.scripts:
            asked = {"players": load.PLAYERS, "variant": "standard", "seed": script.seed}
            seated = (await client.post(url, json=asked)).raise_for_status().json()
            tokens = {seat["name"]: seat["token"] for seat in seated["seats"]}
            sittings.append(load.Sitting(script, seated["game"], tokens))
    tables = [await load.HttpTable.open(bench.port, each) for each in sittings]
    return len((await bench.timed(table.play() for table in tables)).seconds)


async def _measure(folder: Path, nats: EmbeddedServer, tables: int) -> Figure:
    scripts = [load.script(seed) for seed in range(tables)]
    async with open_journal(Settings(folder)) as journal:
        with _served(folder / "busy", nats) as port:
            busy = Bench(journal, port, scripts)
            # A move costs least over NATS, which would share the requests once there are two.
            own = min([(await busy.over_nats()).cpu for _ in range(_ROUNDS)])
            with _served(folder / "idle", nats) as port:
                idle = Bench(journal, port, scripts)
                await idle.list_games()
                before = idle.gauge(_CPU)
                moves = sum([await _play_over_http(busy) for _ in range(_ROUNDS)])
                # What it has put off is counted too: a listing brings its directory up to date.
                await idle.list_games()
                other = (idle.gauge(_CPU) - before) / moves
    return Figure(
        "A referee's CPU for a move that another took ÷ for its own",
        100 * other / own,
        f"{other * 1e6:.1f} and {own * 1e6:.0f} µs; all that the idle one did in {moves:,} moves "
        f"of {tables} games at once",
        at_most=5,
        unit="%",
    )


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as name, EmbeddedServer(Path(name)) as nats:
        return [run(_measure(Path(name), nats, 4 if quick else 200))]


if __name__ == "__main__":
    report(measure)
