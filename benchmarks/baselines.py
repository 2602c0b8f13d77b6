"""The other packages' work that ours is compared with. Each job returns how much it did."""

import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

EVENTS = 150


class Tally(Aggregate):
    def __init__(self) -> None:
        self.moves: list[str] = []

    @event("Moved")
    def move(self, notation: str) -> None:
        self.moves.append(notation)


@contextmanager
def eventsourcing_loads(loads: int = 100) -> Iterator[Callable[[], int]]:
    """A job that loads a 150-event aggregate from SQLite `loads` times, and counts the events."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/events.db"}
        application: Any = Application(env=env)
        tally = Tally()
        for _ in range(EVENTS - 1):
            tally.move("gather C2")
        application.save(tally)
        id: UUID = tally.id

        def job() -> int:
            return sum(application.repository.get(id).version for _ in range(loads))

        yield job
        application.close()


def chess_playouts(games: int, chance: random.Random) -> int:
    import chess

    moves = 0
    for _ in range(games):
        board = chess.Board()
        # Asking `is_game_over` at each move would slow it down, so a game is cut at 200 moves.
        while board.ply() < 200 and (legal := list(board.legal_moves)):
            board.push(chance.choice(legal))
        moves += board.ply()
    return moves


def open_spiel_playouts(games: int, chance: random.Random) -> int:
    """Its chess is C++, called from Python."""
    import pyspiel  # type: ignore[import-not-found]

    chess, moves = pyspiel.load_game("chess"), 0
    for _ in range(games):
        state = chess.new_initial_state()
        while legal := state.legal_actions():
            state.apply_action(chance.choice(legal))
        moves += state.move_number()
    return moves


def catanatron_playouts(games: int, chance: random.Random) -> int:
    from catanatron import Color, Game, RandomPlayer  # type: ignore[import-untyped]

    moves = 0
    for _ in range(games):
        game = Game([RandomPlayer(color) for color in Color], seed=chance.randrange(1, 2**31))
        game.play()
        moves += len(game.state.actions)
    return moves
