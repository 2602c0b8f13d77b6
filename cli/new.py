"""`littletown new`: deal a game."""

import csv
import re
from typing import Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.stand_ins import stand_ins
from littletown.aggregate.position.setup import as_variant, set_up
from littletown.cli.session import say, tell, with_referee
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import VARIANTS, Clock, Variant

_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,3})?)([smhd]?)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def new(
    players: Annotated[
        str, typer.Option(metavar="NAMES", help="Two to four names, with commas between them.")
    ],
    variant: Annotated[
        str,
        typer.Option(
            metavar="V",
            help="base, or Artisans as standard or advanced.",
            autocompletion=lambda: VARIANTS,
        ),
    ] = "base",
    board: Annotated[
        str | None, typer.Option(metavar="B", help="1 (the default), 2, or one from the pack.")
    ] = None,
    market: Annotated[
        str | None,
        typer.Option(metavar="M", help="random (the default), starter, or a list of buildings."),
    ] = None,
    new_buildings: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="The Artisans buildings that join the draw: all (the default), none, or a list.",
        ),
    ] = None,
    fixed_order: Annotated[
        bool, typer.Option("--fixed-order", help="Seat the players as listed, not by the deal.")
    ] = False,
    clock: Annotated[
        str | None,
        typer.Option(
            metavar="BANK+STEP", help="Each player's time, and what each turn adds: 10m+5s."
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deal from this number. Whoever knows it knows the deal."),
    ] = None,
    pack: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own values; see `littletown pack`.")
    ] = None,
) -> None:
    """Deal a new game, and print its id."""
    from littletown.services.files.packs import load_pack

    values = default_pack(as_variant(variant)) if pack is None else load_pack(pack)
    setup = set_up(
        values,
        _names(players),
        variant,
        board=board,
        market=market,
        new_buildings=new_buildings,
        fixed_order=fixed_order,
        clock=None if clock is None else as_clock(clock),
    )
    log = with_referee(lambda referee: referee.create(setup, values, seed=seed))
    say(log.id)
    warn_of_stand_ins(values, setup.variant)


def warn_of_stand_ins(pack: Pack, variant: Variant) -> None:
    entries = stand_ins(pack, variant)
    if entries:
        which = entries[0] if len(entries) == 1 else f"{len(entries)} entries"
        tell(
            f"Note: the pack {quoted(pack.name)} has stand-in values for {which}.\n"
            "They are made up. `littletown pack export` lets you put in those from your box."
        )


class StandInWarnings:
    """For a command that takes many games: warns once for each pack and variant."""

    def __init__(self) -> None:
        self._warned: set[tuple[str, Variant]] = set()

    def warn(self, log: Log) -> None:
        variant = log.table.box.variant
        if (log.pack.hash, variant) not in self._warned:
            self._warned.add((log.pack.hash, variant))
            warn_of_stand_ins(log.pack, variant)


def as_clock(text: str) -> Clock:
    """As chess players write it: without units, the bank is minutes and the step seconds."""
    bank, plus, step = "".join(text.lower().split()).partition("+")
    times = []
    for part, usual in ((bank, "m"), (step if plus else "0", "s")):
        found = _DURATION.fullmatch(part)
        if not found:
            raise InvalidInput(
                "bad-clock", f"a clock looks like 10m+5s, in s, m, h or d, not {quoted(text)}"
            )
        times.append(round(float(found[1]) * _SECONDS[found[2] or usual] * 1000))
    return Clock(*times)


def _names(text: str) -> list[str]:
    """A name with a comma in it goes in double quotes, as in a spreadsheet."""
    try:
        return next(csv.reader([text], skipinitialspace=True, strict=True), [])
    except csv.Error:
        return text.split(",")
