"""The durable consumer that feeds the lobby. All referees share it, and any one is enough."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

import msgspec
from nats import errors

from littletown.services.store.broker import Journal, api
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.entry import PREFIX, STREAM
from littletown.services.store.broker.link import TIMEOUT, NoAnswer, NoListener
from littletown.services.store.game_chain import WHOLE

Take = Callable[[dict[str, int]], Awaitable[None]]
"""Is given the games whose rows may have changed, each with the sequence of its last change."""

_GAMES = f"{PREFIX}game."
_WHOLE = WHOLE.encode()
_BATCH = 1024
_ACK_SECONDS = 10
_NO_CONSUMER = 10014


class _Mark(msgspec.Struct):
    consumer_seq: int = 0
    stream_seq: int = 0


class _Info(api.Reply):
    delivered: _Mark = msgspec.field(default_factory=_Mark)
    ack_floor: _Mark = msgspec.field(default_factory=_Mark)
    num_ack_pending: int = 0


class _Names(api.Reply):
    consumers: list[str] | None = None


class Consumer:
    """One acknowledgement covers all before it, so it is sent only when all of that is taken."""

    def __init__(self, journal: Journal, edition: str) -> None:
        self._journal = journal
        self._link = journal.link
        self._name = f"{STREAM}.lobby-{edition}"

    async def deliver(self, take: Take, *, thorough: bool) -> None:
        """Hands over what is new. If `thorough`, also what another referee holds and may drop."""
        end = await self._journal.end()
        while True:
            info = await self._info()
            floor = info.ack_floor.stream_seq
            # Not by its count of pending messages, which a cluster's new consumer may not have yet.
            if floor >= end:
                return
            messages = await self._pull()
            if not messages:
                if thorough:
                    await self._scan(floor, end, take)
                return
            last = messages[-1]
            sequence, _ = last.numbers
            if _is_unbroken(info, messages):
                await take(_milestones(messages))
            else:
                await self._scan(floor, sequence, take)
            # If this is lost the messages come again, and taking them twice changes nothing.
            with suppress(NoAnswer, NoListener):
                await self._link.request(last.reply, b"")
            if sequence >= end:
                return

    async def retire_others(self) -> None:
        """Deletes the consumers that fed earlier editions."""
        listed = await api.ask(self._link, f"CONSUMER.NAMES.{STREAM}", {}, _Names)
        for name in listed.consumers or ():
            if name.startswith("lobby-") and f"{STREAM}.{name}" != self._name:
                await api.ask(self._link, f"CONSUMER.DELETE.{STREAM}.{name}", {}, api.Reply)

    async def _info(self) -> _Info:
        info = await api.ask(self._link, f"CONSUMER.INFO.{self._name}", {}, _Info)
        if info.error and info.error.err_code == _NO_CONSUMER:
            # No filter: nearly every message is a game's, so the server need not match any.
            config = {
                "durable_name": self._name.partition(".")[2],
                "deliver_policy": "all",
                "ack_policy": "all",
                "ack_wait": _ACK_SECONDS * 10**9,
                "max_ack_pending": 16 * _BATCH,
            }
            request = {"stream_name": STREAM, "config": config}
            info = await api.ask(
                self._link, f"CONSUMER.DURABLE.CREATE.{self._name}", request, _Info
            )
        if info.error:
            raise api.refusal(self._link, info.error)
        return info

    async def _pull(self) -> list[Delivery]:
        client, done = self._journal.connection, asyncio.Event()
        messages: list[Delivery] = []

        def receive(message: Delivery) -> None:
            if message.reply:
                messages.append(message)
            if not message.reply or len(messages) == _BATCH:
                done.set()

        request = msgspec.json.encode({"batch": _BATCH, "no_wait": True})
        with suppress(errors.Error, TimeoutError):
            async with client.inbox(receive) as inbox:
                await client.publish(f"$JS.API.CONSUMER.MSG.NEXT.{self._name}", request, inbox)
                async with asyncio.timeout(TIMEOUT):
                    await done.wait()
        return messages

    async def _scan(self, after: int, until: int, take: Take) -> None:
        games: dict[str, int] = {}
        async with aclosing(self._journal.scan("game.*", after=after)) as entries:
            async for entry in entries:
                if entry.sequence > until:
                    break
                if is_milestone(entry.data, WHOLE in entry.headers):
                    games[entry.subject.removeprefix("game.")] = entry.sequence
                if len(games) >= _BATCH:
                    await take(games)
                    games = {}
        await take(games)


def _is_unbroken(before: _Info, messages: list[Delivery]) -> bool:
    """Whether these are all the messages from the last acknowledged one on."""
    (_, first), (_, last) = messages[0].numbers, messages[-1].numbers
    return (
        not before.num_ack_pending
        and first == before.delivered.consumer_seq + 1
        and last == before.delivered.consumer_seq + len(messages)
    )


def _milestones(messages: list[Delivery]) -> dict[str, int]:
    return {
        message.subject.rpartition(".")[2]: message.numbers[0]
        for message in messages
        if message.subject.startswith(_GAMES) and is_milestone(message.data, _WHOLE in message.head)
    }


def is_milestone(line: bytes, whole: bool) -> bool:
    return whole or line.find(b'"kind":"moved"') < 0 or line.find(b'"fact":"ended"') >= 0
