"""The AEC environment: each episode is an ordinary game, played in memory."""

import operator
from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from msgspec.structs import replace
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from littletown.aggregate.engine.game import Game, dealt
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.views.view import View
from littletown.events.errors import InvalidInput, NotFound, quoted
from littletown.events.goods import listed
from littletown.services.bots.bot import Bot, seed_from
from littletown.services.bots.named import built_in_bot
from littletown.services.files.disk import write_whole
from littletown.services.files.exports import write_export
from littletown.services.rl.actions import Draft
from littletown.services.rl.encoder import Encoder, Observation, agent_names
from littletown.services.rl.episode import Episode
from littletown.services.rl.observations import Numbers

Opponents = str | Bot | Mapping[str, str | Bot] | None

_LARGEST = 1e9


class Environment(AECEnv):  # type: ignore[misc]
    """Agents sit in the order of their names. One acts several times in a row, a word a step."""

    metadata = {"name": "littletown_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        encoder: Encoder,
        board: str | int | None,
        market: str | Iterable[str] | None,
        opponents: Opponents,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise InvalidInput("bad-setting", "render_mode is None or 'ansi'")
        box, self._layout = encoder._box, encoder._layout
        self.encoder, self.actions, self.render_mode = encoder, encoder.actions, render_mode
        self._pack, self._names = box.pack, agent_names(box.seating.players)
        self._setup = set_up(
            box.pack, self._names, box.variant, board=board, market=market, fixed_order=True
        )
        self._opponents = _seated(opponents, self._names)
        self.possible_agents = [name for name in self._names if name not in self._opponents]
        self._chance = Random()
        count = len(self.actions)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (encoder.size,), np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = spaces.Box(-_LARGEST, _LARGEST, (self._layout.state_size,), np.float32)
        self._current: Episode | None = None
        self._draft: Draft | None = None
        self._seen: dict[str, Numbers] = {}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed decides this episode and those of the later resets that give none.

        The option `start` is a `Game` to play on from, or a view, whose secrets are then drawn.
        """
        if seed is not None:
            self._chance.seed(operator.index(seed))
        luck, start = self._chance.getrandbits(64), (options or {}).get("start")
        if start is None:
            start = dealt(self._pack, self._setup, luck)
        elif not isinstance(start, Game):
            start = Game.from_view(start, seed=luck, pack=self._pack)
        self.encoder._check(start._state)
        if start.finished:
            raise InvalidInput("bad-position", "the game to start from is over")
        bots = {
            self._seat(name): built_in_bot(bot, seed=seed_from(luck, name), pack=self._pack)
            if isinstance(bot, str)
            else bot
            for name, bot in self._opponents.items()
        }
        self._current = Episode(start, bots)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._next_move()

    def observe(self, agent: str) -> Observation:
        draft = self._draft if agent == self.agent_selection else None
        return self.encoder._observation(self._seen_by(agent), draft)

    def state(self) -> Numbers:
        """What `player_0` sees, the words of whoever is to move, and then every secret."""
        words = self._draft.words if self._draft else ()
        seen = self._layout.with_words(self._seen_by(self._names[0]), words)
        return self._layout.with_secrets(seen, self._episode.state)

    def step(self, action: int | None) -> None:
        """An action outside the mask raises `IllegalMove` and changes nothing."""
        draft, agent = self._draft, self.agent_selection
        if draft is None:
            self._was_dead_step(action)
        elif move := draft.choose(self.encoder._word(draft, action, agent)):
            try:
                self._episode.play(move)
            except BaseException:
                # An opponent failed in mid-turn, so there is no position for an agent to act in.
                self._current = None
                raise
            self._next_move()

    def view(self, agent: str) -> View:
        """All that the agent's observation holds, and its wording."""
        return self._episode.view(self._seat(agent))

    def parts(self, observation: Numbers) -> dict[str, Numbers]:
        """The vector of an observation or a state, as named arrays."""
        return self.encoder.parts(observation)

    def save(self, path: str | Path) -> None:
        """Writes the episode's log. Until the end, it holds every seat's secrets."""
        log = self._episode.log()
        write_whole(Path(path), write_export(log), private=log.table.status != "finished")

    def render(self) -> str | None:
        """As a spectator sees it: a digit is that player's worker, and a letter their building."""
        if self.render_mode is None:
            return None
        seen = self._episode.view(None)
        seats = {player.name: seat for seat, player in enumerate(seen.players)}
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
    def _episode(self) -> Episode:
        if self._current is None:
            raise InvalidInput("no-episode", "there is no episode: call reset() first")
        return self._current

    def _seat(self, agent: str) -> int:
        if agent not in self._names:
            cause = f"the seats are {listed(self._names)}, not {quoted(str(agent))}"
            raise NotFound("no-such-player", cause)
        return self._names.index(agent)

    def _seen_by(self, agent: str) -> Numbers:
        """Kept while a move is being spelled, since the position stays the same."""
        episode = self._episode
        if agent not in self._seen:
            state = replace(episode.state, phase="over") if episode.truncated else episode.state
            self._seen[agent] = self._layout.seen_from(state, self._seat(agent))
        return self._seen[agent]

    def _next_move(self) -> None:
        state = self._episode.state
        mover = self._names[state.seat]
        self.agent_selection = self.agents[0] if mover in self._opponents else mover
        self._draft, self._seen = None, {}
        if state.places:
            self._reward(state)
        elif self._episode.truncated:
            self.truncations = dict.fromkeys(self.agents, True)
        else:
            self._draft = Draft.at(state)

    def _reward(self, state: State) -> None:
        """A sole winner gets 1, and the rewards of all the seats add up to 0."""
        seats, winners = len(state.players), state.places.count(1)
        for agent in self.agents:
            seat = self._seat(agent)
            place = state.places[seat]
            self.rewards[agent] = (seats * (place == 1) / winners - 1) / (seats - 1)
            self.terminations[agent] = True
            self.infos[agent] = {"score": state.players[seat].score, "place": place}
        self._accumulate_rewards()


def _seated(opponents: Opponents, names: list[str]) -> dict[str, str | Bot]:
    """One bot alone takes every seat but the first."""
    if opponents is None:
        return {}
    seated = (
        dict(opponents) if isinstance(opponents, Mapping) else dict.fromkeys(names[1:], opponents)
    )
    for name, bot in seated.items():
        if name not in names:
            cause = f"an opponent's seat is {listed(names, 'or')}, not {quoted(str(name))}"
            raise InvalidInput("bad-players", cause)
        if isinstance(bot, str):
            built_in_bot(bot)
        elif isinstance(bot, type) or not hasattr(bot, "choose"):
            cause = f"an opponent is a built-in bot's name or a Bot, not {type(bot).__name__}"
            raise InvalidInput("bad-bot", cause)
    if len(seated) == len(names):
        raise InvalidInput("bad-players", "the opponents leave no seat for an agent")
    return seated


def env(
    players: int = 2,
    variant: str = "base",
    *,
    board: str | int | None = None,
    market: str | Iterable[str] | None = None,
    pack: Pack | str | Path | None = None,
    render_mode: str | None = None,
    opponents: Opponents = None,
) -> Any:
    """A PettingZoo AEC environment. `board`, `market` and `pack` are as in `littletown new`."""
    encoder = Encoder(players, variant, pack=pack)
    return OrderEnforcingWrapper(Environment(encoder, board, market, opponents, render_mode))
