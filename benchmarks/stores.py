"""Large stores for benchmarks, filled much faster than a referee could.

They are on the nats-server that littletown finds. LITTLETOWN_NATS_SERVER chooses another.
"""

import json
import random
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.canonical import digest, encode
from littletown.events.records import FIRST_PREV, Record
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Journal
from littletown.services.store.broker.entry import GUARD, PREFIX
from littletown.services.store.broker.program import find_server
from littletown.services.store.broker.trail import signpost
from littletown.services.store.game_chain import RECEIPT
from littletown.services.store.packs import PackStore

_UNANSWERED = 500


@contextmanager
def nats_server(folder: Path) -> Iterator[Settings]:
    """Unlike the embedded one, it doesn't wait for the disk at each write."""
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["-js", "-sd", ".", "-a", "127.0.0.1", "-p", "-1", "--ports_file_dir", "."]
    with subprocess.Popen([find_server(), *flags], cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            while not (ports := "".join(map(Path.read_text, folder.glob(f"*_{server.pid}.ports")))):
                if server.poll() is not None:
                    raise RuntimeError("nats-server didn't start")
                time.sleep(0.01)
            yield Settings(folder / "data", json.loads(ports)["nats"][0])
        finally:
            server.terminate()


def random_game(chance: random.Random, players: Sequence[str] = ("Red", "Blue", "Green")) -> Log:
    pack = default_pack("base")
    setup = set_up(pack, list(players))
    log = Log.create(chance.randbytes(6).hex(), setup, pack, chance.randbytes(32).hex())
    while log.table.state and log.table.status == "playing":
        log.play(chance.choice(legal_moves(log.table.state)))
    return log


async def store_in_turn(journal: Journal, games: Sequence[Sequence[Record]]) -> list[str]:
    """Stores each of these base games under a new id, a record of each in turn, and gives the ids.

    The messages have a referee's guards, which NATS checks, and random bytes for receipts.
    """
    await PackStore(journal).put(default_pack("base"))
    end, client = await journal.end(), journal.connection
    chance = random.Random(end)
    key, ids = chance.randbytes(32).hex(), [chance.randbytes(6).hex() for _ in games]
    heads, sequences = [FIRST_PREV] * len(games), [list[int]() for _ in games]
    for seq in range(max(map(len, games))):
        for number, records in enumerate(games):
            if seq >= len(records):
                continue
            id, earlier, command = ids[number], sequences[number], chance.randbytes(16).hex()
            line = encode(replace(records[seq], game=id, prev=heads[number], command=command))
            headers = signpost(earlier) | {
                GUARD: str(earlier[-1] if earlier else 0),
                RECEIPT: f"{key} {chance.randbytes(64).hex()}",
            }
            heads[number], end = digest(line), end + 1
            earlier.append(end)
            if end % _UNANSWERED and seq + 1 < len(records):
                await client.publish(f"{PREFIX}game.{id}", line, headers=headers)
            else:
                ack = await client.request(f"{PREFIX}game.{id}", line, 60, headers=headers)
                assert json.loads(ack.data)["seq"] == end, ack.data
    return ids
