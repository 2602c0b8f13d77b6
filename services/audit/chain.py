"""Where the hash chain breaks, the record to blame may be on either side of the break."""

from collections.abc import Iterable

from littletown.events.canonical import digest, encode, seal_message
from littletown.events.records import Created, Forked, Receipt, Record, Sealed
from littletown.services.audit.keys import is_signed
from littletown.services.audit.receipts import is_genuine
from littletown.services.audit.record_checks import shown
from littletown.services.audit.report import Mismatch


def blame(
    before: Record, record: Record, after: Record | None, receipts: Iterable[Receipt]
) -> Mismatch:
    """`record` has the right number, and does not hold the hash of `before`, which is sound."""
    head, seq = digest(encode(before)), record.seq
    cause = f"it does not hold the hash of record {before.seq}"
    later = Mismatch(seq, "broken-chain", cause, head, _plain(record.prev))
    if record.game != before.game and not (
        isinstance(before.body, Created | Forked) or isinstance(record.body, Forked)
    ):
        cause = "it belongs to another game"
        return Mismatch(seq, "wrong-game", cause, shown(before.game), shown(record.game))
    if any(receipt.hash == head and is_genuine(receipt) for receipt in receipts):
        return later
    vouched = _is_vouched_for(record, after)
    if vouched is False or _looks_typed(record.prev, head):
        return later
    cause = (
        f"it was changed or replaced: its hash is not the one that record {seq} holds"
        if vouched
        else f"it or record {seq} was changed, and nothing after them tells which"
    )
    return Mismatch(before.seq, "broken-chain", cause, record.prev, head)


def _is_vouched_for(record: Record, after: Record | None) -> bool | None:
    """Whether what follows confirms `record` as it stands. None where nothing follows."""
    body = record.body
    if isinstance(body, Sealed) and body.key and body.signature:
        return is_signed(body.key, body.signature, seal_message(record))
    if after is None or after.seq != record.seq + 1:
        return None
    return after.prev == digest(encode(record))


def _looks_typed(found: str, expected: str) -> bool:
    """Whether `prev` was edited by hand. A real hash matches another in about 4 of 64 digits."""
    if len(found) != len(expected) or found.strip("0123456789abcdef") or len(set(found)) < 6:
        return True
    return sum(one == other for one, other in zip(found, expected, strict=True)) >= 32


def _plain(prev: str) -> str:
    return prev if prev.isascii() and prev.isalnum() and len(prev) <= 64 else shown(prev)
