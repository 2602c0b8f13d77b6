"""Append-only bytes for each subject, all in one stream, with a guard on every write.

All workarounds for a cluster of nats-server 2.9 are in this file, behind `on_old_cluster`.
"""

import asyncio
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from pathlib import Path

import msgspec

from littletown.events.canonical import digest
from littletown.events.errors import Conflict, Unreachable
from littletown.services.store.broker import api, bulk_copy, stream, trail
from littletown.services.store.broker.condition import Condition, examine
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.cursor import Sieve, pull
from littletown.services.store.broker.direct import DirectReader
from littletown.services.store.broker.entry import (
    GUARD,
    PREFIX,
    Entry,
    check_headers,
    full_pattern,
    full_subject,
    message_size,
)
from littletown.services.store.broker.health import WriteHealth
from littletown.services.store.broker.leader import Leader
from littletown.services.store.broker.link import TIMEOUT, NatsLink, NoAnswer, NoListener
from littletown.services.store.broker.losses import Losses, LostRecords
from littletown.services.store.broker.marks import CHAINED, NOTICES

# Reading a few messages one by one costs as much as making a consumer. Many is about one game.
_FEW_MESSAGES = 8
_MANY_MESSAGES = 200
# NATS goes through this many messages of other subjects in the time that following a trail takes.
_FAR_MESSAGES = 20_000
# How far back a follower can find the place where the journal was cut.
_FOLLOWED_KEPT = 1024
_WRITES_KEPT = 1024


class Overtaken(Conflict):
    """Someone else wrote to the subject first."""


_REFUSED = api.Ack(api.Fault(400, api.WRONG_LAST))
_decode_ack = msgspec.json.Decoder(api.Ack).decode


class Journal:
    """Subjects and patterns are relative to `littletown.log.`. Get one from `open_journal`.

    Reading or writing one subject raises `LostRecords` while it lacks a message that it once had.
    """

    def __init__(self, link: NatsLink, replicas: int, data_dir: Path | None = None) -> None:
        self.connection = link.client
        self.replicas = replicas
        self.link = link
        self.health = WriteHealth(link)
        self.direct = DirectReader(link, replicas)
        self._leader = Leader(link, replicas)
        self.losses = Losses(self, data_dir)
        self.writes = 0
        """How many entries `append` has stored."""
        self._writing = set[str]()
        self._latest_written = deque[int](maxlen=_WRITES_KEPT)

    def may_have_written(self, entry: Entry) -> bool:
        """For a new entry. A follower can be given one before its writer has had the answer."""
        return entry.subject in self._writing or entry.sequence in self._latest_written

    async def append(
        self, subject: str, data: bytes, *, after: int, headers: Mapping[str, str] | None = None
    ) -> int:
        """Store `data` if the subject's last entry is at `after` (0: none), and give its sequence.

        After `Unreachable` nothing was stored, unless its code is `outcome-unknown`.
        """
        self._writing.add(subject)
        try:
            sequence = await self._append(subject, data, after, headers)
        finally:
            self._writing.discard(subject)
        self.writes += 1
        self._latest_written.appendleft(sequence)
        self.losses.marks.wrote(Entry(subject, sequence, data, {}))
        await self.losses.note_first_message()
        return sequence

    async def append_unguarded(
        self, subject: str, data: bytes, headers: Mapping[str, str] | None = None
    ) -> int:
        """For mending, where NATS may not know a subject's end. It may store `data` twice."""
        self.losses.check_usable()
        name, deadline = full_subject(subject), time.monotonic() + api.PATIENCE
        while time.monotonic() < deadline:
            with suppress(NoAnswer, NoListener):
                reply = await self.link.request(name, data, dict(headers) if headers else None)
                ack = _decode_ack(reply)
                if not (fault := ack.error):
                    return ack.seq
                if not fault.passing:
                    raise api.refusal(self.link, fault)
            await asyncio.sleep(api.PAUSE)
        raise self._unknown()

    async def _append(
        self, subject: str, data: bytes, after: int, headers: Mapping[str, str] | None
    ) -> int:
        name = full_subject(subject)
        guarded = self._guard(after)
        if headers:
            check_headers(headers)
            guarded.update(headers)
        size = message_size(data, headers)
        self.check_size(size)
        if self.health.frozen:
            await self.health.check_writes()

        # When a 2.9 cluster refuses a write to a new subject, its replicas count that in memory.
        # One that is killed forgets the count, stores that many messages again, and disagrees
        # with the others on every sequence from then on. So we read before and after instead.
        unguarded = after == 0 and self._guard_leaks()
        sent = (dict(headers) if headers else None) if unguarded else guarded

        deadline = time.monotonic() + api.PATIENCE
        maybe_stored = False
        while True:
            retried = maybe_stored
            try:
                await self.losses.check(subject)
                self.losses.check_usable()
                if unguarded and await self._next(name, after):
                    ack = _REFUSED
                else:
                    insist = retried and not self._guard_leaks()
                    ack = _decode_ack(await self.link.request(name, data, sent, insist=insist))
                fault = ack.error
                if fault is None and not unguarded and not self._guard_leaks():
                    return ack.seq
                if fault and fault.err_code == api.WRONG_LAST and not retried:
                    raise _overtaken(subject)
                if fault is None or (fault.passing and fault.err_code not in api.UNTRIED):
                    maybe_stored = True
                # The entry that follows `after` shows who won: this try, an earlier one or a rival.
                if (maybe_stored or (fault and fault.in_the_way)) and (
                    winner := await self._next(name, after)
                ):
                    if winner.sequence == ack.seq or (retried and winner.data == data):
                        return winner.sequence
                    if not (fault and fault.passing):
                        raise _overtaken(subject)
            except NoAnswer:
                # Sending it again is safe, and the guard then tells whether it was stored.
                maybe_stored = True
            except NoListener:
                pass
            except Unreachable as error:
                if not maybe_stored:
                    raise
                if error.code == "store-full":
                    return await self._stored_earlier(name, data, after, error)
                # With no server at all there is no election to wait for, only a quick restart.
                deadline = min(deadline, time.monotonic() + TIMEOUT)
            else:
                if fault and not fault.passing and not fault.in_the_way:
                    refusal = api.refusal(self.link, fault)
                    self.health.refused(refusal, size)
                    raise refusal
            if time.monotonic() > deadline:
                if maybe_stored:
                    await self.health.unanswered()
                raise self._unknown() if maybe_stored else api.leaderless(self.link)
            await asyncio.sleep(api.PAUSE)

    async def _stored_earlier(self, name: str, data: bytes, after: int, full: Unreachable) -> int:
        """Settles a write that went unanswered as the embedded server's disk filled."""
        try:
            # Until the server has been restarted, the write may still be waiting inside it.
            async with asyncio.timeout(api.PATIENCE):
                while self.link.ignored.is_set() or not self.connection.is_connected:
                    await asyncio.sleep(api.PAUSE)
            winner = await self._next(name, after)
        except (Unreachable, TimeoutError):
            raise self._unknown() from None
        if winner and winner.data == data:
            return winner.sequence
        raise full

    async def extend(self, entries: Sequence[Entry], *, after: int) -> None:
        """Store copies of `entries` in their order, if the whole journal ends at `after`."""
        await self.losses.survey()
        if not await bulk_copy.copy(self.link, entries, after):
            raise _overtaken("the store")
        for sequence, entry in enumerate(entries, after + 1):
            self.losses.marks.saw(msgspec.structs.replace(entry, sequence=sequence))
        await self.losses.note_first_message()

    def check_size(self, size: int) -> None:
        if size > self.connection.max_payload:
            raise self.link.too_large(size)

    def _guard(self, after: int) -> dict[str, str]:
        """Optimistic locking: NATS refuses the write unless the subject still ends at `after`."""
        return {GUARD: str(after)}

    def _guard_leaks(self) -> bool:
        """Clusters before 2.10 can pass two writes with one guard (nats-server issue 4320)."""
        return self.on_old_cluster()

    def on_old_cluster(self) -> bool:
        return self.replicas > 1 and self.link.version < (2, 10)

    def _unknown(self) -> Unreachable:
        return Unreachable(
            "outcome-unknown",
            f"{self.link.where} stopped answering during a write, which may or may not have "
            "been stored; look again when it is back",
        )

    async def read(self, subject: str, *, after: int = 0) -> list[Entry]:
        """The subject's entries past `after`, with all that were acknowledged before the call."""
        losses = self.losses
        await losses.check(subject)
        marks, last = losses.marks.of(subject), await self.newest(subject)
        entries = await self._entries(subject, last, after)
        known = {entry.sequence: entry for entry in (*entries, *filter(None, [last]))}
        end = last.sequence if last else 0
        if (not last and (entries or after)) or any(
            mark.sequence not in known or digest(known[mark.sequence].data) != mark.hash
            for mark in marks
            if mark.sequence > after or mark.sequence >= end
        ):
            await losses.confirm(subject)
            # The store may only have been behind, or the messages may have been restored.
            return await self.surviving(subject, after=after)
        marked = {mark.sequence for mark in marks}
        for entry in entries[-1:] if subject.startswith(CHAINED) else entries:
            if entry.sequence not in marked:
                losses.marks.saw(entry)
        return entries

    async def _entries(self, subject: str, last: Entry | None, after: int) -> list[Entry]:
        """Takes the quickest way, which depends on how far apart they lie."""
        name, end = full_subject(subject), last.sequence if last else 0
        entries: list[Entry] = []
        # A trail is also the one quick way that notices a gap in the replica that answers.
        far = _FAR_MESSAGES if self.replicas == 1 else _FEW_MESSAGES
        if end > far and not after and (first := await self._next(name, 0)):
            entries, after = [first], first.sequence
        near = end - after <= far
        if last and entries and not near and (rest := await self._by_trail(last, after)):
            return entries + rest
        # A batch holds up all else on this connection while NATS looks, so it mustn't look far.
        return entries + [entry async for entry in self._up_to(last, name, after, batched=near)]

    async def _by_trail(self, last: Entry, first: int) -> list[Entry] | None:
        """All of a log but its first entry, which is at `first`, or None if it must be scanned."""
        if not last.subject.startswith(CHAINED) or self.on_old_cluster():
            return None
        if self.link.version < (2, 10):
            return await trail.back_from(self.link, self.direct, last, first)
        # It may once have been a 2.9 cluster. Of two writes with one guard, a trail misses the
        # winner, so they are counted. 2.9 itself would look at every subject for that.
        counts = await self.subjects(last.subject)
        rest = await trail.back_from(self.link, self.direct, last, first)
        return rest if rest and counts == {last.subject: 1 + len(rest)} else None

    async def surviving(self, subject: str, *, after: int = 0) -> list[Entry]:
        """As `read`, but it gives whatever is left of a subject that has lost messages."""
        last = await self.newest(subject)
        return [entry async for entry in self._up_to(last, full_subject(subject), after)]

    async def first(self, subject: str) -> Entry | None:
        """The first that is left. Only where there is none does it look for a loss."""
        if entry := await self._next(full_subject(subject), 0):
            return entry
        await self.losses.check(subject)
        if self.losses.marks.of(subject):
            await self.losses.confirm(subject)
        return None

    async def last(self, subject: str) -> Entry | None:
        await self.losses.check(subject)
        marks, last = self.losses.marks.of(subject), await self.newest(subject)
        if last and all(mark.sequence <= last.sequence for mark in marks):
            return last
        entries = await self.read(subject)
        return entries[-1] if entries else None

    async def newest(self, subject: str) -> Entry | None:
        """What NATS takes for the subject's last entry. None also if that can't be read."""
        last = await self._leader.get(last_by_subj=full_subject(subject))
        # After a cut, 2.9 may point at a sequence that another subject has taken since.
        return last if last and last.subject == subject else None

    async def has(self, pattern: str) -> bool:
        return await self._leader.get(last_by_subj=full_pattern(pattern)) is not None

    async def at(self, sequence: int) -> Entry | None:
        return await self._leader.get(seq=sequence) if 0 < sequence < 2**63 else None

    async def subjects(self, pattern: str) -> dict[str, int]:
        """How many entries each matching subject has."""
        name, counts, offset = full_pattern(pattern), dict[str, int](), 0
        while True:
            info = await stream.describe(self.link, subjects_filter=name, offset=offset)
            page = info.state.subjects or {}
            # Pages are sorted and subjects never go, so a new one can repeat a name but hide none.
            counts.update((key.removeprefix(PREFIX), n) for key, n in page.items())
            offset += len(page)
            if not page or offset >= info.total:
                return counts

    async def end(self) -> int:
        """The sequence of the newest entry of all, or 0."""
        return (await stream.describe(self.link)).state.last_seq

    async def created(self) -> str:
        """When the stream was made. On 2.9, an edit of the stream can make that later."""
        return (await stream.describe(self.link)).created

    def scan(self, pattern: str, *, after: int = 0) -> AsyncGenerator[Entry, None]:
        """The matching entries past `after`, up to the newest one when the scan starts."""
        return self._to_the_end(full_pattern(pattern), after)

    def follow(
        self, pattern: str, *, after: int = 0, sieve: Sieve | None = None
    ) -> AsyncGenerator[Entry, None]:
        """The matching entries past `after`, and each new one as it comes, exactly once.

        If the journal is cut meanwhile, it goes on from the cut. What a `sieve` skips is marked
        all the same, and may yet be given while NATS is in trouble.
        """
        return self._for_ever(full_pattern(pattern), after, sieve)

    async def check(self) -> None:
        """Raises the `Unreachable` that a move would meet now, as far as that is known."""
        await self.health.check_reads()
        try:
            await self.losses.survey()
            self.losses.check_usable()
        except LostRecords as error:
            # Damage that stops all play is an outage, like any other cause that no game can help.
            raise Unreachable(error.code, error.message) from None
        await self.health.check_writes()

    async def healthy(self) -> bool:
        try:
            await self.check()
        except Unreachable:
            return False
        return True

    async def condition(self) -> Condition:
        return await examine(self.link)

    async def _next(self, pattern: str, after: int) -> Entry | None:
        return await self._leader.get(seq=after + 1, next_by_subj=pattern)

    async def _to_the_end(self, pattern: str, after: int) -> AsyncGenerator[Entry, None]:
        # The leader says where the end is, because the consumer may sit on a replica that lags.
        last = await self._leader.get(last_by_subj=pattern)
        async with aclosing(self._up_to(last, pattern, after)) as entries:
            async for entry in entries:
                yield entry

    async def _up_to(
        self, last: Entry | None, pattern: str, after: int, *, batched: bool = False
    ) -> AsyncGenerator[Entry, None]:
        # NATS names no last message if that one is damaged, though earlier ones are there.
        while not last and (entry := await self._next(pattern, after)):
            yield entry
            after = entry.sequence
        steps = self._steps(pattern, after)
        while last and after < last.sequence:
            for _ in range(steps):
                entry = last if last.sequence == after + 1 else await self._next(pattern, after)
                entry = entry or await self._past_damage(pattern, after, last)
                if entry is None or entry.sequence > last.sequence:
                    return
                yield entry
                after = entry.sequence
                if after == last.sequence:
                    return
            # If this fails, as it may during an election, go further one by one.
            steps = _MANY_MESSAGES
            if batched and await self.direct.works():
                many = self.direct.batch(pattern, after)
            else:
                many = pull(self.link, pattern, after, wait=False)
            async with aclosing(many) as entries:
                async for entry in entries:
                    if entry.sequence > last.sequence:
                        return
                    if entry.sequence <= after:
                        continue
                    if self.replicas > 1 and entry.sequence != after + 1:
                        break
                    yield entry
                    after = entry.sequence
                    if after == last.sequence:
                        return

    async def _past_damage(self, pattern: str, after: int, last: Entry) -> Entry | None:
        """The first entry that can be reached, where NATS names a `last` but finds no next one.

        Its search gives up at a compressed block that it can't read, so we bisect for the far side.
        """
        low, high = after, last.sequence - 1
        entry = await self._next(pattern, high)
        while entry and low + 1 < high:
            middle = (low + high) // 2
            if found := await self._next(pattern, middle):
                entry, high = found, middle
            else:
                low = middle
        return entry

    def _steps(self, pattern: str, after: int) -> int:
        """How many messages to get from the leader, one by one, before a consumer is tried."""
        if self.on_old_cluster():
            # A former leader there may hold writes of its own in place of acknowledged ones.
            return sys.maxsize
        if self.replicas > 1 and pattern != f"{PREFIX}>":
            # A damaged replica keeps its gap, which shows only among all subjects' sequences.
            return sys.maxsize
        if self.replicas > 1 and self.link.unsettled:
            return _MANY_MESSAGES
        # A reader that is catching up has mostly missed only a few.
        return _FEW_MESSAGES if after else 1

    async def _for_ever(
        self, pattern: str, after: int, sieve: Sieve | None
    ) -> AsyncGenerator[Entry, None]:
        followed = deque[tuple[int, int, int]](maxlen=_FOLLOWED_KEPT)
        drops = self.link.drops

        def noted(entry: Entry) -> Entry:
            followed.append((after, entry.sequence, hash(entry.data)))
            if entry.subject == NOTICES or not self.on_old_cluster():
                self.losses.notice(entry)
            return entry

        while True:
            try:
                await self.losses.survey()
                if drops != (now := self.link.drops):
                    after, drops = await self._still_there(followed, after), now
                new = pull(
                    self.link, pattern, after, wait=True, sieve=sieve and self._marking(sieve)
                )
                async with aclosing(new) as entries:
                    async for entry in entries:
                        # A replica that lags starts at its own end, which may be before `after`.
                        if entry.sequence > after:
                            yield noted(entry)
                            after = entry.sequence
                # Keeps the feed moving even where no consumer can be made.
                for _ in range(_MANY_MESSAGES):
                    missed = await self._next(pattern, after)
                    if not missed or drops != self.link.drops:
                        break
                    yield noted(missed)
                    after = missed.sequence
            except Unreachable as error:
                if self.connection.is_closed or error.code == "nats-refused":
                    raise
            await asyncio.sleep(api.PAUSE)

    def _marking(self, sieve: Sieve) -> Sieve:
        losses, trusted = self.losses, not self.on_old_cluster()

        def skips(subject: str, message: Delivery) -> bool:
            skipped = sieve.skips(subject, message)
            if skipped and trusted and subject not in losses.held:
                losses.marks.passed(subject, message)
            return skipped

        return Sieve(skips, sieve.rest)

    async def _still_there(self, followed: deque[tuple[int, int, int]], after: int) -> int:
        """Where a follower goes on.

        For each of its last entries, `followed` has its place before it, the sequence and a hash.
        """
        if self.replicas > 1:
            # A new leader may be behind for a moment, and a cluster mends one server's cut itself.
            return after
        while followed:
            _, sequence, data_hash = followed[-1]
            if (entry := await self.at(sequence)) and hash(entry.data) == data_hash:
                return sequence
            after = followed.pop()[0]
        return min(after, await self.end())


def _overtaken(subject: str) -> Overtaken:
    return Overtaken("overtaken", f"someone else wrote to {subject} first")
