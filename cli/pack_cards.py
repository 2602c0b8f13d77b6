"""A pack as reference cards, three to a row of 80 columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from littletown.aggregate.packs.goals import describe_tag
from littletown.aggregate.packs.model import Board, Building, Card, Objective, Pack
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.box import DECKS, buildings_in, objectives_in
from littletown.aggregate.views.describe import (
    ROMAN,
    describe_building,
    describe_card,
    describe_cost,
    describe_objective,
)
from littletown.events.cells import COLUMNS, ROWS
from littletown.events.goods import counted, listed
from littletown.events.records import Variant

_WIDTH = 80
_ABREAST = 3
_CARD_WIDTH = 26
_TEXT_WIDTH = _CARD_WIDTH - 4


class _Face(NamedTuple):
    """What is printed on one card. `notes` are bookkeeping that the box doesn't show."""

    name: str
    lines: list[str]
    notes: Sequence[str] = ()
    stand_in: bool = False


def print_cards(pack: Pack, variants: list[Variant]) -> None:
    console = Console(width=_WIDTH, markup=False, emoji=False, highlight=False)
    console.print(f"Pack {pack.name}", style="bold")
    for line in _settings(pack):
        console.print(line)
    for heading, faces in _sections(pack, variants):
        console.print(f"\n{heading}", style="bold")
        for start in range(0, len(faces), _ABREAST):
            console.print(_row(console, faces[start : start + _ABREAST]))


def _settings(pack: Pack) -> Iterator[str]:
    yield (
        f"{counted(pack.rounds, 'round')}, {counted(pack.starting_coins, 'coin')} to start, "
        f"{counted(pack.supply, 'cube')} of each resource, a market of {pack.market_size}."
    )
    yield (
        f"A toll is {counted(pack.toll, 'coin')}, and a resource costs {pack.resource_price}. "
        f"An unfed worker loses {counted(pack.hunger_penalty, 'point')}."
    )
    yield f"At the end: 1 point per {counted(pack.coins_per_point, 'coin')}."
    for row in pack.seating:
        has = [(row.workers, "worker"), (row.houses, "house"), (row.objectives, "objective")]
        yield f"{row.players} players: {listed(counted(*each) for each in has)} each."


def _sections(pack: Pack, variants: list[Variant]) -> Iterator[tuple[str, list[_Face]]]:
    yield "Boards (F forest, M mountain, L lake)", [*map(_board, pack.boards)]
    yield "Buildings", [*map(_building, buildings_in(pack, variants[-1]))]
    yield "Objectives", [*map(_objective, objectives_in(pack, variants[-1]))]
    for variant in variants:
        if artisans := pack.artisans(variant):
            price = artisans.cycle_price
            cycling = f"cycling costs {counted(price, 'coin')}" if price else "no cycling"
            for kind, level in DECKS:
                deck = [card for card in artisans.cards if (card.kind, card.level) == (kind, level)]
                heading = f"{variant.title()}: {kind.title()} {ROMAN[level]} ({cycling})"
                yield heading, [_card(card, card_names(pack, variant)[card.id]) for card in deck]


def _board(board: Board) -> _Face:
    rows = zip(f" {ROWS}", (COLUMNS, *board.rows), strict=True)
    return _Face(f"board {board.id}", [" ".join(number + row) for number, row in rows])


def _building(building: Building) -> _Face:
    notes = [f"{building.always} always on offer"] if building.always else []
    notes += ["starter"] if building.starter else []
    notes += ["Artisans only"] if building.expansion else []
    notes += [f"tags: {', '.join(building.tags)}"] if building.tags else []
    lines = [f"cost: {describe_cost(building.cost)}", counted(building.vp, "point")]
    return _Face(building.id, [*lines, describe_building(building)], notes, building.stand_in)


def _objective(objective: Objective) -> _Face:
    needs = listed(
        f"{count}+ buildings {describe_tag(tag)}" for tag, count in objective.needs.items()
    )
    notes = [f"dealt if the market has {needs}"] if needs else []
    notes += ["Artisans only"] if objective.expansion else []
    lines = [counted(objective.vp, "point"), describe_objective(objective)]
    return _Face(objective.id, lines, notes, objective.stand_in)


def _card(card: Card, name: str) -> _Face:
    notes = [f"bears {counted(card.cubes, 'cube')}"] if card.cubes else []
    notes += [f"{card.copies} copies"] if card.copies > 1 else []
    lines = [f"cost: {describe_cost(card.cost)}", counted(card.vp, "point"), describe_card(card)]
    return _Face(f"{name} ({card.id})", lines, notes, card.stand_in)


def _row(console: Console, faces: list[_Face]) -> Table:
    # The name is inside the frame, where a long one wraps and is not cut.
    texts = [
        Text("\n").join(
            [
                Text(face.name, style="bold"),
                *(Text(line) for line in face.lines if line),
                *(Text(note, style="dim") for note in face.notes),
            ]
        )
        for face in faces
    ]
    height = 2 + max(len(text.wrap(console, _TEXT_WIDTH, overflow="fold")) for text in texts)
    row = Table.grid(padding=(0, 1))
    for _ in faces:
        row.add_column(overflow="fold")
    row.add_row(
        *(
            Panel(
                text,
                width=_CARD_WIDTH,
                height=height,
                subtitle=Text("stand-in", style="yellow") if face.stand_in else None,
                subtitle_align="right",
            )
            for face, text in zip(faces, texts, strict=True)
        )
    )
    return row
