"""What the directory keeps about one log."""

from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.events.records import PLAYER, Forked, Moved, Record, Resigned, Sealed
from littletown.projections.summary import Summary, is_update, last_update, summary, summary_after
from littletown.projections.tournament_view import TournamentSummary
from littletown.services.store.broker import Entry
from littletown.services.store.game_chain import IMPORTED, LENGTH
from littletown.services.store.secrecy import ancestors_of

EDITION = 2
"""Raise it with any change to `LogRow` or the mirror's tables. A new edition builds itself."""
KINDS = ("game.", "tournament.", "player.", "bots.", "play.")
"""How the subjects of the logs that get a row begin."""


class ListedPlayer(Struct, omit_defaults=True, gc=False):
    name: str
    created: int
    ref: str | None = None


class LogRow(Struct, omit_defaults=True, gc=False):
    """`first`, `last`, `started` and `ended` are journal sequences, or 0 for what hasn't happened.

    A damaged or missing log has no summary.
    """

    first: int = 0
    last: int = 0
    started: int = 0
    """Where a game became whole, and so was listed."""
    ended: int = 0
    newer: bool = False
    """The log has a format that the row's writer could not read, so a later release tries again."""
    tournament: TournamentSummary | None = None
    player: ListedPlayer | None = None
    bots: tuple[str, ...] = ()
    """The bots' names in a tournament, or in the game of a `bots.` or `play.` subject."""
    game: Summary | None = None
    timed: bool = False
    sealed: bool = False
    records: int = 0
    head: str = ""
    copied: int = 0
    """How many records a fork or an import came with. It is whole once it has them."""
    imported: bool = False
    played: tuple[str, ...] = ()
    """The names of the seats that took part themselves: see `_played_after`."""
    ancestors: tuple[str, ...] = ()
    """The games that a fork descends from. They and its `mirrors` share its deal."""
    mirrors: tuple[str, ...] = ()

    @property
    def listed(self) -> Summary | None:
        """The game, once it is whole. The ids in an imported one mean no player here."""
        if not (game := self.game) or not self.started:
            return None
        if not self.imported:
            return game
        seats = [replace(seat, player=None) for seat in game.players]
        return replace(game, players=seats, forked=game.forked and replace(game.forked, by=None))

    def add(self, record: Record, entry: Entry) -> bool:
        """Folds in a game's next record. False if it is a stray, or follows damage or a gap."""
        if not self.game or self.sealed or record.seq != self.records or record.prev != self.head:
            return False
        before = self.game
        self.game = game = summary_after(before, record)
        self.last, self.records, self.head = entry.sequence, record.seq + 1, digest(entry.data)
        self.played = _played_after(self.played, record)
        if self.records == self.copied:
            self.started = entry.sequence
        if game.ended is not None and is_update(record):
            self.ended = entry.sequence
        if type(body := record.body) is not Moved:
            self.sealed = type(body) is Sealed
            if type(body) is Forked:
                family = {*self.ancestors, before.game, body.parent}
                self.timed, self.ancestors = False, tuple(sorted(family - {record.game}))
        return game.game == record.game


def game_row(log: Log, first: Entry, sequences: list[int], last: int) -> LogRow:
    """`sequences` are those of the log's records, and `last` that of its subject's last message."""
    game, created, copied = summary(log), log.table.created, int(first.headers.get(LENGTH, 0))
    return LogRow(
        first.sequence,
        last,
        started=sequences[max(copied, 1) - 1] if copied <= len(sequences) else 0,
        ended=0 if game.ended is None else sequences[last_update(log).seq],
        game=game,
        timed=not log.table.forked and (created.setup.clock, created.check_in) != (None, None),
        sealed=log.table.sealed is not None,
        records=len(log.records),
        head=log.table.head,
        copied=copied,
        imported=IMPORTED in first.headers,
        played=reduce(_played_after, log.records, tuple[str, ...]()),
        ancestors=tuple(sorted(ancestors_of(log))),
        mirrors=created.mirrors,
    )


def _played_after(played: tuple[str, ...], record: Record) -> tuple[str, ...]:
    """A seat has played once it makes a move of its own, or resigns after another seat has."""
    name, kind = record.actor.removeprefix(PLAYER), type(record.body)
    if name == record.actor or name in played:
        return played
    return (*played, name) if kind is Moved or (kind is Resigned and played) else played
