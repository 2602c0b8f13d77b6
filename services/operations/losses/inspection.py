"""Reads the whole journal, and holds it against every mark and every chain."""

from collections.abc import Callable
from contextlib import aclosing

import msgspec

from littletown.events.canonical import UNREADABLE, digest
from littletown.events.errors import DamagedLog, NewerFormat
from littletown.events.records import FIRST_PREV
from littletown.services.operations.losses.remains import Remains
from littletown.services.store.broker import Entry, Journal, LostRecords
from littletown.services.store.broker.losses import lost
from littletown.services.store.broker.marks import CHAINED
from littletown.services.store.broker.stream import describe


class Inspection(msgspec.Struct):
    losses: dict[str, LostRecords]
    """By subject."""
    gaps: int
    """How many numbers in the stream's sequence have no message, and aren't dealt with yet."""

    @property
    def sound(self) -> bool:
        return not (self.losses or self.gaps)


class _Body(msgspec.Struct, gc=False):
    pack: str = ""


class _Link(msgspec.Struct, gc=False):
    seq: int
    prev: str
    body: _Body


_decode_link = msgspec.json.Decoder(_Link).decode


class _Chains:
    """Follows each log's numbers and hashes. It is quick, so it only picks out logs to read."""

    def __init__(self, *, from_the_start: bool) -> None:
        self._from_the_start = from_the_start
        self._ends: dict[str, tuple[int, str]] = {}
        self._doubtful: set[str] = set()
        self._needed_packs: dict[str, str] = {}
        self._packs: dict[str, bool] = {}

    def take(self, entry: Entry, hash: str) -> None:
        subject = entry.subject
        if subject.startswith("pack."):
            self._packs[subject] = self._packs.get(subject) or subject == f"pack.{hash}"
        elif subject.startswith(CHAINED):
            try:
                link = _decode_link(entry.data)
            except UNREADABLE:
                self._doubtful.add(subject)
                return
            first = (0, FIRST_PREV) if self._from_the_start else (link.seq, link.prev)
            if (link.seq, link.prev) != self._ends.get(subject, first):
                self._doubtful.add(subject)
            self._ends[subject] = link.seq + 1, hash
            if subject.startswith("game.") and not link.seq and self._from_the_start:
                self._needed_packs[subject] = f"pack.{link.body.pack}"

    def doubtful(self) -> set[str]:
        packless = {game for game, pack in self._needed_packs.items() if not self._packs.get(pack)}
        return self._doubtful | packless

    def damaged_packs(self) -> list[str]:
        return [subject for subject, sound in self._packs.items() if not sound]


async def inspect(
    journal: Journal, each: Callable[[Entry], None] | None = None, *, most: int | None = None
) -> Inspection:
    """Every loss that isn't mended or accepted. `each` is given every entry that is read.

    With `most`, it reads only so many of the newest, unless NATS itself knows of a new gap.
    """
    losses = journal.losses
    await losses.survey()
    losses.marks.gather()
    await losses.read_notices()
    marks = losses.marks.newest(most or -1)
    state = (await describe(journal.link)).state
    end, count, after = state.last_seq, 0, 0
    if most and end - state.messages <= losses.gaps_dealt_with:
        after = max(end - most, 0)
    elif most:
        marks = losses.marks.newest()
    unseen = {(mark.subject, mark.hash) for mark in marks if mark.sequence > after}
    chains = _Chains(from_the_start=not after)
    async with aclosing(journal.scan(">", after=after)) as entries:
        async for entry in entries:
            count += entry.sequence <= end
            unseen.discard((entry.subject, hash := digest(entry.data)))
            chains.take(entry, hash)
            if each:
                each(entry)
    await losses.read_notices()
    found = {
        subject: lost(subject, "it does not match its hash")
        for subject in chains.damaged_packs()
        if subject not in losses.accepted
    }
    for subject in {*losses.held, *chains.doubtful(), *(subject for subject, _ in unseen)}:
        try:
            await losses.confirm(subject)
            if subject.startswith(CHAINED):
                (await Remains.stored(journal, subject)).chain.check_whole()
        except NewerFormat:
            continue
        except DamagedLog as error:
            found[subject] = error if isinstance(error, LostRecords) else lost(subject, str(error))
    return Inspection(
        dict(sorted(found.items())), max(end - after - count - losses.gaps_dealt_with, 0)
    )
