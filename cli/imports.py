"""`littletown import`: store games from files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.new import StandInWarnings
from littletown.cli.session import say, tell, with_referee
from littletown.events.errors import LittleTownError, Unreachable

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def import_games(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE", readable=False, help="Logs, scoresheets, folders, archives."
        ),
    ],
) -> None:
    """Audit and store games, and print one id a line. The same file again changes nothing."""
    from littletown.services.files.walk import find_games
    from littletown.services.referee.imports import import_game

    async def import_all(referee: "Referee") -> tuple[int, int]:
        imported, refused, warnings = 0, 0, StandInWarnings()
        for game in (game for path in files for game in find_games(str(path))):
            try:
                log = await import_game(referee, game, tell)
            except Unreachable:
                raise
            except LittleTownError as error:
                tell(f"littletown: {error}")
                refused += 1
                continue
            say(log.id)
            warnings.warn(log)
            imported += 1
        return imported, imported + refused

    imported, total = with_referee(import_all)
    if imported < total:
        if total > 1:
            what = "files" if total == len(files) else "games"
            tell(f"littletown: imported {imported} of {total} {what}")
        raise typer.Exit(1)
