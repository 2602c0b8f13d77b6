"""An entrant's receipts for pairings and results, and whether an archive agrees with them."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import msgspec

from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events.canonical import canonical_json, digest
from littletown.events.errors import DamagedLog, InvalidInput, quoted
from littletown.events.tournament import TournamentReceipt, tournament_receipt_message
from littletown.services.audit.keys import Key, is_signed
from littletown.services.files.disk import naming, read_bytes
from littletown.services.files.exports import json_entries


def entrant_receipts(
    tournament: Tournament, lines: Sequence[bytes], name: str, key: Key
) -> list[TournamentReceipt]:
    """One for each pairing that names the entrant, and for each record about their tables."""
    player = tournament.player(name)
    seqs = []
    for round in tournament.rounds:
        if table := player.tables.get(round.number):
            seqs += [round.seq, *(record.seq for record in table.records)]
        elif player.name in round.byes:
            seqs.append(round.seq)
    receipts = []
    for seq in sorted(seqs):
        hash = digest(lines[seq])
        signature = key.sign(tournament_receipt_message(tournament.id, seq, hash))
        receipts.append(TournamentReceipt(tournament.id, seq, hash, key.public, signature))
    return receipts


def read_tournament_receipts(path: Path) -> list[TournamentReceipt]:
    """Single receipts or lists of them, in JSON or JSON Lines. A game's receipts give none."""
    found: list[TournamentReceipt] = []
    with naming(path):
        for line, entry in json_entries(read_bytes(path, limits.GAME_FILE_BYTES)):
            try:
                value = msgspec.json.decode(canonical_json(entry))
                items = value if isinstance(value, list) else [value]
                if not found and not any(map(_names_a_tournament, items)):
                    return []
                found += msgspec.convert(items, list[TournamentReceipt])
            except (DamagedLog, msgspec.ValidationError) as error:
                cause = quoted(str(error), 160)[1:-1]
                raise InvalidInput("bad-receipt", f"line {line} is no receipt: {cause}") from None
    return found


def check_receipts(
    receipts: Iterable[TournamentReceipt], hashes: Sequence[str], keys: Collection[str], signer: str
) -> None:
    """`hashes` are of the log's records, `keys` are pinned, and `signer` signed the log."""
    for receipt in receipts:
        seq, which = receipt.seq, f"the receipt for record {receipt.seq}"
        message = tournament_receipt_message(receipt.tournament, seq, receipt.hash)
        if not is_signed(receipt.key, receipt.signature, message):
            raise InvalidInput("bad-receipt", f"{which} has a wrong signature")
        if keys and receipt.key not in keys:
            raise InvalidInput(
                "receipt-key", f"{which} is signed by {receipt.key}, not a pinned key"
            )
        # Anyone can sign a receipt, so one by an unknown key is no proof against the director.
        if not keys and receipt.key != signer:
            which += f" (signed by the key {receipt.key})"
        if seq >= len(hashes):
            cause = f"it ends with record {len(hashes) - 1}, and {which} shows that it went on"
            raise DamagedLog("cut-short", cause).at(len(hashes))
        if hashes[seq] != receipt.hash:
            cause = f"it contradicts {which}: that record or an earlier one was rewritten"
            raise DamagedLog("contradicts-receipt", cause).at(seq)


def _names_a_tournament(value: object) -> bool:
    return isinstance(value, dict) and {"tournament", "signature"} <= value.keys()
