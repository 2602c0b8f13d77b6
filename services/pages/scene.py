"""A view as the pieces of HTML that a game's page shows."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.board import DeckView, OfferView
from littletown.aggregate.views.view import View, view
from littletown.events.cells import CELLS
from littletown.events.goods import RESOURCES
from littletown.projections.choices import Choice, choices
from littletown.projections.recap import cells_touched, recap
from littletown.services.files.markup import joined, tag
from littletown.services.pages.drawing import board, cards
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.drawing.owners import Owner, owners
from littletown.services.pages.drawing.shapes import INK, label, picture, rect
from littletown.services.pages.headline import headline, progress
from littletown.services.pages.mats import amount, described, mat, stock, summary

_GIVES = {"forest": "wood", "mountain": "stone", "lake": "fish"}
_VARIANTS = {"base": "Base game", "standard": "Artisans", "advanced": "Artisans, advanced"}
_SEATS = 4


class Drawn(Struct, frozen=True):
    """A scene without the time, so that it can be kept."""

    view: View
    choices: list[Choice]
    parts: dict[str, str]
    owners: list[Owner]
    released: bool
    latest: View | None = None
    recap: list[int] = []


def draw_stored(log: Log, viewer: str | None, at: int | None, *, released: bool) -> Drawn:
    table = log.at(at)
    seen = view(table, viewer, released=released)
    offered = choices(table.state) if is_to_move(seen) and table.state else []
    return draw(log, seen, offered, released=released, is_latest=at is None)


def draw(log: Log, seen: View, offered: list[Choice], *, released: bool, is_latest: bool) -> Drawn:
    running = not is_latest and log.table.status == "playing"
    latest = view(log.table, seen.viewer) if running else None
    names = [player.name for player in seen.players]
    missed = recap(log, seen.viewer) if seen.viewer and seen.move >= log.table.moves else []
    touched = {cell: names[seat] for cell, seat in cells_touched(missed)}
    return Drawn(
        view=seen,
        choices=offered,
        parts=parts(seen, latest, touched),
        owners=[owners(names)[name] for name in names],
        released=released,
        latest=latest,
        recap=[record.seq for record in missed],
    )


def is_to_move(seen: View) -> bool:
    return seen.viewer is not None and seen.viewer == seen.to_move


def parts(
    view: View, latest: View | None = None, touched: Mapping[str, str] | None = None
) -> dict[str, str]:
    """By the `data-part` of the element in templates/game.html that each one fills.

    `latest` is the running game, if `view` is another of its positions. `touched` has the cells to
    mark, each with the player who did something there.
    """
    touched = touched or {}
    seated = _with_true_mover(view, latest)
    looks = owners([player.name for player in view.players])
    players = sorted(view.players, key=lambda player: player.name != view.viewer)
    mats = [mat(seated, player, looks[player.name]) for player in players]
    marks = board.marks({cell: looks[name] for cell, name in touched.items()})
    drawn = {
        "progress": joined(f"{progress(view)} · {_VARIANTS[view.variant]}"),
        "headline": joined(headline(view, latest)),
        "purse": joined(stock(players[0]) if view.viewer and view.round else None),
        "scoreboard": joined(summary(seated, each, looks[each.name]) for each in view.players),
        "land": picture(board.WIDTH, board.HEIGHT, board.land(view.board.rows)),
        "pieces": picture(board.WIDTH, board.HEIGHT, joined([board.pieces(view, looks), marks])),
        "cells": _cells(view, touched),
        "market": joined(map(_offer, view.market)),
        "decks": joined(map(_deck, view.decks)),
        "supply": joined([amount(view.supply[k], k, k) for k in RESOURCES] if view.round else None),
        **{f"mat{seat}": joined(mats[seat : seat + 1]) for seat in range(_SEATS)},
    }
    return {name: str(markup) for name, markup in drawn.items()}


def _with_true_mover(view: View, latest: View | None) -> View:
    """The mats mark whose clock really runs, whichever position is on the table."""
    if latest is None or latest.to_move == view.to_move:
        return view
    return replace(view, to_move=latest.to_move, turn=replace(view.turn, worker=None, card=None))


def _cells(view: View, touched: Mapping[str, str]) -> Markup:
    """A button over each cell, which says what is there."""
    standing = {worker.cell: f"{worker.owner}'s worker" for worker in view.board.workers}
    for lot in view.board.buildings:
        effect = f": {lot.text}" if lot.text else ""
        standing[lot.cell] = f"{lot.owner}'s {title(lot.tile).lower()}{effect}"
    buttons = []
    for cell, ground in zip(CELLS, "".join(view.board.rows), strict=True):
        terrain = board.TERRAIN.get(ground)
        there = f"{terrain}, which gives {_GIVES[terrain]}" if terrain else "grass"
        words = f"{cell}, {standing.get(cell, there)}."
        if cell in touched:
            words += f" {touched[cell]} played here since your last turn."
        buttons.append(_cell(cell, words))
    return joined(buttons)


@lru_cache(maxsize=2048)
def _cell(cell: str, words: str) -> Markup:
    return tag("button", data_pick=f"cell:{cell}", data_about=words, aria_label=words, tabindex=-1)


@lru_cache(maxsize=256)
def _offer(tile: OfferView) -> Markup:
    return tag(
        "button",
        picture(*cards.TILE, cards.offer(tile)),
        tag("span", cards.tell_offer(tile), class_="unseen"),
        data_pick=f"tile:{tile.tile}",
        data_about=cards.tell_offer(tile),
    )


@lru_cache(maxsize=256)
def _deck(pile: DeckView) -> Markup:
    if pile.top or not pile.size:
        words, face = cards.tell_deck(pile), cards.deck(pile)
    else:
        words = f"The next card of the {pile.name} deck is turned up once you confirm."
        back = rect(1, 1, 78, 94, "#ecdcb4", rx=8, stroke=INK, stroke_width=2)
        face = joined([back, label("?", 40, 40, 40), label(pile.name, 40, 76, 13)])
    return described(words, picture(*cards.DECK, face), class_="deck")
