"""Where logs come from: files and archives, or the store. Each log in one is an item."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import BUILT_IN
from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError
from littletown.services.files.archive import LOG, MANIFEST, Archive, is_archive, open_archive
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import naming, read_bytes
from littletown.services.files.exports import is_export, read_export
from littletown.services.files.games import GAME_ENDINGS, scoresheet_in, starts_like_games
from littletown.services.files.scoresheets.sheet import read_sheet


class Source(Protocol):
    async def anchor(self, known: str) -> tuple[bool, str]:
        """Whether stamps from when the anchor was `known` still hold, and the anchor now."""

    async def stamps(self) -> dict[str, str]:
        """Each item's name, and a text that changes whenever the item does."""

    async def read(self, item: str) -> Log | None:
        """None if it is no game yet. An error names the item."""

    def stands_alone(self, item: str) -> bool:
        """Whether its stamp covers all that it was read from, as a pack's own file is not."""

    def file(self, item: str) -> str | None:
        """Its path, if another process can simply read it from there."""

    def label(self, item: str) -> str: ...


class Files(ExitStack):
    """A folder with all beneath it, one file, or an archive. It keeps one archive open at most."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root
        self._places: dict[str, tuple[str, str | None]] = {}
        self._faults: dict[str, LittleTownError] = {}
        self._with_pack_files: set[str] = set()
        self._open: tuple[str, Archive] | None = None

    async def anchor(self, known: str) -> tuple[bool, str]:
        return True, ""

    async def stamps(self) -> dict[str, str]:
        stamps, root = {}, str(self._root)
        for path in self._walk(root, set()) if self._root.is_dir() else [root]:
            name, stamp = _as_text(path.removeprefix(root)), ""
            members: list[str | None] = [None]
            try:
                found = os.stat(path)  # noqa: PTH116 (pathlib would triple the cost of a look)
                stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"
                if _may_be_an_archive(path, path == root):
                    members = [each for each in self._archive(path).members if _is_game(each)]
                elif path != root and os.path.isdir(path):  # noqa: PTH112
                    os.listdir(path)  # noqa: PTH208
            except OSError as error:
                cause = f"it can't be read: {error.strerror}"
                self._faults[name], stamp = InvalidInput("unreadable", cause), ""
            except LittleTownError as error:
                self._faults[name], stamp = error, ""
            for member in members:
                item = name if member is None else f"{name}:{_as_text(member)}"
                stamps[item], self._places[item] = stamp, (path, member)
        return stamps

    async def read(self, item: str) -> Log:
        path, member = self._places[item]
        if member is None and item not in self._faults:
            return self._read_file(item, Path(path))
        try:
            if member is None:
                raise self._faults[item]
            data = self._archive(path).read(member, limits.GAME_FILE_BYTES)
            return read_export(data)
        except LittleTownError as error:
            raise type(error)(error.code, f"{self.label(item)}: {error}") from None

    def _read_file(self, item: str, path: Path) -> Log:
        with naming(path):
            data = read_bytes(path, limits.GAME_FILE_BYTES)
            if is_export(data):
                return read_export(data)
            pack = read_sheet(decode_text(data)).headers.get("pack")
            if pack and pack.value.strip() not in BUILT_IN:
                self._with_pack_files.add(item)
            return scoresheet_in(data, path)

    def stands_alone(self, item: str) -> bool:
        return item not in self._with_pack_files

    def file(self, item: str) -> str | None:
        path, member = self._places[item]
        return path if member is None and item not in self._faults else None

    def label(self, item: str) -> str:
        return _as_text(str(self._root)) + item

    def _archive(self, path: str) -> Archive:
        if self._open is None or self._open[0] != path:
            self._open = None
            self.close()
            self._open = path, self.enter_context(open_archive(Path(path)))
        return self._open[1]

    def _walk(self, folder: str, seen: set[Path]) -> Iterator[str]:
        """Files that may hold games, and folders that can't be listed. Links are followed once."""
        real = Path(folder).resolve()
        if real in seen:
            return
        seen.add(real)
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            yield folder
            return
        for name, entry in sorted(entries.items()):
            if name.startswith((".", "__MACOSX")) or (name == LOG and MANIFEST in entries):
                continue
            try:
                is_folder, is_file = entry.is_dir(), entry.is_file()
            except OSError:
                is_folder = is_file = False
            if is_folder:
                yield from self._walk(entry.path, seen)
            elif name.lower().endswith(GAME_ENDINGS):
                # A broken link is named as damaged. A pipe would never answer.
                if is_file or entry.is_symlink():
                    yield entry.path
            elif is_file and starts_like_games(entry.path):
                yield entry.path


def _may_be_an_archive(path: str, given: bool) -> bool:
    """A log in a folder is not opened to find out, as that would slow every query."""
    if path.lower().endswith(".zip"):
        return True
    return (given or not path.lower().endswith(GAME_ENDINGS)) and is_archive(Path(path))


def _is_game(member: str) -> bool:
    return member.startswith("games/") and member.endswith(".jsonl")


def _as_text(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
