"""`littletown new`: deal a game."""

import csv
import re
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.stand_ins import stand_ins_in_play
from littletown.aggregate.position.setup import as_variant, set_up
from littletown.cli.session import say, tell, with_referee
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import VARIANTS, Clock, Dealt, Setup, Variant
from littletown.events.text import name_key

if TYPE_CHECKING:
    from littletown.services.client.wire import PlayerSeat
    from littletown.services.referee import Referee

_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,3})?)([smhd]?)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def new(
    players: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="Two to four names, with commas between them."),
    ] = None,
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
    lasting: Annotated[
        list[str] | None,
        typer.Option(
            "--player",
            metavar="[NAME=]ID",
            help="Give this player the seat NAME, or else one more seat. May be repeated.",
        ),
    ] = None,
    check_in: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Wait this long for everyone to join, such as 10m."),
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Only its players and the operator can see it.")
    ] = False,
    metadata: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Your own label for the game. May be repeated."),
    ] = None,
) -> None:
    """Deal a new game, and print its id."""
    from littletown.services.files.packs import load_pack
    from littletown.services.referee.opening import name_seats

    if players is None and not lasting:
        raise typer.BadParameter("say who plays, such as Red,Blue", param_hint="--players")
    values = default_pack(as_variant(variant)) if pack is None else load_pack(pack)
    names, labels = _names(players or ""), _labels(metadata or [])
    wait_ms = None if check_in is None else as_check_in(check_in)

    def set_up_for(seats: list[str]) -> Setup:
        return set_up(
            values,
            seats,
            variant,
            board=board,
            market=market,
            new_buildings=new_buildings,
            fixed_order=fixed_order,
            clock=None if clock is None else as_clock(clock),
        )

    if not lasting:
        # Refuses a wrong option before a server is started.
        set_up_for(names)

    async def create(referee: "Referee") -> Log:
        seating = await name_seats(referee, _seats(names, lasting or []))
        return await referee.create(
            set_up_for(seating.names),
            values,
            seed=seed,
            players=seating.players,
            check_in=wait_ms,
            private=private,
            metadata=labels,
        )

    log = with_referee(create)
    say(log.id)
    StandInWarnings().warn(log)


def warn_of_stand_ins(pack: Pack, variant: Variant) -> None:
    """For games that are yet to be dealt."""
    _remind(stand_ins_in_play(pack, variant, None, None))


class StandInWarnings:
    """Reminds of the stand-ins in a game: once for each pack and variant, however many games."""

    def __init__(self) -> None:
        self._warned: set[tuple[str, Variant]] = set()

    def warn(self, log: Log) -> None:
        variant = log.table.box.variant
        deal = next((r.body.deal for r in log.records if isinstance(r.body, Dealt)), None)
        # Another game may share a finished game's deal, unless that deal was stated.
        public = log.table.status == "finished" and log.table.created.deal == "stated"
        hands = [id for hand in deal.objectives for id in hand] if deal and public else None
        which = stand_ins_in_play(log.pack, variant, deal.market if deal else None, hands)
        if which and (log.pack.hash, variant) not in self._warned:
            self._warned.add((log.pack.hash, variant))
            _remind(which)


def _remind(which: str) -> None:
    if which:
        tell(f"Note: stand-in values for {which}; see `littletown pack`.")


def as_clock(text: str) -> Clock:
    """As chess players write it: without units, the bank is minutes and the step seconds."""
    bank, plus, step = "".join(text.lower().split()).partition("+")
    bank_ms, step_ms = milliseconds(bank, "m"), milliseconds(step if plus else "0", "s")
    if bank_ms is None or step_ms is None:
        raise InvalidInput(
            "bad-clock", f"a clock looks like 10m+5s, in s, m, h or d, not {quoted(text)}"
        )
    return Clock(bank_ms, step_ms)


def as_check_in(text: str) -> int:
    if (found := milliseconds(text, "m")) is None:
        raise InvalidInput(
            "bad-check-in", f"a check-in looks like 10m, in s, m, h or d, not {quoted(text)}"
        )
    return found


def milliseconds(text: str, usual_unit: str) -> int | None:
    """Of a time such as `90s` or `1.5h`, or None if it is not one."""
    found = _DURATION.fullmatch("".join(text.lower().split()))
    return round(float(found[1]) * _SECONDS[found[2] or usual_unit] * 1000) if found else None


def _labels(pairs: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InvalidInput("bad-metadata", f"metadata looks like KEY=VALUE, not {quoted(pair)}")
        if key in labels:
            raise InvalidInput("bad-metadata", f"the metadata has the key {quoted(key)} twice")
        labels[key] = value
    return labels


def _seats(names: list[str], players: list[str]) -> "list[str | PlayerSeat]":
    """Each of `players` takes the seat that it names, or else a new one at the end."""
    from littletown.services.client.wire import PlayerSeat

    seats: list[str | PlayerSeat] = list(names)
    places = {name_key(name): place for place, name in enumerate(names)}
    for given in players:
        name, _, id = given.rpartition("=")
        id = id.strip().lower()
        if name and (place := places.pop(name_key(name), None)) is not None:
            seats[place] = PlayerSeat(id, names[place])
        else:
            seats.append(PlayerSeat(id, name or None))
    return seats


def _names(text: str) -> list[str]:
    """A name with a comma in it goes in double quotes, as in a spreadsheet."""
    try:
        return next(csv.reader([text], skipinitialspace=True, strict=True), [])
    except csv.Error:
        return text.split(",")
