"""The games that a process keeps in memory, up to a size in bytes."""

from collections import OrderedDict
from itertools import count

from cachetools import LRUCache
from msgspec import Struct

from littletown.services.runtime.settings import CACHE_MB
from littletown.services.store.game_chain import GameChain

_PASSING_SHARE = 32
_ENDED_SHARE = 4 * _PASSING_SHARE
# One dropped game is remembered for each so many bytes, which adds under 1% to the size.
_BYTES_PER_DROPPED = 32_000


class _Cached(Struct):
    chain: GameChain
    size_bytes: int
    used: int
    """When it was last used, counted in uses of the cache."""


class _Queue:
    """Games by their ids, the longest unused first."""

    def __init__(self) -> None:
        self.games = OrderedDict[str, _Cached]()
        self.size_bytes = 0

    def add(self, game: _Cached) -> None:
        self.games[game.chain.id] = game
        self.size_bytes += game.size_bytes

    def remove(self, id: str) -> _Cached | None:
        if game := self.games.pop(id, None):
            self.size_bytes -= game.size_bytes
        return game

    def remove_oldest(self) -> _Cached:
        _, game = self.games.popitem(last=False)
        self.size_bytes -= game.size_bytes
        return game


class GameCache:
    """Games are played in turn, so the one that has waited longest is often the next to be needed.

    A plain LRU cache drops just that one, and misses every time once it is a little too small.
    Here, as in LIRS, a game takes a resident's place only if it was dropped and is back before
    that resident has been used again. So of games in turn the same ones stay, and one that nobody
    plays gives way. Other games, and all finished ones, pass through a small LRU queue.

    A game is asked for just after its end, or often never again. So a resident that ends waits in
    a quarter of that queue's room, and joins the queue only when it is next used.
    """

    def __init__(self) -> None:
        self._queues = self._residents, self._passing, self._ended = _Queue(), _Queue(), _Queue()
        self._uses = count(1)
        self.resize(CACHE_MB * 1000**2)

    def __len__(self) -> int:
        return sum(len(queue.games) for queue in self._queues)

    def __contains__(self, id: str) -> bool:
        return any(id in queue.games for queue in self._queues)

    @property
    def size_bytes(self) -> int:
        return sum(queue.size_bytes for queue in self._queues)

    def resize(self, most_bytes: int) -> None:
        """The game that was used last is kept even if it is larger than that."""
        self._passing_bytes = most_bytes // _PASSING_SHARE
        self._ended_bytes = most_bytes // _ENDED_SHARE
        self._resident_bytes = most_bytes - self._passing_bytes
        self._dropped = LRUCache[str, int](most_bytes // _BYTES_PER_DROPPED + 1)
        self._trim()

    def keep(self, chain: GameChain) -> None:
        """Call it at each use of a game, since that may have made it larger."""
        game = _Cached(chain, chain.size_bytes, next(self._uses))
        was_resident = self._residents.remove(chain.id)
        if not was_resident:
            self._passing.remove(chain.id)
            self._ended.remove(chain.id)
        if chain.log.table.sealed:
            queue = self._ended if was_resident else self._passing
        else:
            queue = self._residents if was_resident or self._earns_place(game) else self._passing
        queue.add(game)
        self._trim()

    def _earns_place(self, game: _Cached) -> bool:
        last_used = self._dropped.pop(game.chain.id, 0)
        if self._residents.size_bytes + game.size_bytes <= self._resident_bytes:
            return True
        idlest = next(iter(self._residents.games.values()), game)
        return idlest.used < last_used

    def _trim(self) -> None:
        residents, passing, ended = self._queues
        while residents.size_bytes > self._resident_bytes:
            passing.add(residents.remove_oldest())
        while ended.size_bytes > self._ended_bytes and len(ended.games) > 1:
            ended.remove_oldest()
        room = self._passing_bytes - ended.size_bytes
        while passing.size_bytes > room and len(passing.games) > 1:
            game = passing.remove_oldest()
            if not game.chain.sealed:
                self._dropped[game.chain.id] = game.used
