"""Writing a run of entries to the end of the stream, many at a time and yet in their order."""

import asyncio
import time
from collections.abc import Sequence

import msgspec

from littletown.events.errors import Unreachable
from littletown.services.store.broker import api
from littletown.services.store.broker.entry import Entry, full_subject
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener


async def copy(link: NatsLink, entries: Sequence[Entry], after: int) -> bool:
    """False if something else was stored among them."""
    deadline = time.monotonic() + api.PATIENCE
    while entries:
        acks = await asyncio.gather(
            *(_send(link, entry, after + ahead) for ahead, entry in enumerate(entries))
        )
        done = 0
        for entry, ack in zip(entries, acks, strict=True):
            sequence = after + done + 1
            if ack.seq != sequence:
                # It may be there all the same: its answer was lost, or an earlier try was stored.
                stored = await api.get(link, seq=sequence)
                if stored is None:
                    if ack.error and not (ack.error.passing or ack.error.in_the_way):
                        raise api.refusal(link, ack.error)
                    break
                if not stored.same_as(entry):
                    return False
            done += 1
        entries, after = entries[done:], after + done
        if done:
            deadline = time.monotonic() + api.PATIENCE
        elif time.monotonic() > deadline:
            raise api.leaderless(link)
        else:
            await asyncio.sleep(api.PAUSE)
    return True


async def _send(link: NatsLink, entry: Entry, after: int) -> api.Ack:
    # With this guard an entry can be stored only in its own place, however often it is sent.
    headers = {**entry.headers, "Nats-Expected-Last-Sequence": str(after)}
    try:
        reply = await link.request(full_subject(entry.subject), entry.data, headers)
    except (NoAnswer, NoListener):
        return api.Ack()
    except Unreachable as error:
        if error.code == "nats-down":
            return api.Ack()
        raise
    return msgspec.json.decode(reply, type=api.Ack)
