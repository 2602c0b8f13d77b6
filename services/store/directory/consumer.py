"""The durable consumer that feeds the directory. All processes share it, and any one is enough."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing, suppress

import msgspec
from nats import errors

from littletown.services.store.broker import Entry, Journal, api
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.entry import PREFIX, STREAM, own_headers
from littletown.services.store.broker.link import TIMEOUT, NatsLink, NoAnswer, NoListener
from littletown.services.store.directory.rows import EDITION
from littletown.services.store.game_chain import LENGTH

Take = Callable[[list[Entry]], Awaitable[None]]
"""Is given the journal's next entries in order, and may be given some of them again."""

BATCH = 1024
# A log's row is written once for all of its entries among this many.
_ENTRIES_AT_ONCE = 16 * BATCH
_ACK_WAIT_NS = 10 * 10**9
_LENGTH = LENGTH.encode()
_NO_CONSUMER = 10014
_TOO_MANY_PENDING = 10121


class _Mark(msgspec.Struct, frozen=True):
    consumer_seq: int = 0
    stream_seq: int = 0


class _Config(msgspec.Struct, frozen=True):
    opt_start_seq: int = 1
    max_ack_pending: int = 0


class _Info(api.Reply):
    config: _Config = _Config()
    delivered: _Mark = _Mark()
    ack_floor: _Mark = _Mark()
    num_ack_pending: int = 0

    @property
    def floor(self) -> int:
        return max(self.ack_floor.stream_seq, self.config.opt_start_seq - 1)


class _Names(api.Reply):
    consumers: list[str] | None = None


class Consumer:
    """An acknowledgement covers every earlier entry, so it is sent only when all are taken."""

    def __init__(self, journal: Journal, identity: str) -> None:
        self._journal = journal
        self._link = journal.link
        self._name = f"directory-{identity}"
        self._path = f"{STREAM}.{self._name}"

    async def create(self, after: int) -> None:
        """Starts the consumer past the sequence `after`, unless it exists."""
        # No filter: nearly every message is a game's, so the server need not match any.
        config = {
            "durable_name": self._name,
            "deliver_policy": "by_start_sequence",
            "opt_start_seq": after + 1,
            "ack_policy": "all",
            "ack_wait": _ACK_WAIT_NS,
        }
        # Without a `max_ack_pending`, the server picks one that the account allows.
        for limit in ({"max_ack_pending": 2 * _ENTRIES_AT_ONCE}, {}):
            if await self._info():
                return
            request = {"stream_name": STREAM, "config": config | limit}
            made = await api.ask(
                self._link, f"CONSUMER.DURABLE.CREATE.{self._path}", request, _Info
            )
            if not made.error or made.error.err_code != _TOO_MANY_PENDING:
                break
        if made.error and not await self._info():
            raise api.refusal(self._link, made.error)

    async def deliver(self, take: Take, end: int, *, thorough: bool) -> bool:
        """Hands over what is new up to the sequence `end`, or gives False if there is no consumer.

        If `thorough`, that includes what another process has pulled and not yet acknowledged.
        """
        while info := await self._info():
            floor = info.floor
            # Not by its count of pending messages, which a cluster's new consumer may not have yet.
            if floor > end and floor > await self._journal.end():
                # The journal was cut, and this consumer would skip the entries that come next.
                await api.ask(self._link, f"CONSUMER.DELETE.{self._path}", {}, api.Reply)
                return False
            if floor >= end:
                return True
            messages = await self._pull(info, end)
            if not messages:
                if thorough:
                    await scan(self._journal, floor, end, take)
                return True
            sequence, _ = messages[-1].numbers
            if _is_unbroken(info, messages):
                await take(_entries(messages))
            else:
                await scan(self._journal, floor, sequence, take)
            # If this is lost the messages come again, and taking them twice changes nothing.
            with suppress(NoAnswer, NoListener):
                await self._link.request(messages[-1].reply, b"")
            if sequence >= end:
                return True
        return False

    async def floor(self) -> int:
        """The sequence up to which every entry has been taken."""
        return info.floor if (info := await self._info()) else 0

    async def retire_older(self) -> None:
        """Deletes the consumers of earlier editions, and of this edition's deleted streams."""
        older = ("lobby-", *(f"directory-{edition}-" for edition in range(1, EDITION + 1)))
        listed = await api.ask(self._link, f"CONSUMER.NAMES.{STREAM}", {}, _Names)
        for name in listed.consumers or ():
            if name.startswith(older) and name != self._name:
                await api.ask(self._link, f"CONSUMER.DELETE.{STREAM}.{name}", {}, api.Reply)

    async def _info(self) -> _Info | None:
        info = await api.ask(self._link, f"CONSUMER.INFO.{self._path}", {}, _Info)
        if info.error and info.error.err_code != _NO_CONSUMER:
            raise api.refusal(self._link, info.error)
        return None if info.error else info

    async def _pull(self, info: _Info, end: int) -> list[Delivery]:
        # A pull for more than `max_ack_pending` allows would wait until it timed out.
        room = min(_ENTRIES_AT_ONCE, info.config.max_ack_pending - info.num_ack_pending)
        messages: list[Delivery] = []
        while (count := min(BATCH, room - len(messages))) > 0:
            messages += (batch := await fetch(self._link, self._path, count))
            if len(batch) < count or batch[-1].numbers[0] >= end:
                break
        return messages


async def scan(journal: Journal, after: int, until: int, take: Take) -> None:
    """Hands over the entries between two sequences, without the durable consumer."""
    batch: list[Entry] = []
    async with aclosing(journal.scan(">", after=after)) as entries:
        async for entry in entries:
            if entry.sequence > until:
                break
            batch.append(entry)
            if len(batch) == _ENTRIES_AT_ONCE:
                await take(batch)
                batch = []
    await take(batch)


async def fetch(link: NatsLink, consumer: str, count: int) -> list[Delivery]:
    """Up to `count` of the messages that `STREAM.CONSUMER` has ready."""
    done, messages = asyncio.Event(), list[Delivery]()

    def receive(message: Delivery) -> None:
        if message.reply:
            messages.append(message)
        if not message.reply or len(messages) == count:
            done.set()

    request = msgspec.json.encode({"batch": count, "no_wait": True})
    with suppress(errors.Error, TimeoutError):
        async with link.client.inbox(receive) as inbox, asyncio.timeout(TIMEOUT):
            await link.client.publish(
                f"{link.api_prefix}CONSUMER.MSG.NEXT.{consumer}", request, inbox
            )
            await done.wait()
    return messages


def _is_unbroken(before: _Info, messages: list[Delivery]) -> bool:
    """Whether these are all the messages from the last acknowledged one on."""
    (_, first), (_, last) = messages[0].numbers, messages[-1].numbers
    return (
        not before.num_ack_pending
        and first == before.delivered.consumer_seq + 1
        and last == before.delivered.consumer_seq + len(messages)
    )


def _entries(messages: list[Delivery]) -> list[Entry]:
    """Every move passes here, so it parses no more of a message than it must."""
    first, last = messages[0].numbers[0], messages[-1].numbers[0]
    sequences: Iterable[int] = range(first, last + 1)
    if last - first + 1 != len(messages):
        sequences = (message.numbers[0] for message in messages)
    start, none = len(PREFIX), dict[str, str]()
    return [
        Entry(
            message.subject[start:],
            sequence,
            message.data,
            # Only the first message of a fork or an import has headers that matter here.
            own_headers(message.head) if _LENGTH in message.head else none,
        )
        for message, sequence in zip(messages, sequences, strict=True)
    ]
