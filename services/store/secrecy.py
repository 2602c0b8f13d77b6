"""When a deal is public. Forks and mirrors share their deal."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from littletown.aggregate.game.log import Log
from littletown.events.errors import DamagedLog, NotFound
from littletown.events.records import Forked

Load = Callable[[str], Awaitable[Log]]


class Secrecy(NamedTuple):
    shared: bool
    """Whether a game that has not ended has the same secrets: a mirror, or the first of this
    game's ancestors in the store."""
    deal_public: bool
    """A fork of a public deal has no secret of its own, even while it is played."""


async def secrecy_of(log: Log, load: Load) -> Secrecy:
    found, unread = {log.id: log}, [log]
    ancestors: dict[str, set[str]] = {}
    while unread:
        game = unread.pop()
        ancestors[game.id], mirrors = ancestors_of(game), game.table.created.mirrors
        for id in {*mirrors, *ancestors[game.id]} - found.keys():
            try:
                found[id] = await load(id)
                unread.append(found[id])
            except NotFound:
                # A mirror may be still to come. An ancestor that is not here is not played here.
                if id in mirrors:
                    return Secrecy(shared=True, deal_public=False)
            except DamagedLog:
                return Secrecy(shared=True, deal_public=False)
    first = {id for id in found if not ancestors[id] & found.keys()}
    # Imported logs can name each other as parents, so that none is first. Then all of them count.
    running = {id for id in first or found if found[id].table.status != "finished"}
    return Secrecy(shared=bool(running - {log.id}), deal_public=not running)


def ancestors_of(log: Log) -> set[str]:
    if log.table.forked is None:
        return set()
    ids = {log.records[0].game}
    for record in log.records:
        if isinstance(record.body, Forked):
            ids |= {record.game, record.body.parent}
    return ids - {log.id}
