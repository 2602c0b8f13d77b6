"""The check for lost records."""

from collections.abc import AsyncIterator

from littletown.events.goods import counted
from littletown.services.operations.doctor.finding import Finding
from littletown.services.operations.losses import Inspection, inspect
from littletown.services.store.broker import Journal
from littletown.services.store.broker.identity import has_other_marks
from littletown.services.store.broker.losses import UNMARKED, WAY_OUT, owner

# A few seconds' reading, so that `doctor` can run every few minutes on a store of any size.
_RECENT = 100_000


async def check_losses(journal: Journal, *, thorough: bool = False) -> AsyncIterator[Finding]:
    found = await inspect(journal, most=None if thorough else _RECENT)
    marks = journal.losses.marks
    for text in losses_in_words(found):
        yield Finding("problem", "lost-records", f"{text}. {WAY_OUT}")
    if error := journal.losses.unusable:
        yield Finding("problem", error.code, str(error))
    elif found.sound:
        whole = thorough or await journal.end() <= _RECENT
        which = "the stored messages" if whole else f"the newest {_RECENT:,} messages"
        yield Finding("ok", "records", f"none of {which} is missing or damaged")
    if marks.failure:
        yield Finding("warning", "no-marks", marks.failure)
    elif journal.losses.unmarked:
        yield Finding("warning", "no-marks", UNMARKED)
    elif marks.path and has_other_marks(marks.path) and not await journal.end():
        yield Finding(
            "warning",
            "new-store",
            "this store is empty, and the data directory has been used with another; "
            "if you expected games here, check --nats, or restore a backup",
        )


def losses_in_words(found: Inspection) -> list[str]:
    texts = [
        f"lost records of {owner(subject)}: {error.why}" for subject, error in found.losses.items()
    ]
    if found.gaps:
        texts.append(
            f"the stream has gaps of {counted(found.gaps, 'message')} in all, "
            "which may have held the last moves of any game, or replaced a token"
        )
    return texts
