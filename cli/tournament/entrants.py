"""The entrants file of `tournament new`, with the flags that settle a doubt about it."""

from pathlib import Path

from littletown.cli.session import tell
from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError
from littletown.events.goods import listed
from littletown.services.files.disk import read_bytes
from littletown.services.files.entrants.reading import CheckBot, ListedEntrant, read_entrants

_FLAGS = {
    "name_column": "--name-column HEADING",
    "encoding": "--encoding E",
    "sheet": "--sheet NAME",
}


def entrants_in(
    path: Path,
    check_bot: CheckBot,
    name_column: str | None,
    encoding: str | None,
    sheet: str | None,
) -> list[ListedEntrant]:
    try:
        data = read_bytes(path, limits.ENTRANTS_FILE_BYTES)
        entrants, notes, doubt = read_entrants(
            data, check_bot, name_column=name_column, encoding=encoding, sheet=sheet
        )
        if doubt:
            raise InvalidInput(doubt.code, f"{doubt}\nSay which with {_FLAGS[doubt.option]}.")
    except LittleTownError as error:
        error.message = f"{path}: {error.message}"
        raise
    for note in notes:
        tell(f"{path}: {note}.")
    return entrants


def tell_of_known_players(names: list[str]) -> None:
    if names:
        tell(
            f"Matched by name to a known player: {listed(names)}. "
            "Their links open that player's other games too, so a namesake needs another name."
        )
