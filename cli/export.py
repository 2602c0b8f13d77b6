"""`littletown export`: a game as a file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from littletown.aggregate.game.log import Log
from littletown.cli.analysis import FromOption, export_parquet
from littletown.cli.completion import complete_game
from littletown.cli.remote import ServerOption, TokenOption, is_remote, remote_game, spectator
from littletown.cli.session import (
    is_file,
    open_released,
    print_bytes,
    tell,
    with_referee,
)
from littletown.events.errors import Forbidden, InvalidInput, NotFound, quoted
from littletown.services.files.disk import write_whole
from littletown.services.files.exports import read_export, write_export

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def export(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="GAME",
            help="A game's id or the start of one, or a file. Without it, Parquet has every game.",
            autocompletion=complete_game,
        ),
    ] = None,
    format: Annotated[
        Literal["jsonl", "scoresheet", "parquet"],
        typer.Option(
            case_sensitive=False,
            help="The whole log, only the deal and the moves, or the tables that `sql` has.",
        ),
    ] = "jsonl",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write this file, or for Parquet this folder."
        ),
    ] = None,
    source: FromOption = None,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Write a game as a file that replays anywhere, with no server."""
    output = None if str(output) == "-" else output
    remote = is_remote(server, token)
    if format == "parquet":
        if remote:
            raise typer.BadParameter("export the log from the server first, then that file")
        export_parquet(game, source, output)
        return
    if game is None or source is not None:
        raise typer.BadParameter("name one GAME; only --format parquet takes --from or no GAME")
    log, released = _fetched(game, server, token) if remote else _settled(game)
    data = write_export(log) if format == "jsonl" else _scoresheet(log, output)
    if output is None:
        print_bytes(data)
    else:
        write_whole(output, data, private=not released)
    if not released:
        ended = log.table.status == "finished"
        why = "A game that shares this deal" if ended else "This game"
        tell(f"{why} has not ended, and the export holds its secrets: keep it from the players.")


def _fetched(game: str, server: str | None, token: str | None) -> tuple[Log, bool]:
    with remote_game(server, token, game) as (client, id):
        log = read_export(client.log(id))
        if client.me().role != "operator":
            return log, True
    # The operator gets any log. It is no secret if a spectator may have it too.
    with spectator(server) as client:
        try:
            client.log(id)
        except Forbidden:
            return log, False
        except NotFound:
            # Spectators can't see this game, so a fork's deal must be taken to be secret.
            return log, log.table.status == "finished" and not log.table.forked
    return log, True


def _settled(game: str) -> tuple[Log, bool]:
    async def settle(referee: "Referee") -> tuple[Log, bool]:
        log = await referee.settle(await referee.store.find(game))
        if not (released := await referee.released(log)):
            _log_secret_export(log)
        return log, released

    return open_released(game) if is_file(game) else with_referee(settle)


def _log_secret_export(log: Log) -> None:
    """The server's warning, with the system's user as the caller."""
    import getpass

    import structlog

    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        # A container may run under a user id that has no name.
        user = f"uid {os.getuid()}"
    structlog.get_logger().warning("secret game exported", game=log.id, caller=user)


def _scoresheet(log: Log, output: Path | None) -> bytes:
    """A pack that isn't built in is written beside the scoresheet, which names it."""
    from littletown.aggregate.packs.export import builtin_name, pack_text
    from littletown.services.files.scoresheets import write_scoresheet

    if builtin_name(log.pack):
        return write_scoresheet(log).encode()
    if output is None or (output.exists() and not output.is_file()):
        raise InvalidInput(
            "no-scoresheet",
            f"this game has its own pack, {quoted(log.pack.name)}, which must lie beside its "
            "scoresheet; add -o FILE to write both, or export it as jsonl, which holds it all",
        )
    # With the hash in its name, it never replaces a pack that someone is editing.
    beside = output.with_name(f"{output.stem}.pack-{log.pack.hash[:8]}.toml")
    text = write_scoresheet(log, pack_file=beside.name)
    write_whole(beside, pack_text(log.pack).encode())
    tell(f"Wrote the game's pack to {beside}. Keep it beside the scoresheet.")
    return text.encode()
