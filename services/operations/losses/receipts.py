"""Receipts as evidence of a loss. They need no mark, so they outlast the data directory."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from littletown.events.errors import InvalidInput
from littletown.events.records import LossAccepted, Receipt
from littletown.services.audit.receipts import check_genuine
from littletown.services.operations.losses.remains import Remains
from littletown.services.store.broker import Journal, LostRecords
from littletown.services.store.broker.marks import Mark


async def present_receipts(
    journal: Journal, receipts: Sequence[Receipt], keys: Collection[str]
) -> None:
    """Holds each game that lacks a record for which one of the referee's `keys` has signed."""
    if receipts and not keys:
        raise InvalidInput("receipt-key", "there is no referee's key here to check receipts with")
    for receipt in receipts:
        check_genuine(receipt, keys)
    await journal.losses.survey()
    for game in {receipt.game for receipt in receipts}:
        subject = f"game.{game}"
        remains = await Remains.stored(journal, subject)
        records = [remains.chain.decode(entry.data) for entry in remains.records]
        # A receipt for a place at or past an accepted loss may be for a record that was given up.
        accepted = [record.seq for record in records if isinstance(record.body, LossAccepted)]
        if subject in journal.losses.accepted:
            accepted.append(len(records))
        marks = [
            Mark(subject, 0, receipt.hash, receipt.seq)
            for receipt in receipts
            if receipt.game == game and all(receipt.seq < seq for seq in accepted)
        ]
        with suppress(LostRecords):
            await journal.losses.confirm(subject, *marks)
