"""One log's audit, from its bytes to its report."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from os import PathLike
from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import AddedKey, Table
from littletown.events.canonical import digest
from littletown.events.errors import (
    DamagedLog,
    InvalidInput,
    LittleTownError,
    NewerFormat,
    NotFound,
    quoted,
)
from littletown.events.records import (
    PLAYER,
    Aborted,
    Created,
    Forked,
    Moved,
    Receipt,
    Record,
    Resigned,
)
from littletown.events.text import name_key
from littletown.services.audit.chain import blame
from littletown.services.audit.findings import with_findings
from littletown.services.audit.interventions import INTERVENTIONS, intervention, on_trust
from littletown.services.audit.receipts import bearing_on, check_receipts
from littletown.services.audit.record_checks import check_first, shown, take
from littletown.services.audit.report import (
    Fork,
    Intervention,
    Mismatch,
    Report,
    failure_of,
    refused,
)
from littletown.services.audit.seats import Pins, by_name_key, pin_labels, seats_of
from littletown.services.files.exports import check_uncut, open_export, write_export


class Evidence(NamedTuple):
    """What the auditor brings: receipts, the referee's keys, and the players' by `name_key`."""

    receipts: Sequence[Receipt]
    keys: Collection[str]
    players: Mapping[str, Collection[str]]

    @staticmethod
    def of(receipts: Iterable[Receipt], keys: Iterable[str], players: Pins | None) -> "Evidence":
        pinned = {key.strip().lower() for key in ([keys] if isinstance(keys, str) else keys)}
        return Evidence(tuple(receipts), pinned, by_name_key(players or {}))


def audit(
    data: bytes | Log,
    *,
    receipts: Iterable[Receipt] = (),
    keys: Iterable[str] = (),
    players: Pins | None = None,
) -> Report:
    """Audits an export. Whatever is wrong with it is in the report, and is never raised.

    `keys` are public keys in hexadecimal, one of which must have signed the log. Receipts of other
    games are passed over: the report lists those that were checked. `players` has a key, or
    several, for each seat whose every act must be signed by it. A pin is by the player's id or the
    seat's name, and fails if it has no seat.
    """
    if isinstance(data, str | PathLike):
        cause = "audit takes an export's bytes, as from Path.read_bytes(), and not a path or text"
        raise InvalidInput("bad-file", cause)
    report, _ = examine(data, Evidence.of(receipts, keys, players))
    seated = {each for seat in report.seats for each in pin_labels(seat.name, seat.player)}
    if report.ok and (absent := [name for name in players or () if name_key(name) not in seated]):
        cause = f"you pinned a key for {quoted(absent[0])}, who has no seat in this game"
        return replace(refused(NotFound("no-such-player", cause)), game=report.game)
    return report


def examine(data: bytes | Log, evidence: Evidence) -> tuple[Report, Sequence[str]]:
    """The report, and the hashes of the sound records. Pins for other names are passed over."""
    walk = _Walk(evidence, isinstance(data, Log))
    try:
        report = walk.through(write_export(data) if isinstance(data, Log) else data)
    except LittleTownError as error:
        seq = error.seq if isinstance(error, DamagedLog) else None
        numbers = walk.line_numbers
        line = numbers[seq] if seq is not None and seq < len(numbers) else None
        report = Report(
            ok=False,
            status="failed",
            game=walk.records[-1].game if walk.records else None,
            failure=failure_of(error, line),
            receipts=tuple(walk.own_receipts()),
        )
    return report, walk.hashes


def check_log(log: Log | bytes) -> None:
    """Raises `DamagedLog` unless the log passes its audit. An unfinished one may pass."""
    if failure := audit(log).failure:
        kind = NewerFormat if failure.code == "newer-format" else DamagedLog
        error = kind(failure.code, str(failure))
        error.seq = failure.seq
        raise error


class _Walk:
    """`records` and `hashes` are those that were found sound so far."""

    def __init__(self, evidence: Evidence, live: bool) -> None:
        self.receipts, self.keys, self.players = evidence
        self.live = live
        self.interventions: list[Intervention] = []
        self.added_keys: dict[AddedKey, None] = {}
        self.unsigned_resignations = 0
        self.line_numbers: Sequence[int] = ()
        self.records: list[Record] = []
        self.hashes: list[str] = []

    def through(self, data: bytes) -> Report:
        table = self._decide_all(data)
        receipts = self.own_receipts()
        signer = table.sealed.key if table.sealed else None
        check_receipts(receipts, self.hashes, self.keys, signer)
        # A log straight from the store may have ended a moment before its seal is written.
        if not self.live:
            check_uncut(table)
        if self.keys:
            _check_pinned(table, receipts, self.keys)
        return with_findings(self._report(table, receipts, signer), table)

    def own_receipts(self) -> list[Receipt]:
        if not (self.receipts and self.records):
            return []
        return bearing_on(self.receipts, [record.game for record in self.records])

    def _decide_all(self, data: bytes) -> Table:
        pack, records, self.line_numbers = open_export(data)
        before, line = next(records)
        if before.seq:
            raise _out_of_place(before, 0)
        if isinstance(before.body, Created) and before.body.pack != pack.hash:
            cause = "the file's pack is not the one that this record pins"
            raise Mismatch(0, "wrong-pack", cause, before.body.pack, pack.hash)
        try:
            table = Table.open(before, digest(line), pack)
        except DamagedLog as error:
            raise error.at(0) from None
        check_first(before)
        self.records.append(before)
        self.hashes.append(table.head)
        commands: set[str] = set()
        for seq, (record, line) in enumerate(records, 1):
            if table.sealed:
                cause = "it comes after the seal"
                raise Mismatch(seq, "after-seal", cause, "the end of the file", "another record")
            if record.seq != seq:
                raise _out_of_place(record, seq)
            if record.prev != table.head:
                raise blame(before, record, _peek(records), self.receipts)
            kind = type(record.body)
            if kind is Forked and any(r.game == record.game for r in self.records):
                cause = "a fork has an id of its own"
                raise Mismatch(seq, "wrong-game", cause, "a new id", shown(record.game))
            take(table, before, record, digest(line), commands)
            self.records.append(before := record)
            self.hashes.append(table.head)
            if kind is not Moved or table.added_keys:
                self._note(record, table)
        return table

    def _note(self, record: Record, table: Table) -> None:
        declined = type(record.body) is Aborted and record.actor.startswith(PLAYER)
        if type(record.body) in INTERVENTIONS and not declined:
            self.interventions.append(intervention(record, table))
        if declined or type(record.body) is Resigned:
            self.unsigned_resignations += not record.signature
        # A fork's table forgets its parent's keys.
        if table.added_keys:
            self.added_keys[table.added_keys[-1]] = None

    def _report(self, table: Table, receipts: Sequence[Receipt], signer: str | None) -> Report:
        seats = seats_of(table, self.records, list(self.added_keys), self.players)
        ended = table.aborted is None
        return Report(
            ok=True,
            status="unfinished" if not table.sealed else "finished" if ended else "aborted",
            game=table.game,
            records=len(self.records),
            moves=table.moves,
            head=table.head,
            results=table.sealed.results if table.sealed else (),
            deal=table.created.deal,
            commitment=table.created.commitment,
            nonces=tuple(name for name, nonce in table.nonces.items() if nonce),
            key=signer,
            pinned=signer in self.keys,
            forks=tuple(
                Fork(record.game, record.body.parent, record.body.at, before.game)
                for before, record in pairwise(self.records if table.forked else ())
                if isinstance(record.body, Forked)
            ),
            receipts=tuple(receipts),
            on_trust=on_trust(self.interventions, self.unsigned_resignations),
            signed=tuple(seat.name for seat in seats if 0 < seat.acts == seat.signed_acts),
            seats=seats,
            interventions=tuple(self.interventions),
        )


def _peek(records: Iterator[tuple[Record, bytes]]) -> Record | None:
    try:
        return next(records)[0]
    except (DamagedLog, StopIteration):
        return None


def _out_of_place(record: Record, seq: int) -> Mismatch:
    cause = "it is missing, or records were repeated, moved or renumbered"
    return Mismatch(seq, "out-of-order", cause, f"record {seq}", f"record {record.seq}")


def _check_pinned(table: Table, receipts: Sequence[Receipt], keys: Collection[str]) -> None:
    """Fails unless a pinned key signed the log's last record, in a seal or a receipt."""
    if not table.sealed:
        if not receipts or receipts[-1].seq < table.seq:
            raise InvalidInput(
                "not-signed",
                "the log is unfinished or cut short, so no seal shows that the pinned key signed "
                "it, and no receipt for its last record was given",
            )
    elif (signer := table.sealed.key) not in keys:
        code, cause = (
            ("wrong-key", "the seal is signed by a key that you didn't pin")
            if signer
            else ("not-signed", "the seal is unsigned")
        )
        raise Mismatch(table.seq, code, cause, " or ".join(sorted(keys)), signer or "no key")
