"""Games as files: an exported log or a scoresheet, told apart by content."""

import re
from pathlib import Path

from littletown.aggregate.game.game import Game
from littletown.aggregate.game.log import Log
from littletown.events import limits
from littletown.events.errors import InvalidInput
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import naming, read_bytes
from littletown.services.files.exports import check_uncut, is_export, read_export

GAME_ENDINGS = (".jsonl", ".ndjson", ".txt", ".zip")
_START_OF_GAMES = re.compile(rb'"pack"\s*:\s*\{|^PK\x03\x04.{,26}manifest\.json', re.DOTALL)


def starts_like_games(path: str) -> bool:
    """Whether a file of any name is a log or a tournament's archive, or can't be looked into."""
    try:
        with Path(path).open("rb") as file:
            return _START_OF_GAMES.search(file.read(1024).replace(b"\0", b"")) is not None
    except OSError:
        return True


def read_game(path: Path) -> Log:
    """An exported log or a scoresheet, told apart by content. An error names the file."""
    with naming(path):
        data = read_bytes(path, limits.GAME_FILE_BYTES)
        return read_export(data) if is_export(data) else scoresheet_in(data, path)


def read_uncut_game(path: Path) -> Log:
    """For whoever tells a result: a game that has ended must have its seal."""
    log = read_game(path)
    with naming(path):
        check_uncut(log.table)
    return log


def load_game(path: str | Path, at: int | None = None) -> Game:
    """The position in an exported log or a scoresheet: the last, or that after `at` moves."""
    state = read_uncut_game(Path(path)).at(at).state
    if state is None:
        raise InvalidInput("bad-position", f"{path}: the game has not been dealt")
    return Game(state)


def scoresheet_in(data: bytes, path: Path) -> Log:
    from littletown.services.files.scoresheets import read_scoresheet

    if data.startswith(b"PK\x03\x04"):
        raise InvalidInput("not-a-game", "this is an archive: unpack it and name one of its games")
    return read_scoresheet(decode_text(data), folder=path.parent)
