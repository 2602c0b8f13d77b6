"""Which files in a folder are games."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_GAME_ENDINGS = (".jsonl", ".ndjson", ".txt", ".zip")
_PACK_LINE = re.compile(rb'"pack"\s*:\s*\{')


def games_in(folder: str, skip: Callable[[str], None]) -> Iterator[str]:
    """Paths at any depth, in order. `skip` is told of each other file that isn't hidden.

    Whatever has a game's ending is given, sound or not, and so is what can't be looked into.
    """
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in folders:
            if (link := Path(parent, name)).is_symlink():
                skip(str(link))
        for name in sorted(files):
            if name.startswith("."):
                continue
            path = str(Path(parent, name))
            if _is_game(path):
                yield path
            else:
                skip(path)
    yield from (error.filename for error in unreadable)


def _is_game(path: str) -> bool:
    named = path.lower().endswith(_GAME_ENDINGS)
    if not os.path.isfile(path):  # noqa: PTH113
        # A broken link fails its audit. A pipe would never answer.
        return named and not os.path.exists(path)  # noqa: PTH110
    if named:
        return True
    try:
        with Path(path).open("rb") as file:
            return _PACK_LINE.search(file.read(1024).replace(b"\0", b"")) is not None
    except OSError:
        return True
