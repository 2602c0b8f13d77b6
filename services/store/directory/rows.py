"""What the directory keeps about one log, and how that follows from the log's records."""

from contextlib import suppress

import structlog
from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.events.canonical import decode, digest
from littletown.events.errors import DamagedLog, InvalidInput, NotFound
from littletown.events.records import Created, Forked, Record, Sealed, is_game_id
from littletown.projections import tournament_view
from littletown.projections.summary import Summary, summary, summary_after
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.game_chain import LENGTH, GameChain
from littletown.services.store.packs import PackStore
from littletown.services.store.tournaments import TournamentLogs

EDITION = 1
"""Raise it with any change to `Row` or the mirror's tables. A new edition builds itself."""
KINDS = ("game.", "tournament.")
"""How the subjects of the logs that get a row begin."""
_DAMAGE = (DamagedLog, InvalidInput, NotFound, LookupError, ValueError)

logger = structlog.get_logger()


class Row(Struct, omit_defaults=True, gc=False):
    """`first` and `last` are journal sequences. A damaged or missing log has no summary."""

    first: int = 0
    last: int = 0
    tournament: tournament_view.TournamentSummary | None = None
    game: Summary | None = None
    timed: bool = False
    sealed: bool = False
    records: int = 0
    head: str = ""
    hidden_until: int = 0
    """A fork or an import is listed once it has this many records."""

    @property
    def listed(self) -> Summary | tournament_view.TournamentSummary | None:
        return self.tournament or (self.game if self.records >= self.hidden_until else None)

    def add(self, record: Record, entry: Entry) -> bool:
        """Folds in a game's next record. False if it is a stray, or follows damage or a gap."""
        if not self.game or self.sealed or record.seq != self.records or record.prev != self.head:
            return False
        self.game = summary_after(self.game, record)
        self.last, self.records, self.head = entry.sequence, record.seq + 1, digest(entry.data)
        self.timed = self.timed and type(record.body) is not Forked
        self.sealed = type(record.body) is Sealed
        return self.game.game == record.game


class Summariser:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._packs = PackStore(journal)
        self._tournaments = TournamentLogs(journal)

    async def advance(self, row: Row, entries: list[Entry]) -> Row | None:
        """The row after these entries of its log, or None if it has them all already."""
        if not (new := [entry for entry in entries if entry.sequence > row.last]):
            return None
        return await self.fold(row, new) or await self.load(new[0].subject)

    async def fold(self, row: Row, entries: list[Entry]) -> Row | None:
        """A game's row after more of its entries, or None if only the whole log can tell."""
        kind, _, id = entries[0].subject.partition(".")
        if kind != "game" or not is_game_id(id):
            return None
        row = replace(row)
        with suppress(*_DAMAGE):
            for entry in entries:
                record = decode(entry.data)
                if not row.last and isinstance(record.body, Created):
                    pack = await self._packs.get(record.body.pack)
                    row = _game_row(Log(pack, record, entry.data), entry, entry.sequence)
                elif not row.add(record, entry):
                    return None
            return row
        return None

    async def load(self, subject: str) -> Row:
        """The row from the whole log, as it is now."""
        kind, _, id = subject.partition(".")
        first, last = await self._journal.first(subject), await self._journal.last(subject)
        if first is None or last is None or not is_game_id(id):
            return Row()
        try:
            if kind == "tournament":
                tournament = tournament_view.summary(await self._tournaments.load(id))
                return Row(first.sequence, last.sequence, tournament)
            chain = GameChain(self._journal, self._packs, id)
            await chain.read_on()
            assert chain.found
            return _game_row(chain.found, first, chain.sequence)
        except _DAMAGE as error:
            logger.error("damaged log left out of the list", log=subject, cause=_cause(error))
            return Row(first.sequence, last.sequence)


def _cause(error: Exception) -> str:
    """Never the message, which may quote a record and so a secret."""
    return getattr(error, "code", type(error).__name__)


def _game_row(log: Log, first: Entry, last: int) -> Row:
    return Row(
        first.sequence,
        last,
        game=summary(log),
        timed=log.table.clock is not None,
        sealed=log.table.sealed is not None,
        records=len(log.records),
        head=log.table.head,
        hidden_until=int(first.headers.get(LENGTH, 1)),
    )
