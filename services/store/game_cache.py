"""What a referee remembers of the games it has read: a bounded cache, and nothing else."""

import time
from collections import OrderedDict
from weakref import WeakValueDictionary

from littletown.aggregate.game.log import Log
from littletown.events.errors import NotFound, quoted
from littletown.events.records import Record, is_game_id
from littletown.services.store.lock import FailFastLock

RUNNING_KEPT = 1024
FINISHED_KEPT = 32
# A game that has just ended is read again at once, by the lobby and by its players.
JUST_FINISHED_KEPT = 256
JUST_FINISHED_SECONDS = 1.5


class CachedGame:
    """What has been read of one game's subject. Hold `lock` to read on or to write."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.subject = f"game.{id}"
        self.lock = FailFastLock()
        self.used = 0.0
        self.clear()

    def clear(self) -> None:
        self.found: Log | None = None
        self.sequence = 0
        self.length = 1
        self.sequences: list[int] = []
        self.commands: dict[str, Record] = {}
        self.strays: set[str] = set()

    def note(self, record: Record, sequence: int) -> None:
        """`record`, which the log has just taken, stands at this place in the journal."""
        self.sequence = sequence
        self.sequences.append(sequence)
        if record.command and record.game == self.id:
            self.commands.setdefault(record.command, record)

    @property
    def whole(self) -> bool:
        return self.found is not None and len(self.found.lines) >= self.length

    @property
    def sealed(self) -> bool:
        return self.found is not None and self.found.table.sealed is not None

    @property
    def log(self) -> Log:
        if self.found is None or not self.whole:
            raise NotFound("no-such-game", f"there is no game {self.id}")
        return self.found


class GameCache:
    def __init__(self) -> None:
        # Everyone at work on one game shares its shelf and its lock, cached or not.
        self._alive: WeakValueDictionary[str, CachedGame] = WeakValueDictionary()
        self._running: OrderedDict[str, CachedGame] = OrderedDict()
        self._finished: OrderedDict[str, CachedGame] = OrderedDict()

    def __len__(self) -> int:
        return len(self._running) + len(self._finished)

    def get(self, game: str) -> CachedGame:
        shelf = self._running.get(game) or self._alive.get(game)
        if shelf is None:
            if not is_game_id(game):
                raise NotFound("no-such-game", f"there is no game {quoted(game)}")
            shelf = self._alive[game] = CachedGame(game)
        return shelf

    def keep(self, shelf: CachedGame) -> Log:
        """Caches a game that exists. Finished games never push running ones out."""
        log, running, finished = shelf.log, self._running, self._finished
        shelf.used = now = time.monotonic()
        cache = running
        if log.table.sealed:
            running.pop(shelf.id, None)
            cache = finished
        cache[shelf.id] = shelf
        cache.move_to_end(shelf.id)
        if len(running) > RUNNING_KEPT:
            running.popitem(last=False)
        while len(finished) > FINISHED_KEPT and (
            len(finished) > JUST_FINISHED_KEPT
            or next(iter(finished.values())).used < now - JUST_FINISHED_SECONDS
        ):
            finished.popitem(last=False)
        return log
