"""Reading a subject from its end backwards, by the sequences that its messages name.

NATS has no index of a subject's messages. It finds them by going through all that lie between,
which takes long where thousands of games were played at once. But it keeps each write's guard,
which names the message before, and a message is found at once by its sequence.
"""

import asyncio
import re
from collections.abc import Sequence

from littletown.services.store.broker import api
from littletown.services.store.broker.direct import DirectReader
from littletown.services.store.broker.entry import EARLIER, GUARD, Entry
from littletown.services.store.broker.link import NatsLink

_AT_ONCE = 16
# A log that names no earlier messages takes a round trip for each, so a long one is scanned.
_MOST_ONE_BY_ONE = 256
_GUARD = re.compile(rb"\r\n%s: (\d{1,18})\r\n" % GUARD.encode())
_EARLIER = re.compile(rb"\r\n%s:((?: \d{1,18})+)\r\n" % EARLIER.encode())


def signpost(sequences: Sequence[int]) -> dict[str, str]:
    """For the message after these: now and then, a header by which several are fetched at once."""
    if not sequences or len(sequences) % _AT_ONCE:
        return {}
    return {EARLIER: " ".join(map(str, sequences[-_AT_ONCE:]))}


async def back_from(
    link: NatsLink, direct: DirectReader, last: Entry, after: int
) -> list[Entry] | None:
    """All of the subject past `after`, up to `last`, or None unless the guards lead that far.

    The trail breaks at a message that is lost, and at one that was restored or mended.
    """
    entries: list[Entry] = []
    fetched: dict[int, api.RawMessage] = {}
    sequence, one_by_one = last.sequence, 0
    while sequence > after and one_by_one < _MOST_ONE_BY_ONE:
        if not (message := fetched.pop(sequence, None)):
            message = await api.stored(link, seq=sequence)
            one_by_one += 1
        if not message or not (guard := _GUARD.search(message.hdrs)):
            return None
        entry = message.entry()
        if entry.subject != last.subject or int(guard[1]) >= sequence:
            return None
        entries.append(entry)
        sequence = int(guard[1])
        if earlier := _EARLIER.search(message.hdrs):
            ahead = [each for each in map(int, earlier[1].split()) if each > after]
            fetched.update((each.seq, each) for each in await _at_each(link, direct, ahead))
    return entries[::-1] if sequence == after and entries[:1] == [last] else None


async def _at_each(
    link: NatsLink, direct: DirectReader, sequences: list[int]
) -> list[api.RawMessage]:
    found = await direct.at_each(sequences) if await direct.works() else []
    missing = set(sequences).difference(each.seq for each in found)
    rest = await asyncio.gather(*(api.stored(link, seq=each) for each in missing))
    return [*found, *filter(None, rest)]
