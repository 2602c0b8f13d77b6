"""A review as rows of the SQL table `reviews`."""

from pathlib import Path

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import view
from littletown.projections.rows import ReviewRow
from littletown.services.analysis.attached import attach
from littletown.services.analysis.review.report import Review


def keep_rows(data_dir: Path, log: Log, review: Review) -> None:
    """Replaces the rows of the reviewed seats. A fork has none from before it parted."""
    names = [player.name for player in view(log.table).players]
    first = log.table.forked.at if log.table.forked else 0
    for player in review.players:
        seat = names.index(player.name) + 1
        chances = {each.at: each.chance for each in player.chances}
        rows = [
            ReviewRow(
                game=log.id,
                move=turn.at + 1,
                round=turn.round,
                seat=seat,
                name=player.name,
                kind=turn.kind,
                loss=turn.loss,
                bot_choice=turn.bot_choice,
                chance=chances.get(turn.at),
            )
            for turn in player.turns
            if turn.at >= first
        ]
        attach(data_dir, "reviews", log, seat, rows)
