"""What the servers say of themselves and of the stream."""

import math
from contextlib import suppress

import msgspec

from littletown.events.errors import Unreachable
from littletown.services.store.broker import api, stream
from littletown.services.store.broker.entry import PREFIX, STREAM
from littletown.services.store.broker.link import NatsLink

# A follower that is alive answers its leader's heartbeat each second.
_SILENT_NANOSECONDS = 5 * 10**9
# A sound follower of a busy leader is a few writes behind at any moment.
_USUAL_LAG_MESSAGES = 100
_NO_STORAGE = 10047


class Condition(msgspec.Struct, frozen=True):
    """`version` and `max_payload` are those of the one server that we are connected to."""

    version: tuple[int, int, int]
    max_payload: int
    clustered: bool
    replicas: int
    absent: list[str]
    """The servers whose replicas the leader doesn't hear from."""
    behind: list[str]
    """Those whose replicas lack many writes. They may pass their own health check even so."""
    entries: int
    lost: int
    """Sequences that hold nothing. Since nobody may delete, the server found them damaged."""
    size: int
    fullness: float | None
    """The greatest share in use of any limit on the stream, its account or a single server."""


async def examine(link: NatsLink) -> Condition:
    info, account = await stream.describe(link), await api.ask(link, "INFO", {}, api.Account)
    state = info.state
    limits = [
        (state.bytes, info.config.get("max_bytes", 0)),
        (state.messages, info.config.get("max_msgs", 0)),
        (account.storage, account.limits.max_storage),
    ]
    clustered = bool(info.cluster and info.cluster.name)
    # A stream with a size has that much reserved on its server.
    if not clustered and not link.disk and info.config.get("max_bytes", 0) <= 0:
        # These credentials may not be allowed to make streams.
        with suppress(Unreachable):
            limits.append((account.storage, await _server_limit_bytes(link)))
    followers = (info.cluster.replicas if info.cluster else None) or []
    return Condition(
        version=link.version,
        max_payload=link.client.max_payload,
        clustered=clustered,
        replicas=info.config["num_replicas"],
        absent=[
            follower.name
            for follower in followers
            if follower.offline
            or (not follower.current and not 0 < follower.active < _SILENT_NANOSECONDS)
        ],
        behind=[follower.name for follower in followers if follower.lag > _USUAL_LAG_MESSAGES],
        entries=state.messages,
        lost=state.last_seq - state.messages,
        size=state.bytes,
        fullness=max((used / limit for used, limit in limits if limit > 0), default=None),
    )


async def _server_limit_bytes(link: NatsLink) -> int:
    """A single server's `max_file_store`, less what other streams have reserved, or 0.

    Only the system account may read it. But a server weighs a new stream's size before it sees
    that the subjects are taken, so we bisect with streams that can never be made.
    """
    name = f"{STREAM}_SIZING"

    async def fits(size: int) -> bool:
        config = {"name": name, "subjects": [f"{PREFIX}>"], "storage": "file", "max_bytes": size}
        fault = (await api.ask(link, f"STREAM.CREATE.{name}", config, api.Reply)).error
        return not fault or fault.err_code != _NO_STORAGE

    low, high = 1024, 2**60
    if await fits(high):
        return 0
    while high > low * 1.01:
        middle = math.isqrt(low * high)
        low, high = (middle, high) if await fits(middle) else (low, middle)
    return low
