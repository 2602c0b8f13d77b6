"""Tournaments' logs on the journal, one subject each."""

import asyncio
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest
from littletown.events.errors import Conflict, DamagedLog, NotFound
from littletown.events.records import is_game_id
from littletown.events.tournament import Opened, TournamentBody, read_tournament_record
from littletown.services.store.broker import Journal, Overtaken

Decide = Callable[[Tournament], TournamentBody | None]

_CACHED = 64
_KEY = 32


@dataclass
class _Folded:
    tournament: Tournament | None = None
    sequence: int = 0
    lines: list[bytes] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)
    """A command's first half stands for the caller's key, and the rest for what was asked."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class TournamentLogs:
    """Any number may serve one tournament: each write is guarded, and each read is fresh."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cache: OrderedDict[str, _Folded] = OrderedDict()

    async def create(self, opened: Opened) -> Tournament:
        command = secrets.token_hex(16)
        record, line = first_record(opened, _now(), command)
        with suppress(Overtaken):
            await self._journal.append(_subject(record.tournament), line, after=0)
        folded = await self._caught_up(record.tournament)
        if command not in folded.commands:
            raise Conflict("tournament-exists", f"there is already a tournament {opened.name}")
        return _found(folded)

    async def load(self, id: str) -> Tournament:
        return _found(await self._caught_up(id))

    async def lines(self, id: str) -> tuple[Tournament, list[bytes]]:
        folded = await self._caught_up(id)
        return _found(folded), list(folded.lines)

    async def lengths(self) -> dict[str, int]:
        """How many messages each tournament has, by its id."""
        counts = await self._journal.subjects(_subject("*"))
        return {subject.partition(".")[2]: count for subject, count in counts.items()}

    async def append(self, id: str, decide: Decide, command: str | None = None) -> Tournament:
        """Store what `decide` makes of the latest state, and ask it again if someone was quicker.

        A `command` from `command_for` that is already in the log is not stored twice.
        """
        command = command or secrets.token_hex(16)
        folded = self._folded(id)
        async with folded.lock:
            while True:
                await self._read_on(id, folded)
                tournament = _found(folded)
                if folded.commands.get(command[:_KEY], command) != command:
                    raise Conflict("key-reused", "this key was already used for another request")
                if command[:_KEY] in folded.commands or (body := decide(tournament)) is None:
                    return tournament
                _, line = next_record(tournament, body, _now(), command)
                try:
                    sequence = await self._journal.append(_subject(id), line, after=folded.sequence)
                except Overtaken:
                    continue
                _fold(folded, line, sequence)
                return tournament

    def _folded(self, id: str) -> _Folded:
        folded = self._cache[id] = self._cache.pop(id, _Folded())
        if len(self._cache) > _CACHED:
            self._cache.popitem(last=False)
        return folded

    async def _caught_up(self, id: str) -> _Folded:
        if not is_game_id(id):
            return _Folded()
        folded = self._folded(id)
        async with folded.lock:
            await self._read_on(id, folded)
        if folded.tournament is None:
            # Or asking for ids that don't exist would push out those that do.
            self._cache.pop(id, None)
        return folded

    async def _read_on(self, id: str, folded: _Folded) -> None:
        for entry in await self._journal.read(_subject(id), after=folded.sequence):
            _fold(folded, entry.data, entry.sequence)


def command_for(key: str, request: bytes) -> str:
    return digest(key.encode(errors="replace"))[:_KEY] + digest(request)[:_KEY]


def _fold(folded: _Folded, line: bytes, sequence: int) -> None:
    tournament = folded.tournament
    seq = len(folded.lines)
    try:
        record, canonical = read_tournament_record(line)
    except DamagedLog as error:
        message = f"record {seq} of the tournament can't be read: {error}"
        raise type(error)(error.code, message).at(seq) from None
    if tournament is None and isinstance(record.body, Opened):
        folded.tournament = Tournament(record, canonical)
    elif tournament and (record.seq, record.prev) == (seq, tournament.head):
        tournament.evolve(record, canonical)
    elif record.seq < seq:
        # A stray, which an old cluster let through beside the record that won.
        folded.sequence = sequence
        return
    else:
        message = f"record {seq} of the tournament does not follow from the one before it"
        raise DamagedLog("broken-chain", message).at(seq)
    folded.sequence = sequence
    folded.lines.append(canonical)
    folded.commands[record.command[:_KEY]] = record.command


def _found(folded: _Folded) -> Tournament:
    if folded.tournament is None:
        raise NotFound("no-such-tournament", "there is no such tournament")
    return folded.tournament


def _subject(id: str) -> str:
    return f"tournament.{id}"


def _now() -> int:
    return time.time_ns() // 1_000_000
