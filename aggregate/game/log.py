"""A game's records in memory, chained and folded."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from littletown.aggregate.game.procedure import LAST_FREE_SEQ, Act, moving, owed
from littletown.aggregate.game.table import Table
from littletown.aggregate.game.terms import check_player_id, check_players, check_terms
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import box_for
from littletown.aggregate.rules import RULES
from littletown.aggregate.rules.deal_keys import commitment_to
from littletown.events.canonical import Signer, digest, encode, seal_message
from littletown.events.errors import InvalidInput
from littletown.events.formats import with_format
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import (
    FIRST_PREV,
    GAME_FORMATS,
    OPERATOR,
    VISITOR,
    Created,
    Deal,
    Dealt,
    Forked,
    Moved,
    Record,
    Sealed,
    Setup,
    Signature,
)

LARGEST_SEED = 10**78


class Log:
    """`lines` are the records' canonical bytes, and `table` is what they all add up to."""

    __slots__ = ("lines", "pack", "records", "table")

    def __init__(self, pack: Pack, first: Record, line: bytes) -> None:
        self.pack = pack
        self.table = Table.open(first, digest(line), pack)
        self.records = [first]
        self.lines = [line]

    @staticmethod
    def create(
        id: str,
        setup: Setup,
        pack: Pack,
        secret: str,
        *,
        time: int = 0,
        seed: int | None = None,
        stated: Deal | None = None,
        waits: bool = False,
        mirrors: tuple[str, ...] = (),
        tournament: str | None = None,
        rules: int | None = None,
        players: Mapping[str, str] | None = None,
        metadata: Mapping[str, str] | None = None,
        private: bool = False,
        check_in: int | None = None,
    ) -> "Log":
        """A new game, dealt unless it `waits`: as `stated`, else by `seed`, else by the secret.

        It is played by the newest rules, unless `rules` names a version. A `check_in`, in
        milliseconds, makes it wait.
        """
        box = box_for(pack, setup)
        if seed is not None and abs(seed) >= LARGEST_SEED:
            raise InvalidInput("bad-seed", "a seed has at most 78 digits")
        created = Created(
            format=1,
            rules=rules or max(RULES),
            pack=pack.hash,
            setup=setup,
            deal="stated" if stated else "committed" if seed is None else "seeded",
            commitment=commitment_to(secret),
            secret=secret,
            seed=None if seed is None or stated else str(seed),
            waits=(waits or check_in is not None) and not stated,
            mirrors=mirrors,
            tournament=tournament,
            players=dict(players or {}),
            metadata=dict(metadata or {}),
            private=private,
            check_in=check_in,
        )
        check_terms(created)
        first = with_format(GAME_FORMATS, Record(id, 0, time, OPERATOR, "", FIRST_PREV, created), 0)
        log = Log(pack, first, encode(first))
        if stated:
            log.table.rules.check_deal(box, setup, stated)
            log.write((OPERATOR, Dealt(stated, secret)), time)
        log.settle(time)
        return log

    @property
    def id(self) -> str:
        return self.table.game

    def append(self, record: Record, line: bytes) -> None:
        """Checks the chain and folds the record in. It does not ask whether the move was legal."""
        self.table.add(record, digest(line))
        self.records.append(record)
        self.lines.append(line)

    def extend(self, records: Sequence[Record], lines: Sequence[bytes]) -> None:
        """As `append` for each, and faster. `DamagedLog` leaves the log unfit for use."""
        add = self.table.add
        for record, hash in zip(records, list(map(digest, lines)), strict=True):
            add(record, hash)
        self.records += records
        self.lines += lines

    def draft(
        self,
        act: Act,
        now: int = 0,
        command: str = "",
        signer: Signer | None = None,
        signature: Signature | None = None,
    ) -> Record:
        """The record that would come next. Its time never runs backwards, whatever clocks do."""
        table, (actor, body) = self.table, act
        if not isinstance(body, Sealed):
            time = max(now, table.time)
            record = Record(table.game, table.seq + 1, time, actor, command, table.head, body)
            if signature is not None:
                record = replace(record, signature=signature)
            elif type(body) is Moved:
                return record
            return with_format(GAME_FORMATS, record, table.format)
        # No later hash protects the seal, so the audit fixes every field of it, even its time.
        seal = replace(body, key=signer.public) if signer else body
        record = Record(table.game, table.seq + 1, table.time, actor, "", table.head, seal)
        record = with_format(GAME_FORMATS, record, table.format)
        if signer:
            return replace(record, body=replace(seal, signature=signer.sign(seal_message(record))))
        return record

    def write(
        self,
        act: Act,
        now: int = 0,
        command: str = "",
        signer: Signer | None = None,
        signature: Signature | None = None,
    ) -> Record:
        record = self.draft(act, now, command, signer, signature)
        self.append(record, encode(record))
        return record

    def settle(self, now: int = 0, signer: Signer | None = None) -> None:
        """Writes all that the referee owes: the deal, a time-out, default moves, the seal."""
        while act := owed(self.table, max(now, self.table.time)):
            self.write(act, now, signer=signer)

    def play(self, move: Move | str, now: int = 0, signer: Signer | None = None) -> Record:
        """Plays for whoever is to move, in memory, and then settles."""
        move = parse_move(move) if isinstance(move, str) else move
        record = self.write(moving(self.table, move), now)
        self.settle(now, signer)
        return record

    def steps(self) -> Iterator[tuple[Record, Table]]:
        """Each record with the table after it. It is one table throughout: copy it to keep it."""
        table = Table.open(self.records[0], digest(self.lines[0]), self.pack)
        yield self.records[0], table
        for record, line in zip(self.records[1:], self.lines[1:], strict=True):
            table.add(record, digest(line))
            yield record, table

    def at(self, moves: int | None) -> Table:
        """The table after that many moves. After the last one, that is the table as it now is."""
        if moves is None or moves == self.table.moves:
            return self.table
        table = self.prefix(self.length_at(moves)).table
        table.game, table.forked, table.players = self.id, self.table.forked, self.table.players
        table.forked_by_visitor = self.table.forked_by_visitor
        return table

    def length_at(self, moves: int) -> int:
        """How many records there were just after that many moves."""
        steps = [r.seq for r in self.records if isinstance(r.body, Dealt | Moved)]
        if not steps:
            raise InvalidInput("bad-position", "the game has not been dealt")
        if not 0 <= moves < len(steps):
            raise InvalidInput(
                "bad-position", f"this game's positions run from 0 to {len(steps) - 1}, not {moves}"
            )
        return steps[moves] + 1

    def prefix(self, length: int) -> "Log":
        """A log of its own with the first `length` records."""
        log = Log(self.pack, self.records[0], self.lines[0])
        log.extend(self.records[1:length], self.lines[1:length])
        return log

    def fork(
        self,
        at: int,
        id: str,
        now: int = 0,
        command: str = "",
        *,
        visitor: bool = False,
        by: str | None = None,
        players: Mapping[str, str] | None = None,
    ) -> "Log":
        """`visitor` says that the operator did not make it, and so does `by`, a player's id."""
        check_players(self.table.created.setup, players or {})
        if by is not None:
            check_player_id(by)
        log = self.prefix(self.length_at(at))
        if log.table.seq >= LAST_FREE_SEQ:
            raise InvalidInput("too-long", "a fork from there would pass the limit on records")
        act = VISITOR if visitor or by else OPERATOR, Forked(self.id, at, dict(players or {}), by)
        record = replace(log.draft(act, now, command), game=id)
        log.append(record, encode(record))
        return log
