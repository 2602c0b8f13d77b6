"""`littletown import`: store games from files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.new import warn_of_stand_ins
from littletown.cli.session import say, tell, with_referee
from littletown.events.errors import LittleTownError, Unreachable

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def import_games(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", readable=False, help="Exported logs or scoresheets."),
    ],
) -> None:
    """Audit and store games, and print one id a line. The same file again changes nothing."""
    from littletown.services.referee.imports import import_file

    async def import_all(referee: "Referee") -> int:
        refused, warned = 0, set()
        for path in files:
            try:
                log = await import_file(referee, path)
            except Unreachable:
                raise
            except LittleTownError as error:
                tell(f"littletown: {error}")
                refused += 1
                continue
            say(log.id)
            variant = log.table.box.variant
            if (log.pack.hash, variant) not in warned:
                warned.add((log.pack.hash, variant))
                warn_of_stand_ins(log.pack, variant)
        return refused

    if refused := with_referee(import_all):
        if len(files) > 1:
            tell(f"littletown: imported {len(files) - refused} of {len(files)} files")
        raise typer.Exit(1)
