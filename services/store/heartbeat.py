"""The referees' heartbeat: the latest is kept in a stream, and a running referee can be asked."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import msgspec
from nats import errors

from littletown.events.canonical import UNREADABLE
from littletown.events.errors import Unreachable
from littletown.services.store.broker import Journal, api
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.link import NoAnswer, NoListener
from littletown.services.store.broker.stream import Info
from littletown.services.store.directory.stream import RowStream

STREAM = "LITTLETOWN_HEARTBEAT"
_SUBJECT = "littletown.heartbeat.latest"
_ASK = "littletown.heartbeat.ask"
_FULL = b"full"
_STREAM_BYTES = 64 * 1024
_ANSWER_SECONDS = 0.5


class Heartbeat(msgspec.Struct, frozen=True):
    """At `time` a referee could take moves. Each of the latest `outages` is a start and an end."""

    time: int
    outages: tuple[tuple[int, int], ...] = ()
    end: int | None = None
    """The journal's last sequence. It shows which games came later, even if `time` is wrong."""


class NoStream(Unreachable):
    """The account's limits or permissions leave no room for the heartbeat's stream."""


class _Stored(msgspec.Struct):
    data: bytes = b""


class _Got(api.Reply):
    message: _Stored | None = None


class Heartbeats:
    """`read` and `write` raise `Unreachable`."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._link = journal.link
        self._missing = False
        self._own_inbox = ""

    async def read(self) -> Heartbeat | None:
        query = {"last_by_subj": _SUBJECT}
        got = await api.ask(self._link, f"STREAM.MSG.GET.{STREAM}", query, _Got)
        if got.error and got.error.err_code not in (api.NO_MESSAGE, api.NO_STREAM):
            raise api.refusal(self._link, got.error)
        self._missing = got.error is not None and got.error.err_code == api.NO_STREAM
        return _decode(got.message.data) if got.message else None

    async def write(self, heartbeat: Heartbeat) -> None:
        if self._missing:
            try:
                await self._make_stream()
            except Unreachable as error:
                if error.code == "nats-down":
                    raise
                raise NoStream(error.code, error.message) from None
        try:
            ack = await self._link.request(_SUBJECT, msgspec.json.encode(heartbeat))
        except (NoAnswer, NoListener):
            raise api.leaderless(self._link) from None
        if fault := msgspec.json.decode(ack, type=api.Reply).error:
            raise api.refusal(self._link, fault)

    async def _make_stream(self) -> None:
        # The directory's comes first, since an account may allow only one more stream.
        await RowStream(self._journal).open()
        config = {
            "name": STREAM,
            "subjects": [_SUBJECT],
            "storage": "file",
            "max_msgs_per_subject": 1,
            "max_bytes": _STREAM_BYTES,
            "num_replicas": self._journal.replicas,
        }
        if fault := (await api.find_or_make(self._link, config, Info)).error:
            raise api.refusal(self._link, fault)

    async def ask(self) -> Heartbeat | None:
        """The heartbeat of this moment, from any other referee that is serving."""
        client, answers = self._link.client, asyncio.Queue[Delivery]()
        with suppress(errors.Error, TimeoutError):
            async with client.inbox(answers.put_nowait) as inbox, asyncio.timeout(_ANSWER_SECONDS):
                self._own_inbox = inbox
                await client.publish(_ASK, b"", inbox)
                # With no referee at all, NATS answers at once with an empty message.
                return _decode((await answers.get()).data)
        return None

    async def tell_full(self) -> None:
        """Tells the other referees, who would learn it only from a failed write of their own."""
        with suppress(errors.Error):
            await self._link.client.publish(_ASK, _FULL)

    @asynccontextmanager
    async def answering(
        self, answer: Callable[[], Heartbeat | None], on_full: Callable[[Unreachable], None]
    ) -> AsyncIterator[None]:
        client, replies = self._link.client, set[asyncio.Task[None]]()

        async def reply(inbox: str, heartbeat: Heartbeat) -> None:
            with suppress(errors.Error):
                await client.publish(inbox, msgspec.json.encode(heartbeat))

        def receive(message: Delivery) -> None:
            if message.data == _FULL:
                on_full(Unreachable("store-full", "another referee has found the store full"))
            elif message.reply not in ("", self._own_inbox) and (heartbeat := answer()):
                replies.add(task := asyncio.create_task(reply(message.reply, heartbeat)))
                task.add_done_callback(replies.discard)

        try:
            subscription = await client.listen(_ASK, receive)
        except errors.Error:
            raise self._link.lost_error() from None
        try:
            yield
        finally:
            with suppress(errors.Error):
                await subscription.unsubscribe()


def _decode(data: bytes) -> Heartbeat | None:
    try:
        return msgspec.json.decode(data, type=Heartbeat)
    except UNREADABLE:
        return None
