"""What `sql`, `stats` and the Parquet export share: the tables, and what is said about them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.progress import showing_progress
from littletown.cli.session import is_file, run, settings, tell, with_referee
from littletown.events.goods import counted

if TYPE_CHECKING:
    from littletown.services.analysis.tables import Tables

FromOption = Annotated[
    Path | None,
    typer.Option(
        "--from",
        metavar="PATH",
        readable=False,
        help="A folder or file of games, an archive or Parquet. By default, the stored games.",
    ),
]

_GAMES_WORTH_A_BAR = 200


@contextmanager
def opened(source: Path | None) -> Iterator["Tables"]:
    from littletown.services.analysis.tables import reserve_tables

    with reserve_tables(settings(), source, track=_track, tell=tell) as load:
        tables = run(load())
        for warning in tables.warnings:
            tell(warning)
        for message in tables.left_out:
            tell(f"Left out {message}")
        if tables.left_out:
            damaged = counted(len(tables.left_out), "damaged log")
            tell(f"The tables have {counted(tables.games, 'game')}; {damaged} left out.")
        elif not tables.games and source:
            tell(f"There are no games in {source}. Logs end in .jsonl, and scoresheets in .txt.")
        elif not tables.games:
            tell("There are no games in the store. Try `littletown demo`, or --from FOLDER.")
        yield tables


def _track(items: Sequence[str]) -> Iterable[str]:
    if len(items) < _GAMES_WORTH_A_BAR:
        yield from items
        return
    with showing_progress() as progress:
        for done, item in enumerate(items):
            progress("Reading games", done, len(items))
            yield item


def export_parquet(game: str | None, source: Path | None, folder: Path | None) -> None:
    """With no `game`, every game of `source` or of the store."""
    from littletown.events.errors import InvalidInput, NotFound, quoted
    from littletown.services.analysis.parquet import write_parquet

    if folder is None:
        raise typer.BadParameter("Parquet is one file for each table: add -o FOLDER")
    if game is not None and source is not None:
        raise typer.BadParameter("give GAME or --from, not both")
    if game is not None and is_file(game):
        source, game = Path(game), None
    if source is not None and source.resolve() == folder.resolve():
        raise InvalidInput("unwritable", "write the tables to another folder than they come from")
    id = None if game is None else with_referee(lambda referee: referee.store.find(game))
    with opened(source) as tables:
        query = "SELECT count(*) FROM games WHERE game = coalesce(?, game)"
        ((games,),) = tables.database.execute(query, [id]).fetchall()
        if not games and (id or tables.left_out):
            raise NotFound("no-such-game", f"{quoted(str(id or source))} has no game to export")
        write_parquet(tables.database, folder, id)
    tell(f"Wrote the tables of {counted(games, 'game')} to {folder}.")
