"""What anyone may build, use or hire: the market, the buildings in town and the decks."""

from littletown.aggregate.views.board import DeckView, LotView
from littletown.aggregate.views.describe import deck_name
from littletown.aggregate.views.view import View
from littletown.cli.render.colours import player_colours, price, tinted
from littletown.cli.render.page import Line, Page, glued
from littletown.cli.render.players import card_title
from littletown.events.goods import counted


def draw_market(page: Page, view: View) -> None:
    rows = [
        [
            [(offer.tile, "bold"), (glued(f" ×{offer.left}") if offer.left > 1 else "", "dim")],
            price(offer.cost),
            tinted(counted(offer.vp, "point")),
            tinted(offer.text),
        ]
        for offer in view.market
        if offer.left
    ]
    if rows:
        page.heading([("Market", "bold")])
        page.table(rows, right=[2])


def draw_buildings(page: Page, view: View) -> None:
    colours = player_colours([player.name for player in view.players])
    by_tile: dict[str, list[LotView]] = {}
    for lot in view.board.buildings:
        by_tile.setdefault(lot.tile, []).append(lot)
    if by_tile:
        page.heading([("In town", "bold")])
        page.table(
            [
                [(tile, "bold")],
                [span for lot in lots for span in ((" ", ""), (lot.cell, colours[lot.owner]))][1:],
                tinted(lots[0].text),
            ]
            for tile, lots in sorted(by_tile.items())
        )


def draw_decks(page: Page, view: View) -> None:
    if view.decks:
        page.heading([("Top of each deck", "bold")])
        page.table(map(_deck, view.decks), right=[3])


def _deck(deck: DeckView) -> list[Line]:
    if deck.top is None:
        return [[(glued(deck_name(deck.deck)), "dim")], [("empty", "dim")], [], [], []]
    card = deck.top
    cost = price(card.cost)
    if card.takes_cubes and card.level <= card.takes_cubes:
        cost = [*cost, (", a cube", "")] if card.cost else [("a cube", "")]
    name = [(card.name or card.id, "bold"), (glued(f" of {deck.size}"), "dim")]
    return [card_title(card), name, cost, tinted(counted(card.vp, "point")), tinted(card.text)]
