"""Finds the messages that NATS acknowledged and no longer has, and holds their subjects.

A loss is a mark whose message is not on its subject. It is found by its hash, because NATS uses
sequences again after a cut. Whoever finds one puts a notice in the journal, for the referees that
lack the mark. It ends when the message is back, or when a later notice gives it up.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from littletown.events.canonical import UNREADABLE, digest
from littletown.events.errors import DamagedLog, Unreachable
from littletown.services.store.broker.entry import Entry
from littletown.services.store.broker.identity import has_other_marks, marks_file, store_names
from littletown.services.store.broker.link import TIMEOUT
from littletown.services.store.broker.marks import BOOKKEEPING, NOTICES, Mark, Marks
from littletown.services.store.broker.stream import Info, describe
from littletown.services.store.lock import FailFastLock

if TYPE_CHECKING:
    from littletown.services.store.broker.journal import Journal

WAY_OUT = (
    "`littletown restore --missing FILE` brings them back from a backup or an export, "
    "and `littletown restore --accept-loss REASON` gives them up"
)
UNMARKED = (
    "the data directory has marks of another store and none of this one, so it can't show what "
    "this one has lost until now; if you meant the same store, check it with "
    "`littletown restore --missing` and your last backup"
)
_OWNERS = {
    "seats": "the tokens of game {}",
    "bots": "the bots of game {}",
    "play": "the bots of game {}",
    "claim": "the reserved id {}",
    "operator": "the operator's token",
}

_log = logging.getLogger("littletown.broker")


class LostRecords(DamagedLog):
    """The store had records that are now missing or can't be read."""

    why = ""


def owner(subject: str) -> str:
    """What a subject holds, in words."""
    kind, _, id = subject.partition(".")
    return _OWNERS.get(kind, kind + " {}").format(id)


def lost(subject: str, why: str) -> LostRecords:
    error = LostRecords(
        "lost-records",
        f"the store has lost records of {owner(subject)}: {why}. "
        "`littletown doctor` shows the way out",
    )
    error.why = why
    return error


class Notice(msgspec.Struct, omit_defaults=True):
    """`gaps` counts the holes in the sequence of the stream `store` that are now dealt with."""

    missing: list[Mark] = []
    given_up: list[Mark] = []
    subjects: list[str] = []
    """Those whose loss the operator has accepted, for this `reason` and at this `time`."""
    reason: str = ""
    time: int = 0
    store: str = ""
    gaps: int = 0


class Losses:
    """With no `data_dir`, marks last only as long as the process."""

    def __init__(self, journal: "Journal", data_dir: Path | None) -> None:
        self.epoch = 0
        """It rises whenever what was read earlier may no longer be what is stored."""
        self.marks = Marks(None)
        self.unmarked = False
        """Whether the store had messages and no marks when we met it, while another has marks."""
        self._names: list[str] = []
        self._marks_file: Path | None = None
        self.held: dict[str, set[Mark]] = {}
        """The missing marks of each subject that may not be read or written."""
        self.restart_server: Callable[[], Awaitable[None]] | None = None
        """Set for the embedded server."""
        self._journal = journal
        self._data_dir = data_dir
        self._surveyed_at = -1
        self._restart_failed = False
        self._surveying = FailFastLock()
        self._forget_notices()

    def _forget_notices(self) -> None:
        self.unusable: LostRecords | None = None
        """Set where a damaged block makes NATS acknowledge writes that it can't read again."""
        self.last_notice = 0
        self.gaps_dealt_with = 0
        self.accepted: set[str] = set()
        self._told: set[Mark] = set()
        self._given_up: set[tuple[str, str]] = set()

    @property
    def store(self) -> str:
        """What all referees call this store."""
        return self._names[0] if self._names else ""

    async def check(self, subject: str) -> None:
        """Raises `LostRecords` if the subject is held. It asks NATS only then, or after a drop."""
        if self._surveyed_at != self._journal.link.drops:
            await self.survey()
        if subject in self.held:
            await self.confirm(subject)

    async def confirm(self, subject: str, *evidence: Mark) -> None:
        """Holds the subject against all evidence, and raises `LostRecords` if it falls short."""
        if missing := await self._examine(subject, evidence):
            raise lost(subject, _in_words(missing))

    async def survey(self) -> None:
        """Once for each connection, looks for a cut: from the newest mark to one that holds."""
        async with self._surveying:
            if self._journal.link.drops == self._surveyed_at:
                return
            drops, info = await self._sound_stream()
            self._open_marks(info)
            self._forget_notices()
            self.held = {}
            await self.read_notices()
            marks = self.marks.newest(most=1)
            if marks and not await self._is_in_place(marks[0]):
                for mark in self.marks.newest():
                    # After a cut, a lost message and a later one may have the same sequence.
                    if await self._is_in_place(mark):
                        break
                    await self._examine(mark.subject)
            self._surveyed_at = drops
            self.epoch += 1

    def _open_marks(self, info: Info) -> None:
        names = store_names(info)
        path = self._data_dir and marks_file(self._data_dir, names)
        is_new = path != self._marks_file if path else set(names).isdisjoint(self._names)
        self._names, self._marks_file = names, path
        if is_new:
            self.marks.close()
            self.marks = Marks(path)
        self.marks.gather()
        if is_new and (path := self.marks.path):
            has_none = info.state.messages > 0 and not self.marks.newest(most=1)
            self.unmarked = has_none and has_other_marks(path)
            if self.unmarked:
                _log.warning("%s", UNMARKED)

    async def note_first_message(self) -> None:
        """Call it after a write. A store that was empty has gained its more lasting name."""
        if len(self._names) == 1 and self._data_dir:
            # The write is stored, so its answer must neither fail nor wait long for this.
            with suppress(Unreachable, TimeoutError):
                async with asyncio.timeout(TIMEOUT):
                    names = store_names(await describe(self._journal.link))
                if self.store in names:
                    self._names = names
                    marks_file(self._data_dir, names)

    async def _sound_stream(self) -> tuple[int, Info]:
        """The number of this connection, and the stream's description.

        When 2.9 has cut a block at a damaged message, it counts that message's sequence as used.
        It then acknowledges writes that it can never read again, unless it is restarted first.
        """
        journal, link, restart = self._journal, self._journal.link, self.restart_server
        while True:
            await link.wait_until_connected()
            drops, info = link.drops, await describe(link)
            end = info.state.last_seq
            alone_and_old = journal.replicas == 1 and link.version < (2, 10)
            if not alone_and_old or info.state.messages == end or await journal.at(end):
                self._restart_failed = False
                return drops, info
            if not restart or self._restart_failed:
                self._restart_failed = True
                raise _unusable(link.where)
            await restart()
            restart = None

    async def read_notices(self) -> None:
        for entry in await self._journal.surviving(NOTICES, after=self.last_notice):
            self._take_notice(entry)

    def notice(self, entry: Entry) -> None:
        """Is given each new entry by a follower, so that its marks cover other referees' writes."""
        if entry.subject == NOTICES:
            self._hold(_notice_in(entry).missing)
        elif entry.subject not in self.held:
            self.marks.saw(entry)

    async def tell(self, notice: Notice) -> None:
        """It reads the notice back, which shows whether the store still keeps what it is given."""
        if self.unusable:
            return
        sequence = await self._journal.append_unguarded(NOTICES, msgspec.json.encode(notice))
        if self._journal.replicas == 1 and not await self._journal.at(sequence):
            self.unusable = _unusable(self._journal.link.where)
        await self.read_notices()

    def check_usable(self) -> None:
        if self.unusable:
            raise self.unusable.with_traceback(None)

    def _take_notice(self, entry: Entry) -> None:
        if entry.sequence <= self.last_notice:
            return
        self.last_notice, notice = entry.sequence, _notice_in(entry)
        self._told.update(notice.missing)
        self._given_up.update((mark.subject, mark.hash) for mark in notice.given_up)
        self.accepted.update(notice.subjects)
        self.gaps_dealt_with += notice.gaps if notice.store in self._names else 0
        self._hold(notice.missing)

    def _hold(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            if mark not in (held := self.held.setdefault(mark.subject, set())):
                held.add(mark)
                self.epoch += 1

    async def _is_in_place(self, mark: Mark) -> bool:
        entry = await self._journal.at(mark.sequence)
        return bool(entry and (entry.subject, digest(entry.data)) == (mark.subject, mark.hash))

    async def _examine(self, subject: str, evidence: Iterable[Mark] = ()) -> set[Mark]:
        if subject in BOOKKEEPING:
            return set()
        await self.read_notices()
        own = self.marks.of(subject)
        expected = {*own, *evidence, *self.held.get(subject, ())}
        entries, missing = await self._compare(subject, expected)
        if missing - self._told and self._journal.replicas > 1:
            # A new leader may still be catching up, and a deposed one may still be answering.
            await asyncio.sleep(TIMEOUT)
            entries, missing = await self._compare(subject, expected)
        if untold := missing - self._told:
            _log.error("%s", lost(subject, _in_words(missing)))
            self._hold(missing)
            try:
                await self.tell(Notice(list(untold)))
            except Unreachable as error:
                if error.code != "store-full":
                    raise
                self._told |= untold
        if missing:
            self.held[subject] = missing
            return missing
        if self.held.pop(subject, None) is not None:
            self.epoch += 1
        # What was restored has another sequence now, and what was given up has none.
        places = {(entry.sequence, digest(entry.data)) for entry in entries}
        if outdated := [mark for mark in own if (mark.sequence, mark.hash) not in places]:
            self.marks.drop(outdated)
            self.epoch += 1
            for entry in entries:
                self.marks.saw(entry)
        return missing

    async def _compare(self, subject: str, expected: set[Mark]) -> tuple[list[Entry], set[Mark]]:
        entries = await self._journal.surviving(subject)
        hashes = {digest(entry.data) for entry in entries}
        missing = {
            mark
            for mark in expected
            if mark.hash and mark.hash not in hashes and (subject, mark.hash) not in self._given_up
        }
        if entries and not missing and not await self._journal.newest(subject):
            # NATS knows of a later message that it can't read. Nobody knows its hash.
            missing.add(Mark(subject, 0, ""))
        return entries, missing


def _unusable(where: str) -> LostRecords:
    return LostRecords(
        "lost-records",
        f"{where} has a damaged block, and would lose every write until it is restarted. "
        "If a restart doesn't help, restore your last good backup into an empty store",
    )


def _notice_in(entry: Entry) -> Notice:
    with suppress(*UNREADABLE):
        return msgspec.json.decode(entry.data, type=Notice)
    return Notice()


def _in_words(missing: set[Mark]) -> str:
    if numbers := [mark.seq for mark in missing if mark.seq is not None]:
        return f"it had reached record {max(numbers)}, which is gone"
    if all(mark.hash for mark in missing):
        return "a message is gone" if len(missing) == 1 else f"{len(missing)} messages are gone"
    return "its newest message can't be read"
