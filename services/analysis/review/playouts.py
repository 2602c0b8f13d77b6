"""Playouts of turns, on many cores. The results don't depend on the number of cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.rules import advance
from littletown.events.notation import parse_move
from littletown.services.analysis.review.outlook import lead
from littletown.services.analysis.review.policy import play_on
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.runtime.workers import open_workers

Progress = Callable[[str, int, int], None]
"""Called with the stage, its finished playouts and its total."""

HORIZON = 2
"""How many more workers each player places before a turn is judged. Over a whole game the noise
is several times as large, and the bot's habits can turn a small difference into ten points."""

_BATCH_PLAYOUTS = 16
"""Few enough playouts that the cores finish together."""


class Trial(NamedTuple):
    """One way to play the turn that began after `at` moves. Only a `chance` is played to the end.

    Playout N of any two trials of a turn meets the same luck, if they have the same `purpose`.
    """

    at: int
    moves: Moves
    purpose: Literal["chance", "search", "measure"]


class Ending(NamedTuple):
    """The player's share of the win, if the game ended, and the lead that they can expect."""

    win: float
    lead: float


_Batch = tuple[Trial, range]
_Play = Callable[[list[_Batch]], Iterable[list[Ending]]]


class _Game(NamedTuple):
    pack: Pack
    turns: dict[int, SeenTurn]
    seed: int

    def ending(self, trial: Trial, number: int) -> Ending:
        # The seed leaves out the game's id, which may be derived from its secrets.
        chance = Random(f"{self.seed}:{trial.at}:{trial.purpose}:{number}")
        state = self.turns[trial.at].guess(self.pack, chance)
        seat = state.seat
        for move in trial.moves:
            advance(state, parse_move(move))
        play_on(state, chance, None if trial.purpose == "chance" else HORIZON)
        win = (state.places[seat] == 1) / state.places.count(1) if state.places else 0.0
        return Ending(win, lead(state, seat))

    def endings(self, batch: _Batch) -> list[Ending]:
        return [self.ending(batch[0], number) for number in batch[1]]


class Playouts:
    """`endings` has all that were played so far, in the order of their numbers."""

    def __init__(self, play: _Play, progress: Progress) -> None:
        self._play, self._progress = play, progress
        self.endings: dict[Trial, list[Ending]] = {}

    def extend(self, stage: str, trials: Iterable[Trial], count: int) -> None:
        """Plays on until each of the trials has `count` endings."""
        batches = [
            (trial, range(start, min(start + _BATCH_PLAYOUTS, count)))
            for trial in dict.fromkeys(trials)
            for start in range(len(self.endings.setdefault(trial, [])), count, _BATCH_PLAYOUTS)
        ]
        done, total = 0, sum(len(numbers) for _, numbers in batches)
        for (trial, _), endings in zip(batches, self._play(batches), strict=True):
            self.endings[trial] += endings
            done += len(endings)
            self._progress(stage, done, total)


@contextmanager
def open_playouts(
    pack: Pack, turns: Sequence[SeenTurn], seed: int, jobs: int, progress: Progress
) -> Iterator[Playouts]:
    game = _Game(pack, {turn.at: turn for turn in turns}, seed)
    if jobs <= 1:
        yield Playouts(partial(map, game.endings), progress)
        return
    with open_workers(jobs, game.endings) as submit:
        yield Playouts(lambda batches: (f.result() for f in list(map(submit, batches))), progress)
