"""`littletown export`: a game as a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from littletown.aggregate.log import Log
from littletown.cli.session import (
    GameArgument,
    is_file,
    open_released,
    print_bytes,
    tell,
    with_referee,
)
from littletown.events.errors import InvalidInput, quoted
from littletown.services.exports import write_export
from littletown.services.files import write_whole

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def export(
    game: GameArgument,
    format: Annotated[
        Literal["jsonl", "scoresheet"],
        typer.Option(case_sensitive=False, help="The whole log, or only the deal and the moves."),
    ] = "jsonl",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
) -> None:
    """Write a game as a file that replays anywhere, with no server."""
    output = None if str(output) == "-" else output
    log, released = _settled(game)
    data = write_export(log) if format == "jsonl" else _scoresheet(log, output)
    if output is None:
        print_bytes(data)
    else:
        write_whole(output, data, private=not released)
    if not released:
        ended = log.table.status == "finished"
        why = "A game that shares this deal" if ended else "This game"
        tell(f"{why} has not ended, and the export holds its secrets: keep it from the players.")


def _settled(game: str) -> tuple[Log, bool]:
    async def settle(referee: "Referee") -> tuple[Log, bool]:
        log = await referee.settle(await referee.store.find(game))
        return log, await referee.released(log)

    return open_released(game) if is_file(game) else with_referee(settle)


def _scoresheet(log: Log, output: Path | None) -> bytes:
    """A pack that isn't built in is written beside the scoresheet, which names it."""
    from littletown.aggregate.pack_export import builtin_name, pack_text
    from littletown.services.scoresheets import write_scoresheet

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
