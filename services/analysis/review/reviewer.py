"""A review: the chances after each turn, and the worst losses."""

from collections.abc import Sequence

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import PlayerView, view
from littletown.events.errors import Forbidden, InvalidInput
from littletown.projections.intervals import wilson
from littletown.services.analysis.review.losses import Loss, worst_losses
from littletown.services.analysis.review.playouts import (
    Ending,
    Playouts,
    Progress,
    Trial,
    open_playouts,
)
from littletown.services.analysis.review.report import (
    CostlyTurn,
    PlayerReview,
    RatedTurn,
    Review,
    TurnChance,
)
from littletown.services.analysis.review.turns import Moves, SeenTurn, seen_turns

PLAYOUTS = 32
COMPARED = 2
"""The chances after a costly turn and after its better turn use this multiple of `playouts`."""


def review(
    log: Log,
    *,
    released: bool,
    player: str | None = None,
    playouts: int = PLAYOUTS,
    top: int = 3,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = lambda stage, done, total: None,
) -> Review:
    """Reviews one `player`, or all if the secrets are `released`. The log must pass the audit."""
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
        charted = [_whole(turn, turn.played) for turn in turns if turn.kind == "turn"]
        play.extend("Chances", charted, playouts)
        losses = worst_losses(play, turns, log.pack, playouts, top, seed) if top else []
        both = [_whole(x.turn, moves) for x in losses for moves in (x.turn.played, x.better)]
        play.extend("Comparing", both, COMPARED * playouts)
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
        costliest=[_costly(play, loss) for loss in losses],
    )


def _whole(turn: SeenTurn, moves: Moves) -> Trial:
    return Trial(turn.at, moves, "chance")


def _costly(play: Playouts, loss: Loss) -> CostlyTurn:
    turn = loss.turn
    played, better = (
        RatedTurn(*_chance(play.endings[_whole(turn, moves)]), moves, lead)
        for moves, lead in zip((turn.played, loss.better), loss.leads, strict=True)
    )
    return CostlyTurn(
        player=turn.player,
        at=turn.at,
        round=turn.view.round,
        kind=turn.kind,
        loss=loss.points,
        interval=loss.interval,
        clear=loss.clear,
        playouts=loss.playouts,
        played=played,
        better=better,
    )


def _chance(endings: Sequence[Ending]) -> tuple[float, tuple[float, float]]:
    wins = sum(ending.win for ending in endings)
    low, high = wilson(wins, len(endings))
    return round(wins / len(endings), 4), (round(low, 4), round(high, 4))


def _player(
    play: Playouts, seen: PlayerView, turns: Sequence[SeenTurn], playouts: int
) -> PlayerReview:
    # A costly turn has more playouts, but the chart says that each chance has the same number.
    chances = [
        TurnChance(
            *_chance(play.endings[_whole(turn, turn.played)][:playouts]), turn.at, turn.view.round
        )
        for turn in turns
        if turn.kind == "turn"
    ]
    lost = sum(turn.lost for turn in turns)
    return PlayerReview(seen.name, seen.score, seen.place, seen.resigned, lost, chances)
