"""Turns played out to the end of the game, on many cores. No result depends on which."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import wait
from random import Random
from typing import NamedTuple

from littletown.aggregate.decide import advance
from littletown.aggregate.pack import Pack
from littletown.events.errors import LittleTownError
from littletown.events.notation import parse_move
from littletown.services.review.policy import play_on
from littletown.services.review.turns import Moves, SeenTurn

Progress = Callable[[str, int, int], None]
"""Is told the stage, and how many of how many of its playouts are done."""

_BATCH = 8
"""Few enough playouts that the cores finish together, and that Ctrl-C is felt at once."""


class Trial(NamedTuple):
    """One way to play the turn that began after `at` moves.

    Playout N of any two trials of a turn meets the same luck, unless only one of them is `fresh`.
    """

    at: int
    moves: Moves
    fresh: bool = False


class Ending(NamedTuple):
    """The player's share of the win, and lead over the best rival who has not resigned."""

    win: float
    lead: int


class _Game(NamedTuple):
    pack: Pack
    turns: dict[int, SeenTurn]
    seed: int

    def ending(self, trial: Trial, number: int) -> Ending:
        # Not the game's id, which may follow from its secrets.
        chance = Random(f"{self.seed}:{trial.at}:{trial.fresh}:{number}")
        state = self.turns[trial.at].guess(self.pack, chance)
        seat = state.seat
        for move in trial.moves:
            advance(state, parse_move(move))
        play_on(state, chance)
        out = (seat, *state.withdrawn)
        best = max(player.score for other, player in enumerate(state.players) if other not in out)
        win = (state.places[seat] == 1) / state.places.count(1)
        return Ending(win, state.players[seat].score - best)

    def endings(self, batch: tuple[Trial, range]) -> list[Ending]:
        return [self.ending(batch[0], number) for number in batch[1]]


class Playouts:
    """`endings` has all that were played so far, in the order of their numbers."""

    def __init__(self, game: _Game, pool: ProcessPoolExecutor | None, progress: Progress) -> None:
        self._game, self._pool, self._progress = game, pool, progress
        self.endings: dict[Trial, list[Ending]] = {}

    def extend(self, stage: str, trials: Iterable[Trial], count: int) -> None:
        """Plays on until each of the trials has `count` endings."""
        batches = [
            (trial, range(start, min(start + _BATCH, count)))
            for trial in dict.fromkeys(trials)
            for start in range(len(self.endings.setdefault(trial, [])), count, _BATCH)
        ]
        pool, done, total = self._pool, 0, sum(len(numbers) for _, numbers in batches)
        results = pool.map(_play, batches) if pool else map(self._game.endings, batches)
        for (trial, _), endings in zip(batches, results, strict=True):
            self.endings[trial] += endings
            done += len(endings)
            self._progress(stage, done, total)


@contextmanager
def open_playouts(
    pack: Pack, turns: Sequence[SeenTurn], seed: int, jobs: int, progress: Progress
) -> Iterator[Playouts]:
    game = _Game(pack, {turn.at: turn for turn in turns}, seed)
    pool = ProcessPoolExecutor(jobs, None, _start, (game,)) if jobs > 1 else None
    try:
        yield Playouts(game, pool, progress)
    except BrokenProcessPool:
        raise LittleTownError("worker-lost", "a process that played games was killed") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


_game: _Game
"""In a worker. It is sent once, since the engine's caches know a pack by its identity."""


def _start(game: _Game) -> None:
    global _game
    _game = game
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    wait([parent.sentinel])
    os._exit(1)


def _play(batch: tuple[Trial, range]) -> list[Ending]:
    return _game.endings(batch)
