"""Where logs come from: files and archives, or the store. Each log in one is an item."""

import os
import stat
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import BUILT_IN
from littletown.events.errors import LittleTownError
from littletown.services.analysis.item import Item
from littletown.services.files.archive import Archive, is_archive, open_archive
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import Span, naming, read_span
from littletown.services.files.games import FoundGame, games_in_file, only_game
from littletown.services.files.walk import game_files, game_in_archive


class Source(Protocol):
    async def anchor(self, known: str) -> tuple[bool, str]:
        """Whether stamps from when the anchor was `known` still hold, and the anchor now."""

    async def stamps(self) -> dict[str, str]:
        """Each item's name, and a text that changes whenever the item does."""

    def split(self, item: str) -> list[str]:
        """Before an item is read: its name, or those of its games if it is an archive or joined."""

    async def read(self, item: str) -> Log | None:
        """None if it is no game yet. An error names the item."""

    def is_cacheable(self, item: str) -> bool:
        """False if each run must read it: its stamp doesn't cover its pack, or it has warnings."""

    def file(self, item: str) -> Span | None:
        """Where its bytes are, if another process can simply read them from there."""

    def label(self, item: str) -> str: ...


class Files(ExitStack):
    """A folder with all beneath it, one file, or an archive. It keeps one archive open at most.

    A file counts as one item until it is split. So one that is `cached` as a game is not opened,
    and a plain log that a worker reads is never searched for joined ones.
    """

    def __init__(self, root: Path, cached: Mapping[str, Item]) -> None:
        super().__init__()
        self._root, self._cached = str(root), cached
        self.warnings: dict[str, list[str]] = {}
        self._places: dict[str, tuple[str, str]] = {}
        self._unopened: dict[str, Span] = {}
        self._spans: dict[str, Span] = {}
        self._faults: dict[str, LittleTownError] = {}
        self._with_pack_files: set[str] = set()
        self._open: tuple[str, Archive] | None = None

    async def anchor(self, known: str) -> tuple[bool, str]:
        return True, ""

    async def stamps(self) -> dict[str, str]:
        stamps, known = {}, {item.stamp for item in self._cached.values()}
        for path in game_files(self._root):
            name = _as_text(f"/{path}" if self._root == "." else path.removeprefix(self._root))
            self._places[name] = path, ""
            try:
                found = os.stat(path)  # noqa: PTH116 (pathlib would triple the cost of a look)
            except OSError:
                stamps[name] = ""  # Reading the item says why.
                continue
            stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"
            if stat.S_ISREG(found.st_mode):
                self._unopened[name] = Span(path, 0, found.st_size)
            if stamp in known and name not in self._cached:
                # Its games are cached under their own names, which must stay among the stamps.
                stamps |= dict.fromkeys(self.split(name), stamp)
            else:
                stamps[name] = stamp
        return stamps

    def split(self, item: str) -> list[str]:
        if not (whole := self._unopened.pop(item, None)):
            return [item]
        try:
            places = {item + _as_text(p): (whole.path, p) for p in self._parts(item, whole.path)}
        except LittleTownError as error:
            self._faults[item] = error
            return [item]
        self._places |= places
        return list(places)

    def _parts(self, name: str, path: str) -> list[str]:
        if is_archive(path):
            return [f":{member}" for member in self._archive(path).games]
        parts = []
        for game in games_in_file(path):
            parts.append(game.part)
            if isinstance(game.content, LittleTownError):
                self._faults[name + game.part] = game.content
            else:
                self._spans[name + game.part] = Span(path, game.offset, len(game.content))
        return parts

    async def read(self, item: str) -> Log:
        with naming(self.label(item)):
            game = self._game(item)
            if game.is_scoresheet:
                from littletown.services.files.scoresheets.sheet import read_sheet

                pack = read_sheet(decode_text(game.data)).headers.get("pack")
                if pack and pack.value.strip() not in BUILT_IN:
                    self._with_pack_files.add(item)
            warnings: list[str] = []
            log = game.log(warnings.append)
        if warnings:
            self.warnings[item] = warnings
        return log

    def _game(self, item: str) -> FoundGame:
        path, part = self._places[item]
        if item in self._faults:
            raise self._faults[item]
        if item in self._spans:
            return FoundGame(path, read_span(self._spans[item]), part)
        return game_in_archive(path, self._archive(path), part[1:]) if part else only_game(path)

    def is_cacheable(self, item: str) -> bool:
        return item not in self._with_pack_files and item not in self.warnings

    def file(self, item: str) -> Span | None:
        return self._unopened.get(item) or self._spans.get(item)

    def label(self, item: str) -> str:
        return _as_text("".join(self._places[item]))

    def _archive(self, path: str) -> Archive:
        if self._open is None or self._open[0] != path:
            self._open = None
            self.close()
            self._open = path, self.enter_context(open_archive(Path(path)))
        return self._open[1]


def _as_text(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
