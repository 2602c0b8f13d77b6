"""Makes a log's row: from its new records where that is enough, and else from all of them."""

from contextlib import suppress

import msgspec
import structlog
from cachetools import LRUCache
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import decode
from littletown.events.errors import DamagedLog, InvalidInput, NewerFormat, NotFound
from littletown.events.records import Created, is_game_id
from littletown.events.tournament import read_tournament_record
from littletown.projections import tournament_view
from littletown.services.store.broker import Entry, Journal, LostRecords
from littletown.services.store.directory.rows import ListedPlayer, LogRow, game_row
from littletown.services.store.game_chain import GameChain
from littletown.services.store.packs import PackStore
from littletown.services.store.players import PlayerChain
from littletown.services.store.tournaments import TournamentLogs

_DAMAGE = (DamagedLog, InvalidInput, NotFound, LookupError, ValueError, msgspec.DecodeError)
_REPLAYS_KEPT = 16

logger = structlog.get_logger()


class Summariser:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._packs = PackStore(journal)
        self._tournaments = TournamentLogs(journal)
        self._replays = LRUCache[str, tuple[Tournament, int]](_REPLAYS_KEPT)
        self._epoch = journal.losses.epoch

    async def advance(self, row: LogRow, entries: list[Entry]) -> LogRow | None:
        """The row after these entries of its log, or None if it has them all already."""
        if not (new := [entry for entry in entries if entry.sequence > row.last]):
            return None
        return await self.fold(row, new) or await self.load(new[0].subject)

    async def fold(self, row: LogRow, entries: list[Entry]) -> LogRow | None:
        """A row after more of its log's entries, or None if only the whole log can tell."""
        kind, _, id = entries[0].subject.partition(".")
        if not is_game_id(id):
            return None
        with suppress(*_DAMAGE):
            if kind == "game":
                return await self._fold_game(replace(row), entries)
            if kind != "tournament" and not row.last:
                return await self._short_log_row(entries)
        return None

    async def load(self, subject: str) -> LogRow:
        """The row from the whole log, as it is now."""
        kind, _, id = subject.partition(".")
        try:
            first, last = await self._journal.first(subject), await self._journal.last(subject)
        except LostRecords:
            # It stays listed with what is left, so that whoever opens it is told of the loss.
            left = await self._journal.surviving(subject)
            return (await self.fold(LogRow(), left) if left else None) or LogRow()
        if first is None or last is None or not is_game_id(id):
            return LogRow()
        try:
            if kind == "tournament":
                return await self._tournament_row(id, first, last)
            if kind != "game":
                return await self._short_log_row(await self._journal.read(subject))
            chain = GameChain(self._journal, self._packs, id)
            await chain.read_on()
            if not (chain.found and chain.first):
                return LogRow(first.sequence, last.sequence)
            return game_row(chain.found, chain.first, chain.sequences, chain.sequence)
        except NewerFormat:
            logger.warning("log of a newer release left out of the list", log=subject)
            return LogRow(first.sequence, last.sequence, newer=True)
        except _DAMAGE as error:
            logger.error("damaged log left out of the list", log=subject, cause=_cause(error))
            return LogRow(first.sequence, last.sequence)

    async def _fold_game(self, row: LogRow, entries: list[Entry]) -> LogRow | None:
        for entry in entries:
            record = decode(entry.data)
            if not row.last and isinstance(record.body, Created):
                log = Log(await self._packs.get(record.body.pack), record, entry.data)
                row = game_row(log, entry, [entry.sequence], entry.sequence)
            elif not row.add(record, entry):
                return None
        return row

    async def _short_log_row(self, entries: list[Entry]) -> LogRow:
        """From all the entries of a player, or of a game's bots."""
        kind, _, id = entries[0].subject.partition(".")
        row = LogRow(entries[0].sequence, entries[-1].sequence)
        if kind == "player":
            chain = PlayerChain(self._journal, id)
            for entry in entries:
                await chain.take(entry)
            chain.check_whole()
            row.player = ListedPlayer(chain.player.name, chain.player.created, chain.player.ref)
        else:
            in_force = entries[0] if kind == "bots" else entries[-1]
            row.bots = tuple(msgspec.json.decode(in_force.data, type=dict[str, str]))
        return row

    async def _tournament_row(self, id: str, first: Entry, last: Entry) -> LogRow:
        tournament, lines = await self._tournaments.lines(id)
        row = LogRow(first.sequence, last.sequence, tournament=tournament_view.summary(tournament))
        row.bots = tuple(name for name, player in tournament.players.items() if player.bot)
        if ending := self._ending(id, lines):
            entries = [last] if last.data == ending else await self._journal.read(first.subject)
            row.ended = next(entry.sequence for entry in entries if entry.data == ending)
        return row

    def _ending(self, id: str, lines: list[bytes]) -> bytes | None:
        """The record at which a tournament first finished. A late entrant may have reopened it."""
        if self._epoch != self._journal.losses.epoch:
            self._epoch = self._journal.losses.epoch
            self._replays.clear()
        if id not in self._replays:
            self._replays[id] = Tournament(read_tournament_record(lines[0])[0], lines[0]), 1
        replay, count = self._replays.pop(id)
        # One that has yet to pair a round is only short of entrants.
        while not (over := status(replay) == "finished" and (replay.rounds or replay.stopped)):
            if count >= len(lines):
                break
            replay.evolve(read_tournament_record(lines[count])[0], lines[count])
            count += 1
        self._replays[id] = replay, count
        return lines[count - 1] if over and count <= len(lines) else None


def _cause(error: Exception) -> str:
    """Never the message, which may quote a record and so a secret."""
    return getattr(error, "code", type(error).__name__)
