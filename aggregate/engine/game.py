"""A game as an immutable value, for programs that play without a server."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from littletown.aggregate.engine.fitting import check_fit
from littletown.aggregate.engine.history import History, Origin
from littletown.aggregate.engine.identity import position_key
from littletown.aggregate.engine.pickling import packed, unpacked
from littletown.aggregate.engine.reading import check_same, pack_for, read_view
from littletown.aggregate.engine.sampling import KeyedChance, sample_state
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, box_for, set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES, initial_state
from littletown.aggregate.rules.deal_keys import seeded_key
from littletown.aggregate.views.view import View, view_of_state
from littletown.events.errors import InvalidInput, InvalidMove
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import Setup


class Game:
    """A position with all its secrets. `play` gives a new one, and earlier ones stay valid.

    Games are equal, and hash alike, when their positions are, whatever moves led there.
    """

    __slots__ = ("_history", "_legal", "_state")

    def __init__(self, state: State, history: History = None) -> None:
        """Not public: use `Game.new`, `Game.from_view` or `littletown.services.load_game`."""
        self._state = state
        self._history = history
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
        return dealt(pack, setup, _fresh_seed() if seed is None else seed)

    @staticmethod
    def from_view(
        view: View | dict[str, Any] | str | bytes,
        *,
        seed: int | None = None,
        pack: Pack | None = None,
    ) -> "Game":
        """A game that fits a view, or its JSON. `seed` draws all that the view hides.

        Raises `InvalidInput` for a view that fits no game, or whose own `pack` is not given.
        """
        seen = read_view(view)
        pack = pack_for(seen, pack)
        check_fit(seen, pack)
        state = sample_state(seen, pack, KeyedChance(str(_fresh_seed() if seed is None else seed)))
        if state.places:
            state.places = RULES[state.rules].ending(state).places
        check_same(seen, view_of_state(state, seen.viewer))
        return Game(state)

    def view(self, player: str | None = None) -> View:
        """What that player may see, or with no name, a spectator."""
        if not isinstance(player, str | None):
            raise InvalidInput("bad-players", f"a player is a name, not {type(player).__name__}")
        return view_of_state(self._state, player)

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
        return Game(state, (self._history, move))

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

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return position_key(self._state) == position_key(other._state)

    def __hash__(self) -> int:
        return hash(position_key(self._state))

    def __reduce__(self) -> tuple[Callable[[bytes], "Game"], tuple[bytes]]:
        return _unpickled, (packed(self._state, self._history),)

    def __copy__(self) -> "Game":
        return self

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<Game after {self.move} moves: {self.scores}>"


def dealt(pack: Pack, setup: Setup, seed: int) -> Game:
    box, version = box_for(pack, setup), max(RULES)
    deal = RULES[version].deal(box, setup, seeded_key(str(seed)))
    origin = Origin(setup, deal, seed if type(seed) is int else None)
    return Game(initial_state(box, deal, version), origin)


def _fresh_seed() -> int:
    return int.from_bytes(os.urandom(32))


def _unpickled(data: bytes) -> Game:
    return Game(*unpacked(data))
