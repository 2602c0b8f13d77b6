"""A game as an immutable value, for programs that play without a server."""

import os
from collections.abc import Iterable, Sequence

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, box_for, set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES, initial_state
from littletown.aggregate.rules.deal_keys import seeded_key
from littletown.events.errors import InvalidInput, InvalidMove
from littletown.events.moves import Move
from littletown.events.notation import parse_move


class Game:
    """A position with all its secrets. `play` gives a new one, and earlier ones stay valid."""

    __slots__ = ("_legal", "_state")

    def __init__(self, state: State) -> None:
        """Not public: use `Game.new`, or `littletown.services.load_game`."""
        self._state = state
        self._legal: Sequence[Move] | None = None

    @staticmethod
    def new(
        players: Iterable[str],
        variant: str = "base",
        *,
        seed: int | None = None,
        board: str | int | None = None,
        market: str | Iterable[str] | None = None,
        new_buildings: str | Iterable[str] | None = None,
        pack: Pack | None = None,
    ) -> "Game":
        """Deals a game, turn order included. A seed deals as it does in `littletown new`."""
        pack = pack or default_pack(as_variant(variant))
        if not isinstance(pack, Pack):
            raise InvalidInput("bad-pack", "`pack` takes what littletown.services.load_pack gives")
        setup = set_up(
            pack, players, variant, board=board, market=market, new_buildings=new_buildings
        )
        box = box_for(pack, setup)
        key = os.urandom(32).hex() if seed is None else seeded_key(str(seed))
        version = max(RULES)
        return Game(initial_state(box, RULES[version].deal(box, setup, key), version))

    def play(self, move: Move | str) -> "Game":
        """The game after `move`. Raises `InvalidMove` for bad notation, or `IllegalMove`."""
        if not isinstance(move, Move):
            if not isinstance(move, str):
                kind = type(move).__name__
                raise InvalidMove("invalid-move", f"a move is a Move or its notation, not {kind}")
            move = parse_move(move)
        state = self._state.copy()
        # The table is used directly, here and below, to save playouts a call for each move.
        rules = RULES[state.rules]
        rules.advance(rules, state, move)
        return Game(state)

    @property
    def legal_moves(self) -> Sequence[Move]:
        if self._legal is None:
            rules = RULES[self._state.rules]
            self._legal = rules.legal_moves(rules, self._state)
        return self._legal

    @property
    def finished(self) -> bool:
        return self._state.phase == "over"

    @property
    def players(self) -> list[str]:
        """In turn order."""
        return [player.name for player in self._state.players]

    @property
    def to_move(self) -> str | None:
        return None if self.finished else self._state.player.name

    @property
    def round(self) -> int:
        return self._state.round

    @property
    def move(self) -> int:
        """How many moves were made."""
        return self._state.moves

    @property
    def scores(self) -> dict[str, int]:
        return {player.name: player.score for player in self._state.players}

    @property
    def winners(self) -> list[str]:
        """Empty until the end."""
        players = self._state.players
        return [players[seat].name for seat, place in enumerate(self._state.places) if place == 1]

    def __repr__(self) -> str:
        return f"<Game after {self.move} moves: {self.scores}>"
