"""The games in one file: exported logs or a scoresheet, told apart by content."""

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from littletown.aggregate.engine.game import Game
from littletown.aggregate.engine.history import as_log, history_in
from littletown.aggregate.game.log import Log
from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import naming, reading, too_large, write_whole
from littletown.services.files.exports import check_uncut, is_export, read_export, write_export
from littletown.services.files.joined import split_logs

Warn = Callable[[str], None]
"""Is told why a scoresheet's result may not be the one that the table had."""


class FoundGame(NamedTuple):
    """A game's bytes, or why they can't be read. Its errors leave the naming to the caller."""

    path: str
    content: bytes | LittleTownError
    part: str = ""
    """Which game of the file it is, as it follows the path. Empty if it is the whole file."""
    offset: int = 0
    lines_before: int = 0

    @property
    def name(self) -> str:
        return self.path + self.part

    @property
    def data(self) -> bytes:
        if isinstance(self.content, LittleTownError):
            raise self.content
        return self.content

    @property
    def is_scoresheet(self) -> bool:
        return not (self.part or is_export(self.data))

    def log(self, warn: Warn | None = None) -> Log:
        if not self.is_scoresheet:
            return read_export(self.data)
        from littletown.services.files.scoresheets import read_scoresheet

        if self.data.startswith(b"PK\x03\x04"):
            cause = "this is an archive: unpack it and name one of its games"
            raise InvalidInput("not-a-game", cause)
        return read_scoresheet(
            decode_text(self.data),
            folder=Path(self.path).parent,
            warn=lambda cause: warn(f"Warning: {self.name}: {cause}") if warn else None,
        )


def games_in_file(path: str) -> Iterator[FoundGame]:
    """At least one. The file is read once, so it may be a pipe."""
    try:
        with reading(path) as file:
            parts = split_logs(file)
            first, lines = list(islice(parts, 2)), 0
            for number, (offset, data) in enumerate(chain(first, parts), 1):
                content = too_large(limits.GAME_FILE_BYTES) if data is None else data
                if len(first) == 1:
                    yield FoundGame(path, content)
                    return
                yield FoundGame(path, content, f" (game {number})", offset, lines)
                lines += (data.count(b"\n") or data.count(b"\r")) if data else 0
    except LittleTownError as error:
        yield FoundGame(path, error)


def only_game(path: str | Path) -> FoundGame:
    game = next(games_in_file(str(path)))
    if not game.part:
        return game
    cause = "it holds several games, and one is needed; `littletown import` it for each one's id"
    return FoundGame(game.path, InvalidInput("several-games", cause))


def read_game(path: Path, warn: Warn | None = None) -> Log:
    """An exported log or a scoresheet. An error names the file."""
    with naming(path):
        return only_game(path).log(warn)


def read_uncut_game(path: Path, warn: Warn | None = None) -> Log:
    """For commands that show a result: a game that has ended must have its seal."""
    log = read_game(path, warn)
    with naming(path):
        check_uncut(log.table)
    return log


def load_game(path: str | Path, at: int | None = None) -> Game:
    """The position in an exported log or a scoresheet: the last, or that after `at` moves."""
    log = read_uncut_game(Path(path))
    table = log.at(at)
    if table.state is None:
        raise InvalidInput("bad-position", f"{path}: the game has not been dealt")
    return Game(table.state, history_in(log, table.seq))


def save_game(game: Game, path: str | Path) -> None:
    """Writes a new log of the game's deal and moves. Before the end, it holds all the secrets."""
    if not isinstance(game, Game):
        raise InvalidInput("not-a-game", f"`game` is a Game, not {type(game).__name__}")
    log = as_log(game._history, game._state, os.urandom(6).hex(), os.urandom(32).hex())
    if game.finished:
        log.settle()
    write_whole(Path(path), write_export(log), private=not game.finished)
