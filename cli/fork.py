"""`littletown fork`: play on from an earlier position."""

from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.cli.new import StandInWarnings
from littletown.cli.session import GameArgument, is_file, load, say, tell, with_referee

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def fork(
    game: GameArgument,
    at: Annotated[int, typer.Option(metavar="N", help="How many of its moves to keep.")],
) -> None:
    """Start a new game from a position of this one, which stays as it is. Prints the new id."""
    from littletown.services.audit.batch import audited_log
    from littletown.services.files.games import only_game

    parent = audited_log(only_game(game), unsealed_ok=True) if is_file(game) else None
    if parent:
        # Refuses a wrong --at before a server is started.
        parent.length_at(at)

    async def forked(referee: "Referee") -> Log:
        return await referee.fork(parent or await load(referee, game), at)

    log = with_referee(forked)
    say(log.id)
    if log.table.status == "finished":
        tell(f"Note: this fork is already over. To play on, fork before move {at}.")
    StandInWarnings().warn(log)
