"""A review in three steps: the chances, a search for better turns, and a fair measure of those."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, sqrt
from random import Random
from statistics import fmean, stdev

from littletown.aggregate.log import Log
from littletown.aggregate.pack import Pack
from littletown.events.errors import Forbidden, InvalidInput
from littletown.projections.intervals import Z_95, wilson
from littletown.projections.view import PlayerView, view
from littletown.services.review.alternatives import alternatives
from littletown.services.review.playouts import Ending, Playouts, Progress, Trial, open_playouts
from littletown.services.review.report import CostlyTurn, Played, PlayerReview, Review, TurnChance
from littletown.services.review.turns import SeenTurn, seen_turns

FRESH = 3
"""How many times `playouts` a reported turn gets, and its better turn too."""
HEATS = ((0.06, 0.4, 4), (0.15, 0.5, 3), (0.3, 0.5, 2), (0.6, 0.35, 2), (1.25, 0.0, 1))
"""Each heat's playouts as a part of `playouts`, the part of the field that goes on, and how many
of those may belong to one turn."""


def review(
    log: Log,
    *,
    released: bool,
    player: str | None = None,
    playouts: int = 32,
    top: int = 3,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = lambda stage, done, total: None,
) -> Review:
    """Of one `player`, or of all if the game's secrets are `released`. The log must be sound."""
    if playouts < 1 or top < 0:
        raise InvalidInput("bad-review", "a review needs a playout or more, and no negative `top`")
    table = log.table
    name = None if player is None else table.player_named(player)
    turns = [turn for turn in seen_turns(log) if name in (None, turn.player)]
    if turns and name is None and not (released and table.status == "finished"):
        why = "a game that shares its deal" if table.status == "finished" else "this game"
        raise Forbidden(
            "still-secret",
            f"{why} has not ended, and a player's figures would hint at their secret objectives; "
            "add `--as NAME` to review one seat from its own view",
        )
    with open_playouts(log.pack, turns, seed, jobs, progress) as play:
        play.extend("Chances", [_played(turn) for turn in turns if turn.kind == "turn"], playouts)
        suspects = _search(play, turns, log.pack, playouts, top, seed) if top else []
        # The best of many was also the luckiest, so what chose it must not measure it.
        pairs = [(turn, _played(turn, True), Trial(t.at, t.moves, True)) for turn, t in suspects]
        play.extend("Measuring", [t for _, *both in pairs for t in both], FRESH * playouts)
    costs = [_cost(play, *pair) for pair in pairs]
    return Review(
        game=log.id,
        status=table.status if table.aborted is None else "aborted",
        policy="greedy",
        seed=str(seed),
        playouts=playouts,
        players=[
            _player(play, seen, [turn for turn in turns if turn.player == seen.name], playouts)
            for seen in view(table).players
            if name in (None, seen.name)
        ],
        costliest=sorted((c for c in costs if c.loss > 0), key=lambda c: (not c.clear, -c.loss)),
    )


def _played(turn: SeenTurn, fresh: bool = False) -> Trial:
    return Trial(turn.at, turn.played, fresh)


def _search(
    play: Playouts, turns: Sequence[SeenTurn], pack: Pack, playouts: int, top: int, seed: int
) -> list[tuple[SeenTurn, Trial]]:
    """All turns' alternatives race together, so that the playouts go where the losses are."""
    field = [
        (turn, Trial(turn.at, moves))
        for turn in turns
        if not turn.lost
        for moves in alternatives(turn, pack, Random(f"{seed}:{turn.at}"))
    ]
    for heat, (effort, share, most) in enumerate(HEATS, 1):
        count = max(2, round(effort * playouts))
        trials = [each for turn, trial in field for each in (_played(turn), trial)]
        play.extend(f"Searching ({heat} of {len(HEATS)})", trials, count)
        gains = {t: fmean(_gains(play, _played(turn), t, count)) for turn, t in field}
        places, taken = max(ceil(share * len(field)), top * most), Counter[int]()
        ranked, field = sorted(field, key=lambda entry: -gains[entry[1]]), []
        for turn, trial in ranked:
            taken[turn.at] += 1
            if taken[turn.at] <= most and len(field) < places:
                field.append((turn, trial))
    return field


def _gains(play: Playouts, played: Trial, other: Trial, count: int) -> list[int]:
    pairs = zip(play.endings[played][:count], play.endings[other][:count], strict=True)
    return [theirs.lead - ours.lead for ours, theirs in pairs]


def _cost(play: Playouts, turn: SeenTurn, played: Trial, better: Trial) -> CostlyTurn:
    count = len(play.endings[played])
    gains = _gains(play, played, better, count)
    # Student's t, to its first term in 1 / (count - 1).
    t = Z_95 + (Z_95**3 + Z_95) / (4 * (count - 1))
    loss, reach = fmean(gains), t * stdev(gains) / sqrt(count)
    low, high = round(loss - reach, 2), round(loss + reach, 2)

    def outcome(trial: Trial) -> Played:
        endings = play.endings[trial]
        return Played(*_chance(endings), trial.moves, round(fmean(e.lead for e in endings), 2))

    return CostlyTurn(
        player=turn.player,
        at=turn.at,
        round=turn.view.round,
        kind=turn.kind,
        loss=round(loss, 2),
        interval=(low, high),
        clear=low > 0,
        playouts=count,
        played=outcome(played),
        better=outcome(better),
    )


def _chance(endings: Sequence[Ending]) -> tuple[float, tuple[float, float]]:
    wins = sum(ending.win for ending in endings)
    low, high = wilson(wins, len(endings))
    return round(wins / len(endings), 4), (round(low, 4), round(high, 4))


def _player(
    play: Playouts, seen: PlayerView, turns: Sequence[SeenTurn], playouts: int
) -> PlayerReview:
    # The search gave more playouts to turns that looked bad, and those are left out.
    chances = [
        TurnChance(*_chance(play.endings[_played(turn)][:playouts]), turn.at, turn.view.round)
        for turn in turns
        if turn.kind == "turn"
    ]
    lost = sum(turn.lost for turn in turns)
    return PlayerReview(seen.name, seen.score, seen.place, seen.resigned, lost, chances)
