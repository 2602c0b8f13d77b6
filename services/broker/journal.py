"""Append-only bytes for each subject, all in one stream, with a guard on every write."""

import asyncio
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

import msgspec
from nats.aio.client import Client

from littletown.events.errors import Conflict, InvalidInput, Unreachable
from littletown.services.broker import api, stream
from littletown.services.broker.cursor import pull
from littletown.services.broker.entry import Entry, check_headers, full_pattern, full_subject
from littletown.services.broker.link import Link, NoAnswer, NoListener

# The guard and the lines around the headers, which count toward the server's limit.
_FRAMING_BYTES = 80


class Overtaken(Conflict):
    """Someone else wrote to the subject first."""


class _Ack(api.Reply):
    seq: int = 0


_decode_ack = msgspec.json.Decoder(_Ack).decode


class Journal:
    """Subjects and patterns are relative to `littletown.log.`. Get one from `open_journal`."""

    def __init__(self, link: Link, replicas: int) -> None:
        self.connection: Client = link.client
        self.replicas = replicas
        self._link = link

    async def append(
        self, subject: str, data: bytes, *, after: int, headers: Mapping[str, str] | None = None
    ) -> int:
        """Store `data` if the subject's last entry is at `after` (0: none), and give its position.

        After `Unreachable` nothing was stored, unless its code is `outcome-unknown`.
        """
        name = full_subject(subject)
        guarded = self._guard(after)
        size = len(data) + _FRAMING_BYTES
        if headers:
            check_headers(headers)
            guarded.update(headers)
            size += sum(len(f"{key}: {value}\r\n".encode()) for key, value in headers.items())
        if size > self.connection.max_payload:
            raise InvalidInput(
                "too-large",
                f"this takes {size:,} bytes and {self._link.where} allows "
                f"{self.connection.max_payload:,} in a message; raise its max_payload",
            )

        deadline = time.monotonic() + api.PATIENCE
        maybe_stored = False
        while True:
            try:
                ack = _decode_ack(await self._link.request(name, data, guarded))
                fault = ack.error
                if fault is None and not self._guard_leaks():
                    return ack.seq
                if fault is None:
                    # Stored, but perhaps behind a rival, or behind an earlier try of our own.
                    retried, maybe_stored = maybe_stored, True
                    winner = await self._next(name, after)
                    if winner and (winner.position == ack.seq or (retried and winner.data == data)):
                        return winner.position
                    if winner:
                        raise _overtaken(subject)
                elif fault.err_code == api.WRONG_LAST and not maybe_stored:
                    raise _overtaken(subject)
                elif fault.err_code in (api.WRONG_LAST, api.WRITE_IN_FLIGHT):
                    # The write in the way may be our own, or one that will yet fail.
                    if winner := await self._next(name, after):
                        if maybe_stored and winner.data == data:
                            return winner.position
                        raise _overtaken(subject)
                elif not fault.passing:
                    # A full store refuses a retry even if the first try took the last of its room.
                    if maybe_stored and (own := await self._next(name, after)) and own.data == data:
                        return own.position
                    maybe_stored = False
                    raise api.refusal(self._link, fault)
                elif fault.err_code not in api.UNTRIED:
                    maybe_stored = True
            except NoAnswer:
                # Sending it again is safe, and the guard then tells whether it was stored.
                maybe_stored = True
            except NoListener:
                pass
            except Unreachable:
                if not maybe_stored:
                    raise
            if time.monotonic() > deadline or self.connection.is_closed:
                raise self._unknown() if maybe_stored else api.leaderless(self._link)
            await asyncio.sleep(api.PAUSE)

    def _guard(self, after: int) -> dict[str, str]:
        """The only lock there is: NATS refuses the write unless the subject still ends here."""
        return {"Nats-Expected-Last-Subject-Sequence": str(after)}

    def _guard_leaks(self) -> bool:
        """Clusters before 2.10 can pass two writes with one guard (nats-server issue 4320)."""
        if self.replicas == 1:
            return False
        version = self.connection.connected_server_version
        return (version.major, version.minor) < (2, 10)

    def _unknown(self) -> Unreachable:
        return Unreachable(
            "outcome-unknown",
            f"{self._link.where} stopped answering during a write, which may or may not have "
            "been stored; look again when it is back",
        )

    async def read(self, subject: str, *, after: int = 0) -> list[Entry]:
        """The subject's entries past `after`, with all that were acknowledged before the call."""
        return [entry async for entry in self._to_the_end(full_subject(subject), after)]

    async def first(self, subject: str) -> Entry | None:
        return await self._next(full_subject(subject), 0)

    async def last(self, subject: str) -> Entry | None:
        return await api.get(self._link, last_by_subj=full_subject(subject))

    async def at(self, position: int) -> Entry | None:
        return await api.get(self._link, seq=position) if 0 < position < 2**63 else None

    async def subjects(self, pattern: str) -> dict[str, int]:
        """How many entries each matching subject has."""
        name, counts, offset = full_pattern(pattern), dict[str, int](), 0
        while True:
            info = await stream.describe(self._link, subjects_filter=name, offset=offset)
            page = info.state.subjects or {}
            # Pages are sorted and subjects never go, so a new one can repeat a name but hide none.
            counts.update((key.removeprefix(stream.PREFIX), n) for key, n in page.items())
            offset += len(page)
            if not page or offset >= info.total:
                return counts

    async def end(self) -> int:
        """The position of the newest entry of all, or 0."""
        return (await stream.describe(self._link)).state.last_seq

    def scan(self, pattern: str, *, after: int = 0) -> AsyncGenerator[Entry, None]:
        """The matching entries past `after`, up to the newest one when the scan starts."""
        return self._to_the_end(full_pattern(pattern), after)

    def follow(self, pattern: str, *, after: int = 0) -> AsyncGenerator[Entry, None]:
        """The matching entries past `after`, and each new one as it comes, exactly once."""
        return self._for_ever(full_pattern(pattern), after)

    async def healthy(self) -> bool:
        """Whether the stream has a leader that answers now."""
        if not self.connection.is_connected:
            return False
        try:
            return not (await api.ask_once(self._link, stream.INFO, {}, stream.Info)).error
        except (NoAnswer, NoListener, Unreachable):
            return False

    async def _next(self, pattern: str, after: int) -> Entry | None:
        return await api.get(self._link, seq=after + 1, next_by_subj=pattern)

    async def _to_the_end(self, pattern: str, after: int) -> AsyncGenerator[Entry, None]:
        # The leader says where the end is, because the consumer may sit on a replica that lags.
        last = await api.get(self._link, last_by_subj=pattern)
        while last and after < last.position:
            entry = await self._next(pattern, after)
            if entry is None or entry.position > last.position:
                return
            yield entry
            after = entry.position
            if after == last.position:
                return
            async with aclosing(pull(self._link, pattern, after, wait=False)) as entries:
                async for entry in entries:
                    if entry.position > last.position:
                        return
                    yield entry
                    after = entry.position
                    if after == last.position:
                        return

    async def _for_ever(self, pattern: str, after: int) -> AsyncGenerator[Entry, None]:
        while True:
            try:
                async with aclosing(pull(self._link, pattern, after, wait=True)) as entries:
                    async for entry in entries:
                        # A replica that lags starts at its own end, which may be before `after`.
                        if entry.position > after:
                            yield entry
                            after = entry.position
                # Keeps the feed moving even where no consumer can be made.
                while missed := await self._next(pattern, after):
                    yield missed
                    after = missed.position
            except Unreachable as error:
                if self.connection.is_closed or error.code == "nats-refused":
                    raise
            await asyncio.sleep(api.PAUSE)


def _overtaken(subject: str) -> Overtaken:
    return Overtaken("overtaken", f"someone else wrote to {subject} first")
