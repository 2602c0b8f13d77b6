"""Positions for tests of the rules. They are on board 1, where C3 to G3 border no terrain.

  A B C D E F G H I
1 M . F M . L . M M
2 . . . . . . . . .
3 L . . . . . . . .
4 F . . . . . . . L
5 . . . . . . F . .
6 . F F . L L . . F
"""

import textwrap

import pytest
from msgspec.structs import replace

from littletown.aggregate import Game
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.box import fresh_decks, open_box
from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.state import Artisan
from littletown.aggregate.rules import default_move, initial_state
from littletown.events import IllegalMove
from littletown.events.facts import Built, Gained
from littletown.events.goods import Goods
from littletown.events.records import Deal
from littletown.services.files.scoresheets import read_scoresheet
from tests.games import NAMES


def played(scoresheet):
    return Game(read_scoresheet(textwrap.dedent(scoresheet), folder=None).table.state)


def given(
    variant="base",
    players=2,
    *,
    has=None,
    red=None,
    blue=None,
    hand=(),
    row=None,
    pack=None,
    **rest,
):
    """Red is to move, with every building in the market.

    `has` is Red's stock, `red` and `blue` are buildings by cell, `hand` is Red's objectives, and
    `row` Red's cards by position, each an id and then its cubes. The `rest` changes the pack.
    """
    pack = replace(pack or default_pack(variant), **rest) if rest or pack else default_pack(variant)
    box = open_box(pack, variant, "1", players)
    market = tuple(id for id, tile in box.tiles.items() if not tile.building.always)
    hands = (tuple(hand),) + ((),) * (players - 1)
    state = initial_state(box, Deal(tuple(NAMES[:players]), market, hands, fresh_decks(box)), 1)
    if has is not None:
        apply(state, [Gained(0, Goods(**has) - state.players[0].stock, "terrain")])
        state.turn.gained = Goods()
    for seat, lots in enumerate((red, blue)):
        for cell, tile in (lots or {}).items():
            state.market = {**state.market, tile: state.market.get(tile, 0) + 1}
            apply(state, [Built(seat, tile, cell)])
    cards = list(state.players[0].row)
    for position, card in (row or {}).items():
        id, *cubes = card.split()
        cards[position - 1] = Artisan.of(box.cards[id], tuple(cubes))
        state.supply -= Goods.of(cubes)
    state.players[0].row = tuple(cards)
    return Game(state)


def play(game, moves):
    for move in moves.split(","):
        game = game.play(move)
    return game


def idle_until(game, phase):
    """Everyone makes the default move, until that phase."""
    while game._state.phase != phase:
        game = game.play(default_move(game._state))
    return game


def last_turns(game):
    """The same position with one worker each at home, so that the round is about to end."""
    state = game._state.copy()
    for each in state.players:
        each.free = each.free[:1]
    return Game(state)


def player(game, name="Red"):
    return next(each for each in game._state.players if each.name == name)


def stock(game, name="Red"):
    return player(game, name).stock


def legal(game, start=""):
    return sorted(str(move) for move in game.legal_moves if str(move).startswith(start))


def refusal(game, move):
    with pytest.raises(IllegalMove) as caught:
        game.play(move)
    return caught.value
