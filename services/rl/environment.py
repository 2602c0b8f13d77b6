"""The AEC environment: each episode is an ordinary log, played in memory."""

import operator
import secrets
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_variant, box_for, set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import View, view
from littletown.events.errors import IllegalMove, InvalidInput, quoted
from littletown.events.goods import listed
from littletown.services.files.disk import write_whole
from littletown.services.files.exports import write_export
from littletown.services.files.packs import load_pack
from littletown.services.rl.actions import Draft, vocabulary
from littletown.services.rl.observations import Encoding, Numbers

Observation = dict[str, Any]

_LARGEST = 1e9


class Environment(AECEnv):  # type: ignore[misc]
    """Agents sit in the order of their names. One acts several times in a row, a word a step."""

    metadata = {"name": "littletown_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        players: int,
        variant: str,
        board: str | int | None,
        market: str | Iterable[str] | None,
        pack: Pack | str | Path | None,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if players not in (2, 3, 4):
            raise InvalidInput("bad-players", f"players is 2, 3 or 4, not {quoted(str(players))}")
        if render_mode not in (None, "ansi"):
            raise InvalidInput("bad-setting", "render_mode is None or 'ansi'")
        if pack is None:
            pack = default_pack(as_variant(variant))
        self._pack = pack if isinstance(pack, Pack) else load_pack(pack)
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._setup = set_up(
            self._pack, self.possible_agents, variant, board=board, market=market, fixed_order=True
        )
        self.actions = vocabulary(self._pack)
        self._numbers = {word: number for number, word in enumerate(self.actions)}
        self._encoding = Encoding(box_for(self._pack, self._setup), self.actions)
        self._chance = Random()
        size, count = self._encoding.size, len(self.actions)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._episode: Log | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed decides this deal and those of the later resets that give none."""
        if seed is not None:
            self._chance.seed(operator.index(seed))
        # The id doesn't follow the seed: episodes of one deal are different games.
        id, secret, deal = secrets.token_hex(6), secrets.token_hex(32), self._chance.getrandbits(64)
        self._episode = Log.create(id, self._setup, self._pack, secret, seed=deal)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._next_move()

    def observe(self, agent: str) -> Observation:
        mask, words = np.zeros(len(self.actions), np.int8), []
        seen = self.view(agent)
        if agent == seen.to_move:
            mask[[self._numbers[word] for word in self._draft.choices]] = 1
            words = self._draft.words
        return {"observation": self._encoding.encode(seen, words), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """An action outside the mask raises `IllegalMove` and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
        elif move := self._draft.choose(self._word(action)):
            self._log.play(move)
            self._next_move()

    def view(self, agent: str) -> View:
        """What the agent's observation is made from."""
        return view(self._log.table, agent)

    def parts(self, observation: Numbers) -> dict[str, Numbers]:
        """An observation's vector as named arrays."""
        return self._encoding.parts(observation)

    def save(self, path: str | Path) -> None:
        """Writes the episode's log. Until the end, it holds every seat's secrets."""
        log = self._log
        write_whole(Path(path), write_export(log), private=log.table.status != "finished")

    def render(self) -> str | None:
        """As a spectator sees it: a digit is that player's worker, and a letter their building."""
        if self.render_mode is None:
            return None
        seen = view(self._log.table)
        seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        signs = {worker.cell: str(seats[worker.owner]) for worker in seen.board.workers}
        signs |= {lot.cell: "abcd"[seats[lot.owner]] for lot in seen.board.buildings}
        rows = [
            " ".join(signs.get(f"{chr(65 + x)}{y}", sign) for x, sign in enumerate(row))
            for y, row in enumerate(seen.board.rows, 1)
        ]
        scores = ", ".join(f"{player.name} {player.score}" for player in seen.players)
        return "\n".join([f"round {seen.round}, {seen.phase}: {scores}", *rows])

    def close(self) -> None:
        """PettingZoo requires this method, and there is nothing to close."""

    @property
    def _log(self) -> Log:
        if self._episode is None:
            raise InvalidInput("no-episode", "there is no episode yet: call reset() first")
        return self._episode

    def _word(self, action: Any) -> str:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.actions) or self.actions[number] not in self._draft.choices:
            allowed = [f"{self._numbers[word]} ({word})" for word in self._draft.choices]
            raise IllegalMove(
                "masked-action",
                f"{self.agent_selection} can't take the action {quoted(str(action))} now, "
                f"only {listed(allowed, 'or')}",
            )
        return self.actions[number]

    def _next_move(self) -> None:
        table = self._log.table
        assert table.state
        self.agent_selection = table.state.player.name
        if table.status == "playing":
            self._draft = Draft(legal_moves(table.state))
        elif table.state.places:
            self._reward(table.state)
        else:
            self.truncations = dict.fromkeys(self.agents, True)

    def _reward(self, state: State) -> None:
        """A sole winner gets 1, and the rewards add up to 0."""
        seats, winners = len(state.players), state.places.count(1)
        for player, place in zip(state.players, state.places, strict=True):
            self.rewards[player.name] = (seats * (place == 1) / winners - 1) / (seats - 1)
            self.terminations[player.name] = True
            self.infos[player.name] = {"score": player.score, "place": place}
        self._accumulate_rewards()


def env(
    players: int = 2,
    variant: str = "base",
    *,
    board: str | int | None = None,
    market: str | Iterable[str] | None = None,
    pack: Pack | str | Path | None = None,
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. `board`, `market` and `pack` are as in `littletown new`."""
    return OrderEnforcingWrapper(Environment(players, variant, board, market, pack, render_mode))
