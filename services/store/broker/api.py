"""JetStream's request API, with what its errors mean for us."""

import asyncio
import secrets
import time
from typing import Any, TypeVar

import msgspec

from littletown.events.errors import InvalidInput, LittleTownError, Unreachable, quoted
from littletown.services.store.broker.entry import PREFIX, STREAM, Entry, own_headers
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener

# How long to keep trying, in seconds. A cluster needs four to nine to replace a dead leader.
PATIENCE = 10.0
PAUSE = 0.1
# After this long the server removes the consumer of a reader that was killed.
_ABANDONED_NS = 30 * 10**9

NO_MESSAGE = 10037
NO_STREAM = 10059
_NAME_IN_USE = 10058
NOT_A_CLUSTER = 10074
WRONG_LAST = 10071
_WRITE_IN_FLIGHT = 10164
_FULL = {10002, 10023, 10028, 10047, 10077}
_ACCOUNT_LIMITS = {10026: "max_consumers", 10027: "max_streams"}
_NEEDS_MAX_BYTES = 10113
# What our streams share where an account requires a size for each, but has no limit in all.
_DEFAULT_STORAGE_BYTES = 1024**3
_NO_JETSTREAM = {10039, 10076}
_TOO_LARGE = {10054, 10097}
# The server turned the request away before it tried anything.
UNTRIED = {10008, 10009, 10118, 10158}


class Fault(msgspec.Struct):
    code: int = 0
    err_code: int = 0
    description: str = ""

    @property
    def in_the_way(self) -> bool:
        """Whether another write, stored or still on its way, made the guard fail."""
        return self.err_code in (WRONG_LAST, _WRITE_IN_FLIGHT)

    @property
    def passing(self) -> bool:
        """Whether it comes of an election or a restart, so that asking again may work."""
        if self.err_code == 10077:
            return "closed" in self.description
        return self.err_code in (*UNTRIED, 10004) or self.code == 429 or "raft" in self.description


class Reply(msgspec.Struct):
    error: Fault | None = None


class Ack(Reply):
    seq: int = 0


class RawMessage(msgspec.Struct):
    subject: str
    seq: int
    data: bytes = b""
    hdrs: bytes = b""

    def entry(self) -> Entry:
        return Entry(self.subject.removeprefix(PREFIX), self.seq, self.data, own_headers(self.hdrs))


class _Got(Reply):
    message: RawMessage | None = None


class _Limits(msgspec.Struct):
    max_storage: int = -1
    storage_max_stream_bytes: int = -1


class _Tier(msgspec.Struct):
    limits: _Limits


class Account(Reply):
    storage: int = 0
    limits: _Limits = msgspec.field(default_factory=_Limits)
    tiers: dict[str, _Tier] | None = None


R = TypeVar("R", bound=Reply)


def new_reader(stream: str, **start: str | int) -> tuple[str, dict[str, Any]]:
    """A short-lived consumer's `STREAM.NAME`, and the request that creates it."""
    name = f"reader-{secrets.token_hex(8)}"
    config = {
        "name": name,
        **start,
        "ack_policy": "none",
        "mem_storage": True,
        "num_replicas": 1,
        "inactive_threshold": _ABANDONED_NS,
    }
    return f"{stream}.{name}", {"stream_name": stream, "config": config}


async def ask_once(link: NatsLink, operation: str, request: dict[str, Any], kind: type[R]) -> R:
    payload = msgspec.json.encode(request) if request else b""
    insist = link.unsettled and _is_cheap(operation, request)
    reply = await link.request(link.api_prefix + operation, payload, insist=insist)
    return msgspec.json.decode(reply, type=kind)


def _is_cheap(operation: str, request: dict[str, Any]) -> bool:
    """Whether it may be resent while an election goes on. Counting subjects takes too long."""
    return operation.startswith("STREAM.MSG.GET.") or (
        operation.startswith("STREAM.INFO.") and not request
    )


async def ask(link: NatsLink, operation: str, request: dict[str, Any], kind: type[R]) -> R:
    """The reply to a request that is safe to repeat, asked again through an election."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            reply = await ask_once(link, operation, request, kind)
        except NoListener:
            # A server that is starting, stopping or reloading has none for a moment.
            if not link.had_jetstream:
                raise no_jetstream(link) from None
        except NoAnswer:
            pass
        else:
            link.had_jetstream = True
            if not (reply.error and reply.error.passing):
                return reply
        if time.monotonic() > deadline:
            raise leaderless(link)
        await asyncio.sleep(PAUSE)


async def find_or_make(link: NatsLink, config: dict[str, Any], kind: type[R]) -> R:
    """Describes a stream, and makes it if needed. It retries while another process makes it."""
    deadline = time.monotonic() + PATIENCE
    while True:
        info = await ask(link, f"STREAM.INFO.{config['name']}", {}, kind)
        if info.error and info.error.err_code == NO_STREAM:
            if link.disk:
                link.disk.check_room()
            info = await ask(link, f"STREAM.CREATE.{config['name']}", config, kind)
        if info.error and info.error.err_code == _NEEDS_MAX_BYTES and "max_bytes" not in config:
            config = config | {"max_bytes": await _share_bytes(link, config), "discard": "new"}
            continue
        raced = info.error and info.error.err_code in (NO_STREAM, _NAME_IN_USE)
        if not raced or time.monotonic() > deadline:
            return info
        await asyncio.sleep(PAUSE)


async def _share_bytes(link: NatsLink, config: dict[str, Any]) -> int:
    """A size for a stream. The journal leaves room for two directories and the heartbeat."""
    account, replicas = await ask(link, "INFO", {}, Account), int(config.get("num_replicas", 1))
    limits = ((account.tiers or {}).get(f"R{replicas}") or account).limits
    total = limits.max_storage // replicas if limits.max_storage > 0 else _DEFAULT_STORAGE_BYTES
    share = total * (80 if config["name"] == STREAM else 9) // 100
    most = limits.storage_max_stream_bytes
    return min(share, most) if most > 0 else share


async def get(link: NatsLink, **query: str | int) -> Entry | None:
    message = await stored(link, **query)
    return message.entry() if message else None


async def stored(link: NatsLink, **query: str | int) -> RawMessage | None:
    """One message. Only the stream's leader answers this request, unlike a direct get."""
    reply = await ask(link, f"STREAM.MSG.GET.{STREAM}", query, _Got)
    if reply.error and reply.error.err_code != NO_MESSAGE:
        raise refusal(link, reply.error)
    return reply.message


def refusal(link: NatsLink, fault: Fault) -> LittleTownError:
    said = quoted(fault.description, 200)
    if fault.err_code in _FULL:
        return Unreachable(
            "store-full", f"{link.where} has no room to store more ({said}); nothing was written"
        )
    if limit := _ACCOUNT_LIMITS.get(fault.err_code):
        return Unreachable(
            "store-full", f"{link.where} answered {said}; raise the account's {limit}"
        )
    if fault.err_code in _NO_JETSTREAM:
        return no_jetstream(link)
    if fault.err_code in _TOO_LARGE:
        return InvalidInput("too-large", f"{link.where} takes no message this large: {said}")
    return Unreachable("nats-error", f"{link.where} answered {said} (error {fault.err_code})")


def no_jetstream(link: NatsLink) -> Unreachable:
    return Unreachable(
        "no-jetstream",
        f"{link.where} has no JetStream for this account; start nats-server with --jetstream, "
        "or check LITTLETOWN_NATS_DOMAIN",
    )


def leaderless(link: NatsLink) -> Unreachable:
    return link.down("JetStream doesn't answer; on a cluster, most servers must be up")
