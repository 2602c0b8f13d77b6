"""The options that `play`, `simulate` and `bot` share."""

import csv
from typing import Annotated

import typer

from littletown.events.records import VARIANTS

LONGEST_MOVE = 3600


def _check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= LONGEST_MOVE:
        raise typer.BadParameter(f"it is above 0, and at most {LONGEST_MOVE}")
    return seconds


VariantOption = Annotated[
    str | None,
    typer.Option(
        metavar="V",
        help="base (the default), or Artisans as standard or advanced.",
        autocompletion=lambda: VARIANTS,
    ),
]
BoardOption = Annotated[
    str | None, typer.Option(metavar="B", help="1 (the default), 2, or one from the pack.")
]
MarketOption = Annotated[
    str | None,
    typer.Option(metavar="M", help="random (the default), starter, or a list of buildings."),
]
PackOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="Your own values; see `littletown pack`.")
]
SecondsOption = Annotated[
    float | None,
    typer.Option(
        metavar="S",
        callback=_check_seconds,
        help="How long a bot that is not built in may take over a move. 10 by default.",
    ),
]


def split_list(text: str, option: str) -> list[str]:
    """An item with a comma in it goes in double quotes, as in a spreadsheet."""
    try:
        items = next(csv.reader([text], skipinitialspace=True, strict=True), [])
    except csv.Error:
        items = text.split(",")
    if not items:
        raise typer.BadParameter("it is empty", param_hint=option)
    return items
