"""What the directory keeps about one log."""

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.events.records import Forked, Moved, Record, Sealed
from littletown.projections.summary import Summary, is_update, last_update, summary, summary_after
from littletown.projections.tournament_view import TournamentSummary
from littletown.services.store.broker import Entry
from littletown.services.store.game_chain import LENGTH

EDITION = 1
"""Raise it with any change to `Row` or the mirror's tables. A new edition builds itself."""
KINDS = ("game.", "tournament.", "player.", "bots.", "play.")
"""How the subjects of the logs that get a row begin."""


class ListedPlayer(Struct, omit_defaults=True, gc=False):
    name: str
    created: int
    ref: str | None = None


class Row(Struct, omit_defaults=True, gc=False):
    """`first`, `last`, `started` and `ended` are journal sequences, or 0 for what hasn't happened.

    A damaged or missing log has no summary.
    """

    first: int = 0
    last: int = 0
    started: int = 0
    """Where a game became whole, and so was listed."""
    ended: int = 0
    tournament: TournamentSummary | None = None
    player: ListedPlayer | None = None
    bots: tuple[str, ...] = ()
    """The names that bots play under, in a tournament or in the game of a `bots.` or `play.` log."""
    game: Summary | None = None
    timed: bool = False
    sealed: bool = False
    records: int = 0
    head: str = ""
    copied: int = 0
    """How many records a fork or an import came with. It is whole once it has them."""
    actors: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """A fork's ancestors. They and its `mirrors` are the games that share its deal."""
    mirrors: tuple[str, ...] = ()

    def add(self, record: Record, entry: Entry) -> bool:
        """Folds in a game's next record. False if it is a stray, or follows damage or a gap."""
        if not self.game or self.sealed or record.seq != self.records or record.prev != self.head:
            return False
        self.game = game = summary_after(self.game, record)
        self.last, self.records, self.head = entry.sequence, record.seq + 1, digest(entry.data)
        if record.actor not in self.actors:
            self.actors += (record.actor,)
        if self.records == self.copied:
            self.started = entry.sequence
        if game.ended is not None and is_update(record):
            self.ended = entry.sequence
        if type(body := record.body) is not Moved:
            self.sealed = type(body) is Sealed
            if type(body) is Forked:
                self.timed, self.parents = False, (*self.parents, body.parent)
        return game.game == record.game


def game_row(log: Log, first: Entry, sequences: list[int], last: int) -> Row:
    """`sequences` are those of the log's records, and `last` that of its subject's last message."""
    game, created, copied = summary(log), log.table.created, int(first.headers.get(LENGTH, 0))
    return Row(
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
        actors=tuple(dict.fromkeys(record.actor for record in log.records)),
        parents=tuple(each.body.parent for each in log.records if type(each.body) is Forked),
        mirrors=created.mirrors,
    )
