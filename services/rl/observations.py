"""A position as numbers: what one seat sees, or for `state()`, the secrets too."""

from collections.abc import Iterable
from itertools import accumulate
from math import prod

import numpy as np
from numpy.typing import NDArray

from littletown.aggregate.position.box import DECKS, TERRAIN, Box, fresh_decks
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.views.view import phase_of
from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.events.errors import InvalidInput
from littletown.events.goods import RESOURCES

Numbers = NDArray[np.float32]

_PHASES = ("place", "action", "upgrade", "visit", "feed", "over")
_MOST_CUBES = 2
_PLAYER_COUNTS = 11


def _numbered(ids: Iterable[str]) -> dict[str, int]:
    return {id: index for index, id in enumerate(ids)}


_CELL = _numbered(CELLS)


class ObservationLayout:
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
            "players": (seats, _PLAYER_COUNTS),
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
        deepest = max(map(len, fresh_decks(box).values()), default=0)
        self._state_shapes = self.shapes | {
            "hands": (seats, len(self._objectives)),
            "deck_order": (len(self._decks), deepest),
        }
        *starts, self.state_size = accumulate(map(prod, self._state_shapes.values()), initial=0)
        self._at = dict(zip(self._state_shapes, starts, strict=True))
        self._bare_boards = {board.id: self._bare(board.rows) for board in box.pack.boards}

    def parts(self, vector: Numbers) -> dict[str, Numbers]:
        """The parts of an observation or a state by name, as views of its memory."""
        if len(vector) not in (self.size, self.state_size):
            sizes = f"an observation has {self.size} numbers and a state {self.state_size}"
            raise InvalidInput("bad-observation", f"{sizes}, not {len(vector)}")
        shapes = self.shapes if len(vector) == self.size else self._state_shapes
        return {
            name: vector[self._at[name] : self._at[name] + prod(shape)].reshape(shape)
            for name, shape in shapes.items()
        }

    def seen_from(self, state: State, viewer: int) -> Numbers:
        """Of the secrets, it reads only the viewer's own hand. `words` are left empty."""
        vector = self._bare_boards[state.box.board].copy()
        # A memoryview sets one number several times as fast as the array does.
        out, at = vector.data, self._at
        self._board(out, state, viewer)
        for seat in range(len(state.players)):
            self._player(out, state, seat, (seat - viewer) % len(state.players))
        for id in state.players[viewer].hand:
            out[at["hand"] + self._objectives[id]] = 1
        for tile, left in state.market.items():
            out[at["market"] + self._tiles[tile]] = left
        for deck, cards in state.decks.items():
            if cards:
                out[at["decks"] + self._decks[deck]] = len(cards)
                out[at["top_cards"] + self._cards[cards[0]]] = 1
        for index, count in enumerate(state.supply.counts, at["supply"]):
            out[index] = count
        out[at["round"] + state.round - 1] = out[at["phase"] + _PHASES.index(phase_of(state))] = 1
        self._turn(out, state)
        return vector

    def with_words(self, seen: Numbers, words: Iterable[str]) -> Numbers:
        vector = seen.copy()
        for word in words:
            vector[self._at["words"] + self._words[word]] += 1
        return vector

    def with_secrets(self, observation: Numbers, state: State) -> Numbers:
        vector = np.zeros(self.state_size, np.float32)
        vector[: self.size] = observation
        parts = self.parts(vector)
        for seat, player in enumerate(state.players):
            parts["hands"][seat, [self._objectives[id] for id in player.hand]] = 1
        for deck, cards in state.decks.items():
            numbers = [self._cards[id] + 1 for id in cards]
            parts["deck_order"][self._decks[deck], : len(cards)] = numbers
        return vector

    def _bare(self, rows: tuple[str, ...]) -> Numbers:
        vector = np.zeros(self.size, np.float32)
        terrain = [[[sign == kind for kind in TERRAIN] for sign in row] for row in rows]
        self.parts(vector)["terrain"][:] = terrain
        return vector

    def _board(self, out: memoryview, state: State, viewer: int) -> None:
        seats, tiles = len(state.players), self._tiles
        buildings, owners = self._at["buildings"], self._at["owners"]
        for cell, lot in state.lots.items():
            out[buildings + _CELL[cell] * len(tiles) + tiles[lot.tile]] = 1
            out[owners + _CELL[cell] * seats + (lot.owner - viewer) % seats] = 1

    def _player(self, out: memoryview, state: State, seat: int, number: int) -> None:
        """`number` counts from the viewer."""
        player, seating, at = state.players[seat], state.box.seating, self._at
        counts = (
            *(player.score, player.stock.coins, *player.stock.counts),
            *(seating.houses - len(player.tiles), len(player.hand) if number else 0, player.feasts),
            *(seat == state.seat and state.phase != "over", seat == state.first),
        )
        for index, count in enumerate(counts, at["players"] + number * _PLAYER_COUNTS):
            out[index] = count
        for cell in cells_in(player.working):
            out[at["workers"] + _CELL[cell] * seating.players + number] = 1
        for worker in player.free:
            out[at["free_workers"] + number * seating.workers + worker - 1] = 1
        for id in player.achieved:
            out[at["achieved"] + number * len(self._objectives) + self._objectives[id]] = 1
        for slot, artisan in enumerate(player.row, number * len(player.row)):
            if artisan:
                out[at["rows"] + slot * len(self._cards) + self._cards[artisan.card.id]] = 1
                for place, cube in enumerate(artisan.cubes, slot * _MOST_CUBES):
                    out[at["cubes"] + place * len(RESOURCES) + RESOURCES.index(cube)] = 1

    def _turn(self, out: memoryview, state: State) -> None:
        turn, at = state.turn, self._at
        if turn.cell:
            for plane, cells in enumerate(
                ([turn.cell], cells_in(turn.used), cells_in(turn.scoring))
            ):
                for cell in cells:
                    out[at["turn_cells"] + _CELL[cell] * 3 + plane] = 1
        counts = (
            *(turn.action == "gather", turn.action == "build"),
            *(turn.recruited, turn.mixed, turn.fresh, *turn.gained.counts, turn.gained.coins),
        )
        for index, count in enumerate(counts, at["turn"]):
            out[index] = count
        if turn.worker:
            out[at["turn_worker"] + turn.worker - 1] = 1
        if turn.card:
            out[at["turn_card"] + turn.card - 1] = 1
