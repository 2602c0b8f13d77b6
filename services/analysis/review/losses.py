"""What turns cost: a search for better turns, and then a fair measure of those."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.projections.intervals import student
from littletown.services.analysis.review.alternatives import alternatives
from littletown.services.analysis.review.playouts import Playouts, Trial
from littletown.services.analysis.review.turns import Moves, SeenTurn

MEASURE = 2
"""A suspect turn and its better turn are each measured with this multiple of `playouts`."""
SPARES = 2
"""How many more turns are measured than were asked for."""
HEATS = ((0.09, 0.25, 3), (0.25, 0.3, 2), (0.6, 0.0, 1))
"""For each round of the search: its share of `playouts`, the share of the alternatives that it
keeps, and the most that it keeps for one turn."""

_Field = list[tuple[SeenTurn, Moves]]


class Loss(NamedTuple):
    """`leads` are the mean ones after the turn as played and after the `better` one."""

    turn: SeenTurn
    better: Moves
    points: float
    interval: tuple[float, float]
    leads: tuple[float, float]
    playouts: int

    @property
    def clear(self) -> bool:
        return self.interval[0] > 0


def worst_losses(
    play: Playouts, turns: Sequence[SeenTurn], pack: Pack, playouts: int, top: int, seed: int
) -> list[Loss]:
    """Up to `top`, the clear ones first, and then the largest."""
    field = [
        (turn, moves)
        for turn in turns
        if not turn.lost
        for moves in alternatives(turn, pack, Random(f"{seed}:{turn.at}"))
    ]
    suspects = _race(play, field, playouts, top + SPARES)
    # Measure with fresh playouts: those that picked the winners are biased in their favour.
    trials = [Trial(t.at, moves, "measure") for t, other in suspects for moves in (t.played, other)]
    play.extend("Measuring", trials, MEASURE * playouts)
    losses = [loss for suspect in suspects if (loss := _loss(play, *suspect)).points > 0]
    return sorted(losses, key=lambda loss: (not loss.clear, -loss.points))[:top]


def _race(play: Playouts, field: _Field, playouts: int, winners: int) -> _Field:
    """All turns' alternatives race together, so that the playouts go where the losses are."""
    for heat, (effort, share, most) in enumerate(HEATS, 1):
        count = max(2, round(effort * playouts))
        trials = [Trial(t.at, moves, "search") for t, other in field for moves in (t.played, other)]
        play.extend(f"Searching ({heat} of {len(HEATS)})", trials, count)
        means = {trial: fmean(e.lead for e in play.endings[trial]) for trial in trials}
        places, taken = max(ceil(share * len(field)), winners * most), Counter[int]()
        shortfalls = [means[a] - means[b] for a, b in zip(trials[::2], trials[1::2], strict=True)]
        ranked, field = sorted(zip(shortfalls, field, strict=True), key=lambda pair: pair[0]), []
        for _, (turn, moves) in ranked:
            taken[turn.at] += 1
            if taken[turn.at] <= most and len(field) < places:
                field.append((turn, moves))
    return field


def _loss(play: Playouts, turn: SeenTurn, better: Moves) -> Loss:
    ours, theirs = (
        [ending.lead for ending in play.endings[Trial(turn.at, moves, "measure")]]
        for moves in (turn.played, better)
    )
    gains = [other - own for own, other in zip(ours, theirs, strict=True)]
    t = student(len(gains) - 1)
    points, reach = fmean(gains), t * stdev(gains) / sqrt(len(gains))
    interval = round(points - reach, 2), round(points + reach, 2)
    leads = round(fmean(ours), 2), round(fmean(theirs), 2)
    return Loss(turn, better, round(points, 2), interval, leads, len(gains))
