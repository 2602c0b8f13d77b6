"""What the servers say of themselves and of the stream."""

import msgspec

from littletown.services.store.broker import api, stream
from littletown.services.store.broker.link import NatsLink

# A follower that is alive answers its leader's heartbeat each second.
_SILENT_NANOSECONDS = 5 * 10**9
# A sound follower of a busy leader is a few writes behind at any moment.
_USUAL_LAG_MESSAGES = 100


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
    """The greatest share in use of any limit on the stream or its account."""


class _Limits(msgspec.Struct):
    max_storage: int = -1


class _Account(api.Reply):
    storage: int = 0
    limits: _Limits = msgspec.field(default_factory=_Limits)


async def examine(link: NatsLink) -> Condition:
    info, account = await stream.describe(link), await api.ask(link, "INFO", {}, _Account)
    state, version = info.state, link.client.connected_server_version
    limits = [
        (state.bytes, info.config.get("max_bytes", 0)),
        (state.messages, info.config.get("max_msgs", 0)),
        (account.storage, account.limits.max_storage),
    ]
    followers = (info.cluster.replicas if info.cluster else None) or []
    return Condition(
        version=(version.major, version.minor, version.patch),
        max_payload=link.client.max_payload,
        clustered=bool(info.cluster and info.cluster.name),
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
