"""The environment's numbers without the environment, so that a trained policy can play anywhere."""

import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from littletown.aggregate.engine.game import Game
from littletown.aggregate.engine.reading import read_view
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, box_for, set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.views.view import View
from littletown.events.errors import IllegalMove, InvalidInput, quoted
from littletown.events.goods import listed
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.services.files.packs import load_pack
from littletown.services.rl.actions import Draft, vocabulary
from littletown.services.rl.observations import Numbers, ObservationLayout

Observation = dict[str, Any]


def agent_names(players: int) -> list[str]:
    return [f"player_{seat}" for seat in range(players)]


class Encoder:
    """The observations and actions of one table size, variant and pack, on any of its boards.

    `actions` has each action's name, and `size` is the length of an observation's vector.
    """

    def __init__(
        self, players: int = 2, variant: str = "base", *, pack: Pack | str | Path | None = None
    ) -> None:
        if players not in (2, 3, 4):
            raise InvalidInput("bad-players", f"players is 2, 3 or 4, not {quoted(str(players))}")
        if pack is None:
            pack = default_pack(as_variant(variant))
        pack = pack if isinstance(pack, Pack) else load_pack(pack)
        self._box = box_for(pack, set_up(pack, agent_names(players), variant))
        self.actions = vocabulary(pack)
        self._numbers = {word: number for number, word in enumerate(self.actions)}
        self._layout = ObservationLayout(self._box, self.actions)
        self.size = self._layout.size

    def encode(self, view: View) -> Numbers:
        """A seat's view as an observation's vector, before any word of a move."""
        game = Game.from_view(view, seed=0, pack=self._box.pack)
        self._check(game._state)
        viewer = read_view(view).viewer
        if viewer is None:
            raise InvalidInput("bad-view", "an observation needs a seat's view, not a spectator's")
        return self._layout.seen_from(game._state, game.players.index(viewer))

    def choose(
        self, view: View, moves: Sequence[Move | str], policy: Callable[[Observation], int]
    ) -> Move:
        """The move that `policy` spells. It gets the observations of the environment.

        `moves` may be in notation, as a server sends them.
        """
        if not moves:
            raise InvalidInput("no-moves", "there is no move to choose")
        seen = self.encode(view)
        draft = Draft(parse_move(move) if isinstance(move, str) else move for move in moves)
        while True:
            action = policy(self._observation(seen, draft))
            if move := draft.choose(self._word(draft, action, "the policy")):
                return move

    def parts(self, vector: Numbers) -> dict[str, Numbers]:
        """The vector of an observation or a state, as named arrays."""
        return self._layout.parts(vector)

    def _check(self, state: State) -> None:
        kinds = [
            f"{box.seating.players} players of {box.variant} with the pack {box.pack.hash}"
            for box in (self._box, state.box)
        ]
        if kinds[0] != kinds[1]:
            raise InvalidInput("wrong-game", f"the numbers are for {kinds[0]}, not {kinds[1]}")

    def _observation(self, seen: Numbers, draft: Draft | None) -> Observation:
        """With no draft, it is not this seat's move."""
        mask = np.zeros(len(self.actions), np.int8)
        allowed = mask.data
        for word in draft.choices if draft else ():
            allowed[self._numbers[word]] = 1
        vector = self._layout.with_words(seen, draft.words if draft else ())
        return {"observation": vector, "action_mask": mask}

    def _word(self, draft: Draft, action: Any, who: str) -> str:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.actions) or self.actions[number] not in draft.choices:
            allowed = listed([f"{self._numbers[word]} ({word})" for word in draft.choices], "or")
            cause = f"{who} can't take the action {quoted(str(action))} now, only {allowed}"
            raise IllegalMove("masked-action", cause)
        return self.actions[number]
