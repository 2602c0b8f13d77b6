"""A view as the pieces of HTML that a game's page shows."""

from markupsafe import Markup

from littletown.events.cells import CELLS
from littletown.events.goods import RESOURCES
from littletown.projections.view import View
from littletown.services.files.markup import joined, tag
from littletown.services.pages.drawing import board, cards
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.drawing.owners import owners
from littletown.services.pages.drawing.shapes import picture
from littletown.services.pages.headline import headline, progress
from littletown.services.pages.mats import amount, described, mat, stock, summary

_GIVES = {"forest": "wood", "mountain": "stone", "lake": "fish"}
_VARIANTS = {"base": "Base game", "standard": "Artisans", "advanced": "Artisans, advanced"}
_SEATS = 4


def parts(view: View) -> dict[str, str]:
    """By the `data-part` of the element in templates/game.html that each one fills."""
    looks = owners([player.name for player in view.players])
    players = sorted(view.players, key=lambda player: player.name != view.viewer)
    mats = [mat(view, player, looks[player.name]) for player in players]
    drawn = {
        "progress": joined(f"{progress(view)} · {_VARIANTS[view.variant]}"),
        "headline": joined(headline(view)),
        "purse": joined(stock(players[0]) if view.viewer and view.round else None),
        "scoreboard": joined(summary(view, each, looks[each.name]) for each in view.players),
        "land": picture(board.WIDTH, board.HEIGHT, board.land(view.board.rows)),
        "pieces": picture(board.WIDTH, board.HEIGHT, board.pieces(view, looks)),
        "cells": _cells(view),
        "market": _market(view),
        "decks": _decks(view),
        "supply": joined([amount(view.supply[k], k, k) for k in RESOURCES] if view.round else None),
        **{f"mat{seat}": joined(mats[seat : seat + 1]) for seat in range(_SEATS)},
    }
    return {name: str(markup) for name, markup in drawn.items()}


def _cells(view: View) -> Markup:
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
        buttons.append(
            tag("button", data_pick=f"cell:{cell}", data_about=words, aria_label=words, tabindex=-1)
        )
    return joined(buttons)


def _market(view: View) -> Markup:
    return joined(
        tag(
            "button",
            picture(*cards.TILE, cards.offer(tile)),
            tag("span", cards.tell_offer(tile), class_="unseen"),
            data_pick=f"tile:{tile.tile}",
            data_about=cards.tell_offer(tile),
        )
        for tile in view.market
    )


def _decks(view: View) -> Markup:
    return joined(
        described(cards.tell_deck(pile), picture(*cards.DECK, cards.deck(pile)), class_="deck")
        for pile in view.decks
    )
