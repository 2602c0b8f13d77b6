"""A seat's view as numbers. It reads nothing but the view, so it holds no secret."""

from collections.abc import Iterable
from math import prod

import numpy as np
from numpy.typing import NDArray

from littletown.aggregate.position.box import DECKS, TERRAIN, Box
from littletown.aggregate.views.view import PlayerView, View
from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.events.goods import RESOURCES
from littletown.events.moves import KINDS

Numbers = NDArray[np.float32]

_PHASES = ("place", "action", "upgrade", "visit", "feed", "over")
_PLACE = {cell: divmod(index, len(COLUMNS)) for index, cell in enumerate(CELLS)}
_MOST_CUBES = 2


def _numbered(ids: Iterable[str]) -> dict[str, int]:
    return {id: index for index, id in enumerate(ids)}


class Encoding:
    """`shapes` are the parts of the one flat vector, in order. The viewer is always player 0."""

    def __init__(self, box: Box, words: Iterable[str]) -> None:
        self._tiles, self._cards = _numbered(box.tiles), _numbered(box.cards)
        self._objectives, self._words = _numbered(box.objectives), _numbered(words)
        self._decks = _numbered(DECKS.values() if box.cards else ())
        grid, seats, workers = (len(ROWS), len(COLUMNS)), box.seating.players, box.seating.workers
        slots = workers + 1 if box.cards else 0
        self.shapes: dict[str, tuple[int, ...]] = {
            "terrain": (*grid, len(TERRAIN)),
            "buildings": (*grid, len(self._tiles)),
            "owners": (*grid, seats),
            "workers": (*grid, seats),
            "turn_cells": (*grid, 3),
            "players": (seats, 11),
            "free_workers": (seats, workers),
            "achieved": (seats, len(self._objectives)),
            "hand": (len(self._objectives),),
            "rows": (seats, slots, len(self._cards)),
            "cubes": (seats, slots, _MOST_CUBES, len(RESOURCES)),
            "market": (len(self._tiles),),
            "top_cards": (len(self._cards),),
            "decks": (len(self._decks),),
            "supply": (len(RESOURCES),),
            "round": (box.pack.rounds,),
            "phase": (len(_PHASES),),
            "turn": (10,),
            "turn_worker": (workers,),
            "turn_card": (slots,),
            "words": (len(self._words),),
        }
        self.size = sum(map(prod, self.shapes.values()))

    def parts(self, vector: Numbers) -> dict[str, Numbers]:
        """The vector's parts by name, as views of its memory."""
        parts, start = {}, 0
        for name, shape in self.shapes.items():
            end = start + prod(shape)
            parts[name], start = vector[start:end].reshape(shape), end
        return parts

    def encode(self, view: View, words: Iterable[str]) -> Numbers:
        vector = np.zeros(self.size, np.float32)
        parts = self.parts(vector)
        own = [player.name for player in view.players].index(view.viewer or "")
        players = view.players[own:] + view.players[:own]
        self._board(parts, view, _numbered(player.name for player in players))
        for seat, player in enumerate(players):
            self._player(parts, view, seat, player)
        for offer in view.market:
            parts["market"][self._tiles[offer.tile]] = offer.left
        for deck in view.decks:
            parts["decks"][self._decks[deck.deck]] = deck.size
            if deck.top:
                parts["top_cards"][self._cards[deck.top.id]] = 1
        parts["supply"][:] = view.supply.counts
        parts["round"][view.round - 1] = parts["phase"][_PHASES.index(view.phase)] = 1
        self._turn(parts, view)
        for word in words:
            parts["words"][self._words[word]] += 1
        return vector

    def _board(self, parts: dict[str, Numbers], view: View, seats: dict[str, int]) -> None:
        for index, sign in enumerate(TERRAIN):
            parts["terrain"][:, :, index] = [[s == sign for s in row] for row in view.board.rows]
        for lot in view.board.buildings:
            parts["buildings"][*_PLACE[lot.cell], self._tiles[lot.tile]] = 1
            parts["owners"][*_PLACE[lot.cell], seats[lot.owner]] = 1
        for worker in view.board.workers:
            parts["workers"][*_PLACE[worker.cell], seats[worker.owner]] = 1

    def _player(self, parts: dict[str, Numbers], view: View, seat: int, player: PlayerView) -> None:
        parts["players"][seat] = (
            *(player.score, player.coins, player.wood, player.stone, player.fish, player.wheat),
            *(player.houses, player.hidden_objectives, player.fish_feasts),
            *(player.name == view.to_move, player.name == view.first),
        )
        for worker in player.free_workers:
            parts["free_workers"][seat, worker - 1] = 1
        for id in player.objectives:
            if id in player.achieved:
                parts["achieved"][seat, self._objectives[id]] = 1
            elif seat == 0:
                parts["hand"][self._objectives[id]] = 1
        for slot, card in enumerate(player.row):
            if card:
                parts["rows"][seat, slot, self._cards[card.id]] = 1
                for number, cube in enumerate(card.cubes):
                    parts["cubes"][seat, slot, number, RESOURCES.index(cube)] = 1

    def _turn(self, parts: dict[str, Numbers], view: View) -> None:
        turn = view.turn
        for index, cells in enumerate(([turn.cell] if turn.cell else [], turn.used, turn.scoring)):
            for cell in cells:
                parts["turn_cells"][*_PLACE[cell], index] = 1
        parts["turn"][:] = (
            *(turn.action == kind for kind in KINDS),
            *(turn.recruited, turn.mixed_payments, turn.fresh_payments),
            *(*turn.gained.counts, turn.gained.coins),
        )
        if turn.worker:
            parts["turn_worker"][turn.worker - 1] = 1
        if turn.card:
            parts["turn_card"][turn.card - 1] = 1
