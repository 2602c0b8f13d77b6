"""A referee in processes of its own, and the pages and players that crowd it. It needs Linux."""

import asyncio
import gzip
import itertools
import os
import random
import re
import resource
import secrets
import subprocess
import sys
import tempfile
import time
from base64 import b64decode
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.service_load import PLAYERS, Script, Sitting

_addresses = (f"10.{n >> 16}.{n >> 8 & 255}.{n & 255}" for n in itertools.count(1))


class Refused(Exception):
    def __init__(self, status: int, seconds: int, body: bytes) -> None:
        super().__init__(f"{status} {body.decode()}")
        self.status, self.seconds = status, seconds


@dataclass(frozen=True)
class Served:
    port: int
    pid: int
    operator: str

    def cpu_seconds(self) -> float:
        return sum(int(each[11]) + int(each[12]) for each in self._stats()) / os.sysconf(
            "SC_CLK_TCK"
        )

    def resident_bytes(self) -> int:
        return sum(int(each[21]) for each in self._stats()) * resource.getpagesize()

    def _stats(self) -> Iterator[list[str]]:
        """Those of the referee and all that it has started, except NATS."""
        pids = [str(self.pid)]
        for pid in pids:
            name, _, stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")
            if "nats" not in name:
                yield stat.split()
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    pids += children.read_text().split()


@contextmanager
def served(*flags: str) -> Iterator[Served]:
    """`littletown serve` as an operator would start it, logging to a file."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    operator = secrets.token_hex(16)
    env = {**os.environ, "LITTLETOWN_OPERATOR_TOKEN": operator, "LITTLETOWN_NATS_URL": ""}
    command = [sys.executable, "-m", "littletown.cli", "serve", "--port=0", *flags]
    with (
        tempfile.TemporaryDirectory() as folder,
        (path := Path(folder, "serve.log")).open("w") as log,
        subprocess.Popen(
            [*command, f"--data-dir={folder}"], stdout=subprocess.PIPE, stderr=log, env=env
        ) as process,
    ):
        try:
            assert process.stdout
            if not (said := process.stdout.readline()):
                raise RuntimeError(f"the referee didn't start: {path.read_text()}")
            yield Served(int(said.rpartition(b":")[2]), process.pid, operator)
        finally:
            process.terminate()


class Visitor:
    """One connection, from an address of its own as a proxy would tell it. It has no cache."""

    def __init__(self, port: int) -> None:
        self._port, self._address = port, next(_addresses)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
            self._streams = None

    async def get(self, path: str) -> bytes:
        """The body as it came, since to decompress it would load the referee's machine."""
        reader, head = await self._ask(f"GET {path}")
        return await reader.readexactly(_number(b"content-length", head))

    async def post(self, path: str, token: str, asked: dict[str, Any]) -> Any:
        body = msgspec.json.encode(asked).decode()
        headers = (
            f"Littletown-Token: {token}\r\nIdempotency-Key: {secrets.token_hex(8)}\r\n"
            f"Content-Length: {len(body.encode())}\r\n"
        )
        reader, head = await self._ask(f"POST {path}", headers, body)
        return msgspec.json.decode(await reader.readexactly(_number(b"content-length", head)))

    async def follow(self, path: str) -> AsyncIterator[bytes]:
        """Each chunk of a feed, which is an event or a comment."""
        reader, head = await self._ask(f"GET {path}")
        if not head.startswith(b"HTTP/1.1 204"):
            while chunk := (await reader.readexactly(int(await reader.readline(), 16) + 2))[:-2]:
                yield chunk

    async def _ask(
        self, line: str, headers: str = "", body: str = ""
    ) -> tuple[asyncio.StreamReader, bytes]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        writer.write(
            f"{line} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n"
            f"X-Forwarded-For: {self._address}\r\n{headers}\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        if (status := int(head[9:12])) >= 300:
            problem = await reader.readexactly(_number(b"content-length", head))
            raise Refused(status, _number(b"retry-after", head), problem)
        return reader, head


def _number(name: bytes, head: bytes) -> int:
    found = re.search(rb"\n%b: (\d+)" % name, head)
    return int(found[1]) if found else 0


class Page:
    """A spectator's page. A test holds it to the requests that the real one makes.

    `seqs` number the records that it has heard of. `answers` counts its requests by status.
    """

    def __init__(self, port: int, game: str, answers: Counter[int]) -> None:
        self.seqs: list[int] = []
        self.following = asyncio.Event()
        self.visitor = Visitor(port)
        self._path, self._answers = f"/v1/games/{game}", answers
        self._refused_in_a_row = 0

    async def watch(self, on_scene: Callable[[int], None] = lambda seq: None) -> None:
        """From opening the page to its audit. `on_scene` is told the `seq` of each pushed one."""
        try:
            timeline = gzip.decompress(await self._get("timeline?after=-1"))
            self.seqs = [moment["seq"] for moment in msgspec.json.decode(timeline)]
            await self._get("scene")
            await self._get("guide")
            while True:
                try:
                    await self._follow(on_scene)
                    break
                except Refused as refusal:
                    await self._wait_after(refusal)
            await self._get("guide")
            if b'"ok":true' not in (report := gzip.decompress(await self._get("audit"))):
                raise RuntimeError(f"the audit failed: {report.decode()}")
        finally:
            self.visitor.close()

    async def scrub_to(self, move: int, *, patient: bool = True) -> None:
        """Unless `patient`, it ignores `Retry-After`, as no page of ours does."""
        await self._get(f"scene?at={move}", patient=patient)

    async def _follow(self, on_scene: Callable[[int], None]) -> None:
        async for chunk in self.visitor.follow(f"{self._path}/scene/events?after={self.seqs[-1]}"):
            self.following.set()
            if drawn := chunk.partition(b'"drawn":"')[2]:
                seqs, shown = _update(drawn)
                self.seqs += seqs
                on_scene(shown)
        self._answers[200] += 1

    async def _get(self, route: str, *, patient: bool = True) -> bytes:
        while True:
            try:
                body = await self.visitor.get(f"{self._path}/{route}")
            except Refused as refusal:
                await self._wait_after(refusal, patient=patient)
            else:
                self._answers[200] += 1
                self._refused_in_a_row = 0
                return body

    async def _wait_after(self, refusal: Refused, *, patient: bool = True) -> None:
        if refusal.status not in (429, 503) or not refusal.seconds:
            raise refusal
        self._answers[refusal.status] += 1
        self._refused_in_a_row += 1
        if patient:
            spread = random.random() * min(2 * self._refused_in_a_row, 8)
            await asyncio.sleep(max(1.5, refusal.seconds * (1 + spread)))


@lru_cache(maxsize=512)
def _update(drawn: bytes) -> tuple[list[int], int]:
    update = msgspec.json.decode(gzip.decompress(b64decode(drawn.partition(b'"')[0])))
    return [moment["seq"] for moment in update["moments"]], update["scene"]["view"]["seq"]


async def sit(server: Served, visitor: Visitor, script: Script) -> Sitting:
    asked = {"players": PLAYERS, "variant": "standard", "seed": script.seed}
    seated = await visitor.post("/v1/games", server.operator, asked)
    return Sitting(
        script, seated["game"], {each["name"]: each["token"] for each in seated["seats"]}
    )


async def move(visitor: Visitor, sitting: Sitting, at: int) -> float:
    """Makes the script's move, and gives the seconds that it took."""
    (name, played), began = sitting.script.moves[at], time.perf_counter()
    path = f"/v1/games/{sitting.game}/moves"
    answer = await visitor.post(path, sitting.tokens[name], {"move": played, "at": at})
    if answer["move"] != at + 1:
        raise RuntimeError(f"move {at} got the answer {answer}")
    return time.perf_counter() - began
