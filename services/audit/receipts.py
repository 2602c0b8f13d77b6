"""Receipts as players save them, and whether a log agrees with them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from littletown.events import limits
from littletown.events.canonical import canonical_json, receipt_message
from littletown.events.errors import DamagedLog, InvalidInput, LittleTownError, quoted
from littletown.events.records import Receipt
from littletown.services.audit.keys import is_signed
from littletown.services.audit.report import Mismatch, Report, refused
from littletown.services.files.disk import naming, read_bytes
from littletown.services.files.exports import json_entries

_MOST_VALUES = 100_000


def read_receipts(path: Path) -> list[Receipt]:
    """One receipt, a reply that holds one, or many of either as a JSON list or as JSON Lines."""
    with naming(path):
        return receipts_in(read_bytes(path, limits.GAME_FILE_BYTES))


def receipts_in(data: bytes) -> list[Receipt]:
    found: list[Receipt] = []
    for count, (line, entry) in enumerate(json_entries(data)):
        try:
            if count == _MOST_VALUES or len(entry) > 4 * limits.PACK_BYTES:
                raise DamagedLog("too-large", "it is too much for one file of receipts")
            found += _receipts_of(msgspec.json.decode(canonical_json(entry)))
        except (DamagedLog, msgspec.ValidationError) as error:
            cause = quoted(str(error), 160)[1:-1]
            raise InvalidInput("bad-receipt", f"line {line} is no receipt: {cause}") from None
    if not found:
        raise InvalidInput("bad-receipt", "there is no receipt in it")
    return found


def _receipts_of(value: object) -> Iterator[Receipt]:
    if isinstance(value, list):
        for item in value:
            yield from _receipts_of(item)
    elif isinstance(value, dict) and (held := value.get("receipt") or value.get("receipts")):
        yield from _receipts_of(held)
    else:
        yield msgspec.convert(value, Receipt)


def is_genuine(receipt: Receipt) -> bool:
    message = receipt_message(receipt.game, receipt.seq, receipt.hash)
    return is_signed(receipt.key, receipt.signature, message)


def check_genuine(receipt: Receipt, keys: Collection[str]) -> None:
    """With `keys`, one of them must have signed it."""
    which = f"the receipt for record {receipt.seq}"
    if not is_genuine(receipt):
        raise InvalidInput("bad-receipt", f"{which} was changed or made up: its signature is wrong")
    if keys and receipt.key not in keys:
        raise InvalidInput(
            "receipt-key", f"{which} is signed by {receipt.key}, which you did not pin"
        )


def receipt_failures(
    receipts: Iterable[Receipt], keys: Collection[str], *, alone: bool
) -> Iterator[Report]:
    """A report for each game in which one key signed two hashes for one record.

    Receipts that come `alone`, with no log, are also checked as a log's audit would check them.
    """
    first: dict[tuple[str, int, str], Receipt] = {}
    failed: set[str] = set()
    for receipt in sorted(receipts, key=lambda receipt: (receipt.game, receipt.seq)):
        game, seq = receipt.game, receipt.seq
        other = first.setdefault((game, seq, receipt.key), receipt)
        if game in failed or not (alone or other.hash != receipt.hash):
            continue
        try:
            check_genuine(receipt, keys)
            if other.hash != receipt.hash:
                check_genuine(other, keys)
                cause = f"the key {receipt.key} signed two different records for this place"
                raise Mismatch(seq, "two-histories", cause, other.hash, receipt.hash)
        except LittleTownError as error:
            failed.add(game)
            report = refused(error, f"the receipts of game {game}")
            yield replace(report, game=game, receipts=tuple(dict.fromkeys((other, receipt))))


def bearing_on(receipts: Iterable[Receipt], games: Sequence[str]) -> list[Receipt]:
    """`games` has each record's game. A parent's receipts count for the records that it shares."""
    ours = {
        receipt
        for receipt in receipts
        if receipt.game == games[-1]
        or (receipt.seq < len(games) and receipt.game == games[receipt.seq])
    }
    return sorted(ours, key=lambda receipt: (receipt.seq, receipt.key, receipt.signature))


def check_receipts(
    receipts: Sequence[Receipt], hashes: Sequence[str], keys: Collection[str], signer: str | None
) -> None:
    """`receipts` are in the order of their records, and `signer` is the key of the seal."""
    confirmed = -1
    for receipt in receipts:
        seq = receipt.seq
        check_genuine(receipt, keys)
        # Anyone can sign a receipt, so one by an unknown key is no proof against the referee.
        whose = "" if keys or receipt.key == signer else f" (signed by the key {receipt.key})"
        if seq >= len(hashes):
            cause = f"it is missing, and a receipt{whose} shows that the game went on"
            ends = f"a log that ends with record {len(hashes) - 1}"
            raise Mismatch(len(hashes), "cut-short", cause, f"records up to {seq}", ends)
        if hashes[seq] != receipt.hash:
            first = confirmed + 1
            which = "it was" if first >= seq else f"one of the records {first} to {seq} was"
            cause = f"it contradicts a receipt{whose}: {which} rewritten"
            raise Mismatch(seq, "contradicts-receipt", cause, receipt.hash, hashes[seq])
        confirmed = seq
