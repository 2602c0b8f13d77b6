"""`littletown fork`: play on from an earlier position."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.cli.new import warn_of_stand_ins
from littletown.cli.session import GameArgument, is_file, load, open_game, say, with_referee

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def fork(
    game: GameArgument,
    at: Annotated[int, typer.Option(metavar="N", help="How many of its moves to keep.")],
) -> None:
    """Start a new game from a position of this one, which stays as it is. Prints the new id."""
    parent = _audited(game, at) if is_file(game) else None

    async def forked(referee: "Referee") -> Log:
        return await referee.fork(parent or await load(referee, game), at)

    log = with_referee(forked)
    say(log.id)
    warn_of_stand_ins(log.pack, log.table.box.variant)


def _audited(path: str, at: int) -> Log:
    """A fork stores the file's records, so they must pass as they would for an import."""
    from littletown.services.audit import check_log
    from littletown.services.files.disk import naming

    log = open_game(path)
    with naming(Path(path)):
        check_log(log)
    log.length_at(at)
    return log
