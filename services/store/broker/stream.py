"""The one stream: made if it is missing, and refused if it could ever drop a record."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from littletown.events.errors import InvalidInput, Unreachable
from littletown.services.store.broker import api
from littletown.services.store.broker.entry import PREFIX, STREAM
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener
from littletown.services.store.broker.versions import BATCHES_SINCE, COMPRESSION_SINCE

INFO = f"STREAM.INFO.{STREAM}"
_CLUSTER_REPLICAS = 3
# A follower stands for election after at least four seconds without its leader.
_LEASE_SECONDS = 3.5

Config = dict[str, Any]

_log = logging.getLogger("littletown.broker")


class _State(msgspec.Struct):
    first_ts: str = ""
    last_seq: int = 0
    messages: int = 0
    bytes: int = 0
    subjects: dict[str, int] | None = None


class _Follower(msgspec.Struct):
    name: str = ""
    current: bool = False
    offline: bool = False
    active: int = 0
    lag: int = 0


class Cluster(msgspec.Struct):
    name: str = ""
    leader: str = ""
    replicas: list[_Follower] | None = None

    @property
    def lease_seconds(self) -> float:
        """How much longer the leader is surely the only one, by when it heard from a majority."""
        followers = self.replicas or []
        # `active` is the nanoseconds since the leader heard from that follower, or 0 for never.
        silences = sorted(each.active / 1e9 or _LEASE_SECONDS for each in followers)
        return _LEASE_SECONDS - max(silences[: (len(followers) + 1) // 2], default=0)


class Info(api.Reply):
    config: dict[str, Any] = {}  # noqa: RUF012
    state: _State = msgspec.field(default_factory=_State)
    cluster: Cluster | None = None
    total: int = 0
    created: str = ""

    def __post_init__(self) -> None:
        # A replica answers while there is no leader, and so does one that is cut off. Either may be
        # behind.
        cluster = self.cluster
        if not self.error and cluster and not (cluster.leader and cluster.lease_seconds > 0):
            self.error = api.Fault(503, 10008, "the stream has no leader")


async def describe(link: NatsLink, **query: str | int) -> Info:
    info = await api.ask(link, INFO, query, Info)
    if info.error:
        raise api.refusal(link, info.error)
    return info


async def ensure_stream(link: NatsLink, replicas: int | None, compress: bool | None) -> Config:
    """Make or check the stream, and return its configuration."""
    info = await _find_or_make(link, replicas or _CLUSTER_REPLICAS, compress)
    if info.error and info.error.err_code == api.NOT_A_CLUSTER:
        if replicas:
            raise InvalidInput(
                "bad-setting", f"{replicas} replicas need a cluster, and {link.where} is alone"
            )
        info = await _find_or_make(link, 1, compress)
    if info.error:
        raise api.refusal(link, info.error)
    if dangers := list(_dangers(info.config, replicas)):
        raise Unreachable(
            "unsafe-stream",
            f"the stream {STREAM} on {link.where} could lose records: {'; '.join(dangers)}",
        )
    config = await _updated(link, info.config, _tuned(link, info.config, compress))
    if compress is not None and compress != (config.get("compression") == "s2"):
        _log.warning(
            "LITTLETOWN_NATS_COMPRESSION has no effect on %s: it needs nats-server 2.10 or later, "
            "and the permission to update the stream",
            link.where,
        )
    return config


def _tuned(link: NatsLink, config: Config, compress: bool | None) -> Config:
    """Compression is never the default: NATS may not survive damage to a compressed block."""
    if link.version >= BATCHES_SINCE:
        config = config | {"allow_direct": True}
    if compress is not None and link.version >= COMPRESSION_SINCE:
        config = config | {"compression": "s2" if compress else "none"}
    return config


async def _updated(link: NatsLink, old: Config, new: Config) -> Config:
    """All works without the update, so an account that may not make it goes on as it was."""
    if new != old and not (link.disk and link.disk.is_full()):
        with suppress(NoAnswer, NoListener, Unreachable):
            if not (await api.ask_once(link, f"STREAM.UPDATE.{STREAM}", new, api.Reply)).error:
                return new
    return old


async def _find_or_make(link: NatsLink, replicas: int, compress: bool | None) -> Info:
    config = {
        "name": STREAM,
        "subjects": [f"{PREFIX}>"],
        "storage": "file",
        "retention": "limits",
        # If an operator adds a size limit, it refuses new records and keeps the old.
        "discard": "new",
        "deny_delete": True,
        "deny_purge": True,
        "num_replicas": replicas,
    }
    return await api.find_or_make(link, _tuned(link, config, compress), Info)


def _dangers(config: Config, replicas: int | None) -> Iterator[str]:
    for name, safe in [("storage", "file"), ("retention", "limits"), ("subjects", [f"{PREFIX}>"])]:
        if config.get(name) != safe:
            yield f"{name} must be {safe}"
    for name in ("deny_delete", "deny_purge"):
        if not config.get(name):
            yield f"{name} must be on"
    for name in ("max_age", "allow_rollup_hdrs", "allow_msg_ttl", "no_ack", "subject_transform"):
        if config.get(name):
            yield f"{name} must not be set"
    for name in ("max_msgs", "max_bytes"):
        if config.get(name, 0) > 0 and config.get("discard") != "new":
            yield f"{name} needs the discard policy new"
    if config.get("max_msgs_per_subject", 0) > 0 and not config.get("discard_new_per_subject"):
        yield "max_msgs_per_subject must not be set"
    if config.get("persist_mode") == "async":
        yield "persist_mode must not be async"
    if replicas and config["num_replicas"] < replicas:
        yield f"num_replicas is {config['num_replicas']} and the settings ask for {replicas}"
