"""Finds the gaps in a cluster's replicas, of which the stream's leader knows nothing.

A client can't address a replica. But a consumer lands on any one of them, names its server, and
says where that replica ends or how many messages it has. The end is asked for first, so a sound
replica never has fewer, however far behind it is. What it stores between the two answers can hide
a gap of that size.
"""

import secrets
from contextlib import suppress

import msgspec

from littletown.events.errors import Unreachable
from littletown.services.store.broker import api
from littletown.services.store.broker.entry import STREAM
from littletown.services.store.broker.link import NatsLink
from littletown.services.store.broker.stream import Cluster

# Enough that one of five replicas is missed less than once in a million times.
_MOST_ROUNDS = 80
_ABANDONED_NS = 30 * 10**9


class _Delivered(msgspec.Struct):
    stream_seq: int = 0


class _Consumer(api.Reply):
    cluster: Cluster = msgspec.field(default_factory=Cluster)
    delivered: _Delivered = msgspec.field(default_factory=_Delivered)
    num_pending: int = 0


async def find_gaps(link: NatsLink, replicas: int) -> dict[str, int]:
    """How many messages each server surely lacks. One that can't be asked is left out."""
    ends, gaps = dict[str, int](), dict[str, int]()
    with suppress(Unreachable):
        for _ in range(_MOST_ROUNDS):
            new = await _visit(link, "new")
            ends[new.cluster.leader] = new.delivered.stream_seq
            whole = await _visit(link, "all")
            if (server := whole.cluster.leader) in ends:
                gaps[server] = max(gaps.get(server, 0), ends[server] - whole.num_pending)
            if len(gaps) >= replicas:
                break
    return gaps


async def _visit(link: NatsLink, deliver_policy: str) -> _Consumer:
    name = f"reader-{secrets.token_hex(8)}"
    config = {
        "name": name,
        "deliver_policy": deliver_policy,
        "ack_policy": "none",
        "mem_storage": True,
        "num_replicas": 1,
        "inactive_threshold": _ABANDONED_NS,
    }
    request = {"stream_name": STREAM, "config": config}
    made = await api.ask(link, f"CONSUMER.CREATE.{STREAM}.{name}", request, _Consumer)
    if made.error:
        raise api.refusal(link, made.error)
    await api.ask(link, f"CONSUMER.DELETE.{STREAM}.{name}", {}, api.Reply)
    return made
