"""The one walk that finds games in folders, archives and files, for every command."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from littletown.events import limits
from littletown.events.errors import LittleTownError, NotFound
from littletown.services.files.archive import LOG, MANIFEST, Archive, is_archive, open_archive
from littletown.services.files.games import FoundGame, games_in_file

GAME_ENDINGS = (".jsonl", ".ndjson", ".txt", ".zip")
_START_OF_GAMES = re.compile(rb'"pack"\s*:\s*\{|^PK\x03\x04.{,26}manifest\.json', re.DOTALL)


def find_games(root: str) -> Iterator[FoundGame]:
    """Every game in a file, archive or folder. One that has none gives an error as its game."""
    found = False
    for path in game_files(root):
        for game in _games_in_archive(path) if is_archive(path) else games_in_file(path):
            found = True
            yield game
    if not found:
        yield FoundGame(root, no_games())


def no_games() -> NotFound:
    return NotFound("no-games", "it holds no game")


class AuditInputs:
    """What the paths given to an audit hold. An archive is kept whole, even an unpacked one.

    `evidence` are the files of receipts and keys, which may lie among the games.
    """

    def __init__(self, roots: Iterable[str], evidence: Iterable[str]) -> None:
        self.files: list[str] = []
        self.archives: list[str] = []
        self.skipped: list[str] = []
        self.empty: list[str] = []
        ignored = [os.path.realpath(path) for path in evidence]
        for root in roots:
            paths = list(game_files(root, self.skipped.append, ignored, whole_archives=True))
            for path in paths:
                (self.archives if is_archive(path) else self.files).append(path)
            if not paths:
                self.empty.append(root)


def game_files(
    root: str,
    skip: Callable[[str], None] = lambda _: None,
    ignored: Iterable[str] = (),
    *,
    whole_archives: bool = False,
) -> Iterator[str]:
    """`root` itself, or each file beneath it that may hold games. `skip` is told of the others.

    Links are followed last, and only to what was not seen yet, so a file comes once and under its
    own name. Broken links and folders that can't be listed come too: reading them says why.
    """
    if not os.path.isdir(root):  # noqa: PTH112 (unlike pathlib, it never raises)
        yield root
        return
    seen = set(ignored)
    pending = deque([(str(Path(root)), os.path.realpath(root))])
    while pending:
        path, real = pending.popleft()
        if real in seen:
            continue
        if not os.path.isdir(path):  # noqa: PTH112
            if _may_hold_games(path, is_file=os.path.isfile(path)):  # noqa: PTH113
                seen.add(real)
                yield path
            else:
                skip(path)
            continue
        seen.add(real)
        try:
            entries = {entry.name: entry for entry in os.scandir(path)}
        except OSError:
            yield path
            continue
        if MANIFEST in entries and LOG in entries:
            if whole_archives:
                yield path
                continue
            del entries[LOG]
        folders = []
        for name, entry in sorted(entries.items()):
            inner = entry.path.removeprefix(f".{os.sep}"), f"{real}{os.sep}{name}"
            if name.startswith((".", "__MACOSX")) or inner[1] in seen:
                continue
            if entry.is_symlink():
                pending.append((inner[0], os.path.realpath(entry.path)))
            elif entry.is_dir():
                folders.append(inner)
            elif _may_hold_games(entry.path, is_file=entry.is_file()):
                seen.add(inner[1])
                yield inner[0]
            else:
                skip(inner[0])
        pending.extendleft(reversed(folders))


def game_in_archive(path: str, archive: Archive, member: str) -> FoundGame:
    try:
        return FoundGame(path, archive.read(member, limits.GAME_FILE_BYTES), f":{member}")
    except LittleTownError as error:
        return FoundGame(path, error, f":{member}")


def _games_in_archive(path: str) -> Iterator[FoundGame]:
    try:
        with open_archive(Path(path)) as archive:
            yield from (game_in_archive(path, archive, member) for member in archive.games)
    except LittleTownError as error:
        yield FoundGame(path, error)


def _may_hold_games(path: str, *, is_file: bool) -> bool:
    named = path.lower().endswith(GAME_ENDINGS)
    if not is_file:
        # A broken link is reported. A pipe is not, as reading it might never end.
        return named and not os.path.exists(path)  # noqa: PTH110
    if named:
        return True
    try:
        with Path(path).open("rb") as file:
            return _START_OF_GAMES.search(file.read(1024).replace(b"\0", b"")) is not None
    except OSError:
        return True
