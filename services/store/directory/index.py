"""The lobby's storage: a stream that keeps one value for each key, and lists keys newest first.

A key is `GROUP.DIGITS.POSITION-GAME`. NATS lists subjects only by pattern and all at once, so the
leading digits of the game's sequence are tokens of their own, and a listing walks them as a tree.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator

import msgspec

from littletown.events.errors import Unreachable
from littletown.services.store.broker import Journal, api
from littletown.services.store.broker.link import NoAnswer, NoListener

STREAM = "LITTLETOWN_LOBBY"
PREFIX = "littletown.lobby."
END = 16**10
"""Above every sequence."""

_DIGITS = 10
# The last three digits are left in one token, so one listing has at most 4,096 games.
_LEVELS = 7


class Place(msgspec.Struct, frozen=True, order=True):
    """Where a game's first record stands in the journal."""

    sequence: int
    game: str

    def key(self, group: str) -> str:
        digits = f"{self.sequence:0{_DIGITS}x}"
        return f"{group}.{'.'.join(digits[:_LEVELS])}.{digits}-{self.game}"


class _Config(msgspec.Struct):
    description: str = ""


class _State(msgspec.Struct):
    subjects: dict[str, int] | None = None


class _Info(api.Reply):
    config: _Config = msgspec.field(default_factory=_Config)
    state: _State = msgspec.field(default_factory=_State)


class _Message(msgspec.Struct):
    subject: str
    seq: int
    data: bytes = b""


class _Got(api.Reply):
    message: _Message | None = None


class Index:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._link = journal.link

    async def edition(self) -> str:
        """Makes the stream if it is missing. Each making has a name of its own."""
        config = {
            "name": STREAM,
            "description": secrets.token_hex(6),
            "subjects": [f"{PREFIX}>"],
            "storage": "file",
            "max_msgs_per_subject": 1,
            "num_replicas": self._journal.replicas,
        }
        info = await api.find_or_make(self._link, config, _Info)
        self._check(info)
        return info.config.description

    async def drop(self) -> None:
        reply = await api.ask(self._link, f"STREAM.DELETE.{STREAM}", {}, api.Reply)
        self._check(reply, api.NO_STREAM)

    async def put(self, key: str, value: bytes = b"") -> None:
        deadline = time.monotonic() + api.PATIENCE
        # A new stream, or one that has lost its leader, needs a moment before it listens.
        while time.monotonic() < deadline:
            try:
                ack = await self._link.request(PREFIX + key, value)
            except (NoAnswer, NoListener):
                await asyncio.sleep(api.PAUSE)
            else:
                return self._check(msgspec.json.decode(ack, type=api.Reply))
        raise Unreachable("nats-down", f"the stream {STREAM} doesn't answer")

    async def get(self, pattern: str) -> bytes | None:
        message = await self._last(pattern)
        return message.data if message else None

    async def remove(self, pattern: str) -> None:
        while message := await self._last(pattern):
            request = {"seq": message.seq, "no_erase": True}
            reply = await api.ask(self._link, f"STREAM.MSG.DELETE.{STREAM}", request, api.Reply)
            # Another referee may have removed it first.
            if reply.error and await self._last(pattern) == message:
                self._check(reply)

    async def newest(self, group: str, before: int) -> AsyncIterator[tuple[Place, list[str]]]:
        """Each game below the sequence `before` that has keys in the group, with those keys."""
        if top := min(before, await self._journal.end() + 1):
            async for found in self._walk(group, "", f"{top - 1:0{_DIGITS}x}"):
                yield found

    async def _walk(
        self, group: str, path: str, top: str
    ) -> AsyncIterator[tuple[Place, list[str]]]:
        if len(path) == _LEVELS:
            query = {"subjects_filter": PREFIX + _under(group, path)}
            info = await api.ask(self._link, f"STREAM.INFO.{STREAM}", query, _Info)
            self._check(info)
            keys: dict[Place, list[str]] = {}
            for subject in sorted(info.state.subjects or ()):
                digits, game = subject.rpartition(".")[2].split("-")
                if digits <= top:
                    keys.setdefault(Place(int(digits, 16), game), []).append(subject[len(PREFIX) :])
            for place in sorted(keys, reverse=True):
                yield place, keys[place]
            return
        paths = [path + digit for digit in "fedcba9876543210" if path + digit <= top]
        if len(paths) > 1:
            held = await asyncio.gather(*(self._last(_under(group, each)) for each in paths))
            paths = [each for each, message in zip(paths, held, strict=True) if message]
        for each in paths:
            async for found in self._walk(group, each, top):
                yield found

    async def _last(self, pattern: str) -> _Message | None:
        query = {"last_by_subj": PREFIX + pattern}
        got = await api.ask(self._link, f"STREAM.MSG.GET.{STREAM}", query, _Got)
        self._check(got, api.NO_MESSAGE)
        return got.message

    def _check(self, reply: api.Reply, harmless: int | None = None) -> None:
        if reply.error and reply.error.err_code != harmless:
            raise api.refusal(self._link, reply.error)


def _under(group: str, path: str) -> str:
    return f"{group}.{'.'.join(path)}.>"
