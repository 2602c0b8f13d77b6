"""The built-in bots as a program gets them: by name, and for any game of a built-in pack."""

from collections.abc import Sequence
from numbers import Integral

from littletown.aggregate.engine.reading import pack_for
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.errors import InvalidInput, quoted
from littletown.events.moves import Move
from littletown.services.bots.bot import Bot
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.specs import check_bot


def built_in_bot(name: str, *, seed: int = 0, pack: Pack | None = None) -> Bot:
    """`random`, `greedy`, `search`, `search:BUDGET` or `expert`. Give `pack` if it is your own."""
    if not isinstance(name, str):
        raise InvalidInput("unknown-bot", f"a bot's name is text, not {type(name).__name__}")
    if not isinstance(seed, Integral):
        raise InvalidInput("bad-bot", f"a bot's seed is a whole number, not {type(seed).__name__}")
    return _NamedBot(check_bot(name), int(seed), pack)


class _NamedBot:
    def __init__(self, spec: str, seed: int, pack: Pack | None) -> None:
        self._spec, self._seed, self._pack = spec, seed, pack

    def choose(self, view: View, moves: Sequence[Move]) -> Move | str:
        if not isinstance(view, View):
            cause = f"a bot takes a View, as from game.view(name), not {type(view).__name__}"
            raise InvalidInput("bad-view", cause)
        if not moves:
            raise InvalidInput("no-moves", "there is no move to choose")
        move = built_in(self._spec, pack_for(view, self._pack), self._seed).choose(view, moves)
        # Most bots work from the view alone. `Game.legal_moves` is whole, but a list may not be.
        if isinstance(moves, list | tuple) and move not in moves and str(move) not in moves:
            cause = f"{self._spec} needs all the legal moves, and these lack {quoted(str(move))}"
            raise InvalidInput("bad-moves", cause)
        return move
