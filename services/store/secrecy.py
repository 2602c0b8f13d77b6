"""When a deal is public, and which games are hidden. Forks and mirrors share their deal."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from littletown.aggregate.game.log import Log
from littletown.events.errors import DamagedLog, NotFound
from littletown.events.records import Forked

Load = Callable[[str], Awaitable[Log]]


class _Relatives(NamedTuple):
    ended: bool
    """Whether the game's mirrors, and the first of its ancestors in this store, have ended."""
    has_ancestor: bool


async def is_hidden(log: Log, load: Load) -> bool:
    """Whether it is private, or a fork whose play would show the secrets of another game."""
    table = log.table
    if table.created.private:
        return True
    return table.forked is not None and not (await _relatives(log, load)).ended


async def is_deal_public(log: Log, load: Load) -> bool:
    """A fork of a public deal has no secret of its own, even while it is played."""
    ended, has_ancestor = await _relatives(log, load)
    return ended and (has_ancestor or log.table.status == "finished")


async def _relatives(log: Log, load: Load) -> _Relatives:
    found, unread = {log.id: log}, [log]
    ancestors: dict[str, set[str]] = {}
    while unread:
        game = unread.pop()
        ancestors[game.id], mirrors = _ancestors(game), game.table.created.mirrors
        for id in {*mirrors, *ancestors[game.id]} - found.keys():
            try:
                found[id] = await load(id)
                unread.append(found[id])
            except NotFound:
                # A mirror may be still to come. An ancestor that is not here is not played here.
                if id in mirrors:
                    return _Relatives(False, False)
            except DamagedLog:
                return _Relatives(False, False)
    first = {id for id in found if not ancestors[id] & found.keys()}
    # Imported logs can name each other as parents, so that none is first. Then all of them count.
    holders = (first or found.keys()) - {log.id}
    ended = all(found[id].table.status == "finished" for id in holders)
    return _Relatives(ended, bool(first) and log.id not in first)


def _ancestors(log: Log) -> set[str]:
    if log.table.forked is None:
        return set()
    ids = {log.records[0].game}
    for record in log.records:
        if isinstance(record.body, Forked):
            ids |= {record.game, record.body.parent}
    return ids - {log.id}
