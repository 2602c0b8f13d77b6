"""The stream that keeps the latest row of each log, for all processes."""

import secrets
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from littletown.events.canonical import UNREADABLE
from littletown.services.store.broker import Journal, api
from littletown.services.store.broker.link import NoAnswer, NoListener
from littletown.services.store.broker.stream import Info
from littletown.services.store.directory.consumer import BATCH, fetch
from littletown.services.store.directory.rows import EDITION, LogRow

STREAM = f"LITTLETOWN_DIRECTORY_{EDITION}"
_PREFIX = f"littletown.directory.{EDITION}."
_OLDER_STREAMS = ["LITTLETOWN_LOBBY", *(f"LITTLETOWN_DIRECTORY_{n}" for n in range(1, EDITION))]
# Up to this many messages are quicker to get one by one than through a consumer.
_FEW = 8


class Revision(msgspec.Struct):
    """One version of a log's row. `seq` is its sequence in this stream, or 0 if there is none."""

    subject: str
    seq: int = 0
    data: bytes = b"{}"

    @property
    def row(self) -> LogRow:
        try:
            return msgspec.json.decode(self.data, type=LogRow)
        except UNREADABLE:
            return LogRow()


class _Got(api.Reply):
    message: Revision | None = None


class RowStream:
    def __init__(self, journal: Journal) -> None:
        self._replicas = journal.replicas
        self._link = journal.link

    async def open(self) -> tuple[str, int]:
        """Makes the stream if it is missing. Gives its random identity and its last sequence."""
        config = {
            "name": STREAM,
            "description": secrets.token_hex(6),
            "subjects": [f"{_PREFIX}>"],
            "storage": "file",
            "max_msgs_per_subject": 1,
            "num_replicas": self._replicas,
        }
        info = await api.find_or_make(self._link, config, Info)
        if info.error:
            raise api.refusal(self._link, info.error)
        # It names a file and a consumer, and an operator may have edited it.
        identity = "".join(filter(str.isalnum, info.config.get("description", "")))[:32]
        return f"{EDITION}-{identity}", info.state.last_seq

    async def put(self, row: LogRow, replaced: Revision) -> bool:
        """False if `replaced` is no longer the latest, or if NATS did not answer."""
        guard = {"Nats-Expected-Last-Subject-Sequence": str(replaced.seq)}
        try:
            ack = await self._link.request(
                _PREFIX + replaced.subject, msgspec.json.encode(row), guard
            )
        except (NoAnswer, NoListener):
            return False
        fault = msgspec.json.decode(ack, type=api.Reply).error
        if fault and not (fault.in_the_way or fault.passing):
            raise api.refusal(self._link, fault)
        return fault is None

    async def latest(self, subject: str) -> Revision:
        return await self._get(last_by_subj=_PREFIX + subject) or Revision(subject)

    async def read(self, after: int, end: int) -> AsyncIterator[list[Revision]]:
        """All past `after`, and past `end` too: a row that is replaced meanwhile moves there."""
        while True:
            batch = await self._read_many(after) if end - after > _FEW else []
            if not batch:
                if not (revision := await self._get(seq=after + 1, next_by_subj=f"{_PREFIX}>")):
                    return
                batch = [revision]
            yield batch
            after = batch[-1].seq

    async def retire_older(self) -> None:
        for name in _OLDER_STREAMS:
            await api.ask(self._link, f"STREAM.DELETE.{name}", {}, api.Reply)

    async def _read_many(self, after: int) -> list[Revision]:
        """The next messages, through a short-lived consumer. None at all if that fails."""
        consumer, request = api.new_reader(
            STREAM, deliver_policy="by_start_sequence", opt_start_seq=after + 1
        )
        link, batch = self._link, list[Revision]()
        with suppress(NoAnswer, NoListener):
            if (await api.ask_once(link, f"CONSUMER.CREATE.{consumer}", request, api.Reply)).error:
                return []
            for count, message in enumerate(await fetch(link, consumer, 4 * BATCH), 1):
                seq, number = message.numbers
                if number != count or seq <= after:
                    break
                batch.append(Revision(message.subject.removeprefix(_PREFIX), seq, message.data))
            await api.ask_once(link, f"CONSUMER.DELETE.{consumer}", {}, api.Reply)
        return batch

    async def _get(self, **query: str | int) -> Revision | None:
        got = await api.ask(self._link, f"STREAM.MSG.GET.{STREAM}", query, _Got)
        if got.error and got.error.err_code != api.NO_MESSAGE:
            raise api.refusal(self._link, got.error)
        if got.message:
            got.message.subject = got.message.subject.removeprefix(_PREFIX)
        return got.message
