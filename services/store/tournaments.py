"""Tournaments' logs on the journal, one subject each."""

import secrets
from collections.abc import Callable

from cachetools import LRUCache

from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest
from littletown.events.errors import Conflict, DamagedLog, NotFound
from littletown.events.records import is_game_id
from littletown.events.tournament import (
    Opened,
    TournamentBody,
    TournamentRecord,
    read_tournament_record,
)
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.chain import Chain, PendingRecord, wall_clock

Decide = Callable[[Tournament], TournamentBody | None]

_TOURNAMENTS_KEPT = 64
_KEY_DIGITS = 32


class TournamentChain(Chain[TournamentRecord]):
    def clear(self) -> None:
        super().clear()
        self.found: Tournament | None = None
        self.lines: list[bytes] = []
        self.commands: dict[str, str] = {}
        """Each command by its first half, which stands for the caller's idempotency key."""

    @property
    def tournament(self) -> Tournament:
        if self.found is None:
            raise _no_such_tournament()
        return self.found

    def decode(self, line: bytes) -> TournamentRecord:
        try:
            return read_tournament_record(line)[0]
        except DamagedLog as error:
            message = f"record {len(self.lines)} of the tournament can't be read: {error}"
            raise type(error)(error.code, message).at(len(self.lines)) from None

    async def start(self, record: TournamentRecord, entry: Entry) -> None:
        if not isinstance(record.body, Opened):
            raise self._broken()
        self.found = Tournament(record, entry.data)
        self._note_line(record, entry.data)

    def fold(self, record: TournamentRecord, line: bytes) -> None:
        self.tournament.evolve(record, line)
        self._note_line(record, line)

    def _note_line(self, record: TournamentRecord, line: bytes) -> None:
        self.lines.append(line)
        self.commands[record.command[:_KEY_DIGITS]] = record.command

    def _broken(self) -> DamagedLog:
        seq = len(self.lines)
        message = f"record {seq} of the tournament does not follow from the one before it"
        return DamagedLog("broken-chain", message).at(seq)


class TournamentLogs:
    """Any number may serve one tournament: each write is guarded, and each read is fresh."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cache = LRUCache[str, TournamentChain](_TOURNAMENTS_KEPT)

    async def create(self, opened: Opened) -> Tournament:
        command = secrets.token_hex(16)
        record, line = first_record(opened, wall_clock(), command)
        await TournamentChain(self._journal, f"tournament.{record.tournament}").begin(line)
        chain = await self._caught_up(record.tournament)
        if command not in chain.commands:
            raise Conflict("tournament-exists", f"there is already a tournament {opened.name}")
        return chain.tournament

    async def load(self, id: str) -> Tournament:
        return (await self._caught_up(id)).tournament

    async def lines(self, id: str) -> tuple[Tournament, list[bytes]]:
        chain = await self._caught_up(id)
        return chain.tournament, list(chain.lines)

    async def append(self, id: str, decide: Decide, command: str | None = None) -> Tournament:
        """Store what `decide` makes of the latest state, and ask it again if someone was quicker.

        A `command` from `command_for` that is already in the log is not stored twice.
        """
        asked = command or secrets.token_hex(16)
        chain = await self._caught_up(id)

        def next_draft() -> PendingRecord[TournamentRecord] | None:
            earlier = chain.commands.get(asked[:_KEY_DIGITS])
            if earlier not in (None, asked):
                raise Conflict("key-reused", "this key was already used for another request")
            if earlier or (body := decide(chain.tournament)) is None:
                return None
            return PendingRecord(*next_record(chain.tournament, body, wall_clock(), asked))

        async with chain.lock:
            await chain.extend(next_draft, fresh=True)
            return chain.tournament

    async def _caught_up(self, id: str) -> TournamentChain:
        if not is_game_id(id):
            raise _no_such_tournament()
        chain = self._cache.get(id) or TournamentChain(self._journal, f"tournament.{id}")
        async with chain.lock:
            await chain.read_on()
        # Only one that exists is cached, or asking for wrong ids would push out the right ones.
        if chain.found is None:
            raise _no_such_tournament()
        # Callers who raced to read it first must end up sharing one `Tournament`.
        return chain if self._cache.setdefault(id, chain) is chain else await self._caught_up(id)


def command_for(key: str, request: bytes) -> str:
    return digest(key.encode(errors="replace"))[:_KEY_DIGITS] + digest(request)[:_KEY_DIGITS]


def _no_such_tournament() -> NotFound:
    return NotFound("no-such-tournament", "there is no such tournament")
