"""Brings a cache up to date with its source, reading only what is new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.events.errors import LittleTownError, Unreachable
from littletown.projections.rows_of_game import game_rows
from littletown.services.analysis.batch import as_lines
from littletown.services.analysis.cache import Cache, Loaded
from littletown.services.analysis.item import Item
from littletown.services.analysis.prefetch import read_ahead
from littletown.services.analysis.sources import Source

Track = Callable[[Sequence[str]], Iterable[str]]
"""Wraps the items that are to be read, to show progress."""


class Intake:
    """What was left out is never cached, so it is tried and named again on every run."""

    def __init__(self, cache: Cache, source: Source) -> None:
        self.cache, self.source = cache, source
        self.left_out: dict[str, str] = {}
        self.read = 0
        self._ended: set[str] = set()

    async def run(self, track: Track = iter) -> None:
        cache = self.cache
        holds, anchor = await self.source.anchor(cache.anchor)
        if not holds:
            cache.start_anew()
        cache.set_anchor(anchor)
        stamps = await self.source.stamps()
        for name, item in list(cache.items.items()):
            if name not in stamps or (item.stamp and item.stamp != stamps[name]):
                cache.set_item(name, None)
        new = [name for name in stamps if name not in cache.items or not cache.items[name].stamp]
        while new:
            new = await self._take_new(new, stamps, track)
        while not await self._reconcile(stamps):
            pass
        cache.commit()

    async def _take_new(self, names: list[str], stamps: dict[str, str], track: Track) -> list[str]:
        """Reads the new logs, and returns the items that it found inside others.

        Only copies, forks and mirrors are read again, by `_reconcile`.
        """
        cache, inner = self.cache, []
        kept = {item.game for item in cache.items.values() if item.stamp}
        files = [(self.source.file(name), stamps[name]) for name in names]
        with closing(read_ahead(files)) as ahead:
            for name, ready in zip(track(names), ahead, strict=True):
                if ready:
                    self.read += 1
                    item, lines = ready
                    cache.set_item(name, item)
                    wanted = self._wanted(item)
                    if item.game not in kept and cache.loaded.get(item.game) != wanted:
                        cache.put_game(item.game, wanted, lines)
                    kept.add(item.game)
                elif (parts := self.source.split(name)) != [name]:
                    cache.set_item(name, None)
                    stamps |= dict.fromkeys(parts, stamps[name])
                    inner += parts
                else:
                    log = await self._read(name, stamps[name])
                    if log and log.id not in kept and not cache.items[name].relatives:
                        kept.add(log.id)
                        self._load(name, log)
        return inner

    async def _reconcile(self, stamps: dict[str, str]) -> bool:
        """Makes each game's rows those of its longest log. False if a log changed meanwhile."""
        cache, copies = self.cache, defaultdict[str, list[str]](list)
        before = dict(cache.items)
        for name in sorted(before, key=lambda name: (-before[name].length, name)):
            copies[before[name].game].append(name)
        self._ended = {game for game, names in copies.items() if before[names[0]].ended}
        for game in cache.loaded.keys() - copies.keys():
            cache.drop_game(game)
        for game, (name, *others) in copies.items():
            item = before[name]
            others = [other for other in others if before[other].tip != item.tip]
            if others or cache.loaded.get(game) != self._wanted(item):
                log = await self._read(name, stamps[name])
                if log and cache.items[name] == item:
                    self._load(name, log)
                    self._refuse_rivals(name, log, others)
        return cache.items == before

    def _refuse_rivals(self, name: str, log: Log, others: list[str]) -> None:
        """Leaves out other logs of this game, unless they are earlier exports of `log`."""
        for other in others:
            item = self.cache.items[other]
            if digest(log.lines[item.length - 1]) != item.tip:
                cause = f"its game {log.id} differs from the one in {self.source.label(name)}"
                self._leave_out(other, f"{self.source.label(other)}: {cause}")

    async def _read(self, name: str, stamp: str) -> Log | None:
        self.read += 1
        try:
            log = await self.source.read(name)
        except Unreachable:
            raise
        except LittleTownError as error:
            self._leave_out(name, error.message)
            return None
        if log is None:
            self.cache.set_item(name, None)
            return None
        self.cache.set_item(name, Item.of(log, stamp if self.source.is_cacheable(name) else ""))
        return log

    def _wanted(self, item: Item) -> Loaded:
        return Loaded(item.tip, self._ended.issuperset(item.relatives))

    def _load(self, name: str, log: Log) -> None:
        wanted = self._wanted(self.cache.items[name])
        if self.cache.loaded.get(log.id) == wanted:
            return
        try:
            rows = game_rows(log, relatives_ended=wanted.relatives_ended)
        except LittleTownError as error:
            self._leave_out(name, f"{self.source.label(name)}: {error}")
        else:
            self.cache.put_game(log.id, wanted, as_lines(rows))

    def _leave_out(self, name: str, message: str) -> None:
        self.left_out[name] = message
        self.cache.set_item(name, None)
