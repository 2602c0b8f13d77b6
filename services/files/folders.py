"""Which files in a folder are games."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from littletown.services.files.archive import is_archive
from littletown.services.files.games import GAME_ENDINGS, starts_like_games


def games_in(folder: str, skip: Callable[[str], None]) -> Iterator[str]:
    """Paths at any depth, in order. `skip` is told of each other file that isn't hidden.

    Whatever has a game's ending is given, sound or not, and so is what can't be looked into.
    """
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        if is_archive(Path(parent)):
            folders.clear()
            yield parent
            continue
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
    named = path.lower().endswith(GAME_ENDINGS)
    if not os.path.isfile(path):  # noqa: PTH113
        # A broken link fails its audit. A pipe would never answer.
        return named and not os.path.exists(path)  # noqa: PTH110
    return named or starts_like_games(path)
