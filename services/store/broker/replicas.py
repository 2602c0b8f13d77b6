"""Finds the gaps in a cluster's replicas, of which the stream's leader knows nothing.

A client can't address a replica. But a consumer lands on any one of them, names its server, and
says where that replica ends or how many messages it has. The end is asked for first, so a sound
replica never has fewer, however far behind it is. What it stores between the two answers can hide
a gap of that size.
"""

from contextlib import suppress

import msgspec

from littletown.events.errors import Unreachable
from littletown.services.store.broker import api
from littletown.services.store.broker.entry import STREAM
from littletown.services.store.broker.link import NatsLink
from littletown.services.store.broker.stream import Cluster

# Enough that one of five replicas is missed less than once in a million times.
_MOST_ROUNDS = 80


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
    consumer, request = api.new_reader(STREAM, deliver_policy=deliver_policy)
    made = await api.ask(link, f"CONSUMER.CREATE.{consumer}", request, _Consumer)
    if made.error:
        raise api.refusal(link, made.error)
    await api.ask(link, f"CONSUMER.DELETE.{consumer}", {}, api.Reply)
    return made
