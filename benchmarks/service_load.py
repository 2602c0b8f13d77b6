"""The players and readers that load a referee. They are lean, since they share its machine."""

import asyncio
import random
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import msgspec
from httptools import HttpResponseParser

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.signatures import signed
from littletown.services.audit.keys import Key
from littletown.services.client import wire
from littletown.services.store.broker import Journal
from littletown.services.store.broker.link import NoAnswer

PLAYERS = ["Red", "Blue"]
_decode_played = msgspec.json.Decoder(wire.Played).decode

Send = Callable[[str, str, str, int], Awaitable[bytes]]
"""Sends a game, token, move and position, and gives the answer."""


@dataclass(frozen=True)
class Script:
    """A whole Artisans game, chosen beforehand so that choosing is no part of the measure."""

    seed: int
    moves: list[tuple[str, str]]
    lines: list[bytes]


@dataclass(frozen=True)
class Sitting:
    script: Script
    game: str
    tokens: dict[str, str]


def script(seed: int) -> Script:
    chance, pack, moves = random.Random(seed), default_pack("standard"), []
    log = Log.create("0" * 12, set_up(pack, PLAYERS, "standard"), pack, "0" * 64, seed=seed)
    while (state := log.table.state) and log.table.status == "playing":
        move = chance.choice(legal_moves(state))
        moves.append((state.player.name, str(move)))
        log.play(move)
    return Script(seed, moves, log.lines[2:-1])


async def sit(
    journal: Journal, operator: str, script: Script, seats: Sequence[object] = PLAYERS
) -> Sitting:
    asked = {"token": operator, "players": seats, "variant": "standard", "seed": script.seed}
    answer = await ask(journal, "create", asked)
    seated = msgspec.json.decode(answer, type=wire.Seated)
    return Sitting(script, seated.game, {seat.name: seat.token or "" for seat in seated.seats})


async def sit_players(journal: Journal, operator: str, script: Script) -> Sitting:
    """As `sit`, but each seat is a new player's, and has that player's token."""
    made = [await ask(journal, "new_player", {"token": operator, "name": name}) for name in PLAYERS]
    players = [msgspec.json.decode(each, type=wire.PlayerToken) for each in made]
    seats = [wire.PlayerSeat(each.player) for each in players]
    game = (await sit(journal, operator, script, seats)).game
    return Sitting(script, game, {each.name: each.token for each in players})


async def ask(journal: Journal, operation: str, asked: dict[str, object]) -> bytes:
    subject, data = f"littletown.ask.{operation}", msgspec.json.encode(asked)
    # On a busy machine an answer can be late. Asking again is safe, and the wait is counted.
    for _ in range(10):
        with suppress(NoAnswer):
            return await journal.link.request(subject, data)
    raise RuntimeError("the referee doesn't answer")


def over_nats(journal: Journal) -> Send:
    def send(game: str, token: str, move: str, at: int) -> Awaitable[bytes]:
        asked = {"game": game, "token": token, "move": move, "at": at, "key": str(at)}
        return ask(journal, "move", asked)

    return send


async def signing(journal: Journal, sitting: Sitting) -> Send:
    """Over NATS, for one game. A signature names the last record, so none is made beforehand."""
    keys = {token: (name, Key()) for name, token in sitting.tokens.items()}
    head: str = msgspec.json.decode(await ask(journal, "view", {"game": sitting.game}))["head"]

    async def send(game: str, token: str, move: str, at: int) -> bytes:
        nonlocal head
        name, key = keys[token]
        asked = {"game": game, "token": token, "move": move, "at": at, "key": str(at)}
        signature = signed(key, "move", game, name, at, head, move)
        answer = await ask(journal, "move", {**asked, "signature": signature})
        head = answer.partition(b'"hash":"')[2][:64].decode()
        return answer

    return send


async def play(sitting: Sitting, send: Send) -> list[float]:
    """Makes each move once the last is accepted, and gives the seconds that each took."""
    seconds = []
    for at, (name, move) in enumerate(sitting.script.moves):
        began = time.perf_counter()
        answer = await send(sitting.game, sitting.tokens[name], move, at)
        seconds.append(time.perf_counter() - began)
        if not answer.startswith(b'{"move":%d,' % (at + 1)):
            raise RuntimeError(f"a move was refused: {answer!r}")
    return seconds


class _Seat(asyncio.Protocol):
    """One seat's connection. A full client would cost more for each request than the referee."""

    def __init__(self, table: "HttpTable") -> None:
        self._table = table
        self._parser = HttpResponseParser(self)
        self._body = b""

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, body: bytes) -> None:
        self._body += body

    def on_message_complete(self) -> None:
        body, self._body = self._body, b""
        self._table.hear(self._parser.get_status_code(), body)

    def connection_lost(self, exc: Exception | None) -> None:
        self._table.fail(f"a connection was lost: {exc}")


class HttpTable:
    """As `play`, over HTTP. Each answer must be the receipt of the move that was sent."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._lines: dict[str, asyncio.Transport] = {}
        self._times: list[float] = []
        self._ended: asyncio.Future[None] = asyncio.Future()

    @classmethod
    async def open(cls, port: int, sitting: Sitting) -> Self:
        table, connect = cls(sitting), asyncio.get_running_loop().create_connection
        for name in sitting.tokens:
            table._lines[name], _ = await connect(lambda: _Seat(table), "127.0.0.1", port)
        return table

    async def play(self) -> list[float]:
        self._send_next()
        try:
            await self._ended
        finally:
            for line in self._lines.values():
                line.close()
        return [after - before for before, after in pairwise(self._times)]

    def hear(self, status: int, body: bytes) -> None:
        played = _decode_played(body) if status == 200 else None
        if played and (played.receipt.game, played.move) == (self._sitting.game, len(self._times)):
            self._send_next()
        else:
            self.fail(f"a move was refused: {body!r}")

    def fail(self, cause: str) -> None:
        if not self._ended.done():
            self._ended.set_exception(RuntimeError(cause))

    def _send_next(self) -> None:
        at, sitting = len(self._times), self._sitting
        self._times.append(time.perf_counter())
        if at == len(sitting.script.moves):
            self._ended.set_result(None)
            return
        name, move = sitting.script.moves[at]
        body = f'{{"move":"{move}","at":{at}}}'
        self._lines[name].write(
            f"POST /v1/games/{sitting.game}/moves HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {sitting.tokens[name]}\r\nIdempotency-Key: {at}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )


@dataclass(frozen=True)
class Connection:
    """Just enough HTTP/1.1 to read a feed."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def open(cls, port: int) -> Self:
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    async def follow(self, game: str) -> None:
        self.writer.write(
            f"GET /v1/games/{game}/events HTTP/1.1\r\nHost: localhost\r\n"
            "Connection: close\r\n\r\n".encode()
        )
        await self.reader.readuntil(b"\r\n\r\n")

    async def event_ids(self) -> list[int]:
        """Those of a feed that `follow` opened, once it has ended."""
        ids = [int(id) for id in re.findall(rb"^id: (\d+)$", await self.reader.read(), re.M)]
        self.writer.close()
        return ids
