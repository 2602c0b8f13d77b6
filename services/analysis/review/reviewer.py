"""A review: a look at every turn, and then a fair measure of those that seem to cost most."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import PlayerView, view
from littletown.events.errors import Forbidden, InvalidInput
from littletown.projections.intervals import student
from littletown.services.analysis.review.estimates import estimate
from littletown.services.analysis.review.losses import Loss, first_look
from littletown.services.analysis.review.playouts import Ending, endings
from littletown.services.analysis.review.report import (
    CostlyTurn,
    JudgedTurn,
    PlayerReview,
    RatedTurn,
    Review,
    TurnChance,
)
from littletown.services.analysis.review.slips import Slip, confirmed_points
from littletown.services.analysis.review.turns import Moves, SeenTurn, seen_turns
from littletown.services.runtime.workers import Result, Task, open_workers

Progress = Callable[[str, int, int], None]
"""Called with the stage, its finished turns and its total."""

HORIZON = 4
"""How many more workers a player places before a costly turn is measured. With fewer the expert
errs more, and with more the playouts are slower and noisier."""
SPARES = 2
"""How many more turns are measured than were asked for."""
LOSS_WEIGHT = 0.25
"""What a point of loss counts for in the order of the costly turns, where a point of slip is 1."""
SEEMING_WEIGHT = 0.5
"""What a point of slip counts for before its playouts, in which many vanish."""


class Options(NamedTuple):
    """Without a `player`, all are reviewed."""

    player: str | None = None
    playouts: int = 32
    top: int = 3
    seed: int = 0


class Look(NamedTuple):
    """Only a worker's turn has a `chance`, and one that the referee finished has no `loss`."""

    at: int
    chance: TurnChance | None
    loss: Loss | None


class Reviewer:
    """The steps of one review. Those for different turns may run in any order and process."""

    def __init__(self, log: Log, options: Options, *, released: bool) -> None:
        """The log must pass the audit. Unless its secrets are `released`, name a player."""
        if options.playouts < 2 or options.top < 0:
            cause = "a review needs two playouts or more, and no negative `top`"
            raise InvalidInput("bad-review", cause)
        table = log.table
        name = None if options.player is None else table.player_named(options.player)
        self.turns = {turn.at: turn for turn in seen_turns(log) if name in (None, turn.player)}
        if self.turns and name is None and not (released and table.status == "finished"):
            why = "a game that shares its deal" if table.status == "finished" else "this game"
            raise Forbidden(
                "still-secret",
                f"{why} has not ended, and a player's figures would hint at their secret "
                "objectives; add `--as NAME` to review one seat from its own view",
            )
        self._pack, self._options, self._table = log.pack, options, view(table)
        self._players = [seen for seen in self._table.players if name in (None, seen.name)]

    def look(self, at: int) -> Look:
        turn = self.turns[at]
        return Look(at, self.chance(at), None if turn.lost else first_look(turn, self._pack))

    def chance(self, at: int) -> TurnChance | None:
        turn = self.turns[at]
        if turn.kind != "turn":
            return None
        return TurnChance(*_chance(self._endings(turn, turn.played, 0)), at, turn.view.round)

    def suspects(self, looks: Iterable[Look]) -> list[tuple[int, Loss]]:
        """The turns to measure, each with its first look."""
        losses = [(look.at, look.loss) for look in looks if look.loss and look.loss.points]
        losses.sort(key=lambda each: _suspicion(each[1]), reverse=True)
        return losses[: self._options.top and self._options.top + SPARES]

    def measure(self, suspect: tuple[int, Loss]) -> CostlyTurn:
        """By playouts, since the first look is biased in favour of the turns that it picked."""
        at, first = suspect
        turn, better = self.turns[at], first.better
        ours, theirs = (self._endings(turn, moves, HORIZON) for moves in (turn.played, better))
        loss, low, high = estimate(ours, theirs)
        lead = fmean(ending.lead for ending in ours)
        return CostlyTurn(
            player=turn.player,
            at=turn.at,
            round=turn.view.round,
            kind=turn.kind,
            loss=round(loss, 2),
            interval=(round(low, 2), round(high, 2)),
            clear=round(low, 2) > 0,
            slip=round(self._slip(turn, first.slip), 2),
            playouts=len(ours),
            played=RatedTurn(*_chance(ours), turn.played, round(lead, 2)),
            better=RatedTurn(*_chance(theirs), better, round(lead + loss, 2)),
        )

    def report(self, looks: Sequence[Look], measured: Iterable[CostlyTurn]) -> Review:
        costly = [turn for turn in measured if turn.loss > 0]
        costly.sort(key=_gravity, reverse=True)
        return Review(
            game=self._table.game,
            status=self._table.status if self._table.aborted is None else "aborted",
            policy="expert",
            seed=str(self._options.seed),
            playouts=self._options.playouts,
            players=[self._player(seen, looks) for seen in self._players],
            costliest=costly[: self._options.top],
        )

    def _endings(self, turn: SeenTurn, moves: Moves, horizon: int) -> list[Ending]:
        """Those that go on past the turn are far slower, so there are half as many."""
        playouts, seed = self._options.playouts, self._options.seed
        count = max(playouts // 2, 2) if horizon else playouts
        return endings(turn, moves, self._pack, horizon=horizon, count=count, seed=seed)

    def _slip(self, turn: SeenTurn, slip: Slip | None) -> float:
        playouts, seed = self._options.playouts, self._options.seed
        return confirmed_points(turn, slip, self._pack, count=playouts, seed=seed) if slip else 0.0

    def _player(self, seen: PlayerView, looks: Sequence[Look]) -> PlayerReview:
        own = [look for look in looks if self.turns[look.at].player == seen.name]
        chances = [look.chance for look in own if look.chance]
        judged = [_judged(self.turns[look.at], look.loss) for look in own if look.loss]
        lost = len(own) - len(judged)
        return PlayerReview(seen.name, seen.score, seen.place, seen.resigned, lost, chances, judged)


def review(
    log: Log,
    options: Options,
    *,
    released: bool,
    jobs: int = 1,
    progress: Progress = lambda stage, done, total: None,
) -> Review:
    """The result doesn't depend on the number of `jobs`."""
    reviewer = Reviewer(log, options, released=released)

    def each(stage: str, step: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        found = []
        for result in _spread(step, tasks, min(jobs, len(tasks))):
            found.append(result)
            progress(stage, len(found), len(tasks))
        return found

    looks = each("Looking", reviewer.look, list(reviewer.turns))
    return reviewer.report(looks, each("Measuring", reviewer.measure, reviewer.suspects(looks)))


def _spread(step: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> Iterator[Result]:
    if jobs <= 1:
        yield from map(step, tasks)
        return
    with open_workers(jobs, step) as submit:
        yield from (future.result() for future in list(map(submit, tasks)))


def _suspicion(loss: Loss) -> float:
    return SEEMING_WEIGHT * (loss.slip.points if loss.slip else 0) + LOSS_WEIGHT * loss.points


def _gravity(turn: CostlyTurn) -> tuple[bool, float]:
    return turn.is_mistake, turn.slip + LOSS_WEIGHT * turn.loss


def _judged(turn: SeenTurn, loss: Loss) -> JudgedTurn:
    return JudgedTurn(turn.at, turn.view.round, turn.kind, round(loss.points, 2), loss.bot_choice)


def _chance(ends: Sequence[Ending]) -> tuple[float, tuple[float, float]]:
    """With its 95% interval."""
    chances = [ending.chance for ending in ends]
    mean, reach = fmean(chances), student(len(ends) - 1) * stdev(chances) / sqrt(len(ends))
    return round(mean, 4), (round(max(mean - reach, 0.0), 4), round(min(mean + reach, 1.0), 4))
