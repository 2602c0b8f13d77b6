import copy
import hashlib
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from littletown.aggregate import Game
from littletown.aggregate.rules import legal_moves
from littletown.events import limits
from littletown.events.errors import IllegalMove, InvalidInput
from littletown.events.records import VARIANTS
from littletown.services import built_in_bot, load_game
from littletown.services.audit import audit
from littletown.services.files.packs import load_pack
from littletown.services.rl import Encoder, env
from littletown.services.rl.actions import Draft, spelling, vocabulary
from tests.commands import run
from tests.games import random_log

PAGE = (Path(__file__).parents[3] / "docs/learning.md").read_text(encoding="utf-8")
ODD_PACK = """
name = "odd"
extends = "artisans"
rounds = 2
starting_coins = 7
[seating]
2 = { workers = 9, houses = 7, objectives = 4 }
[buildings.done]
cost = { wood = 1 }
vp = 1
effect = { pay = { any = 2 }, gain = { any = 3 } }
always = 9
"""


def reachable(draft):
    for word in draft.choices:
        branch = copy.copy(draft)
        move = branch.choose(word)
        yield from [move] if move else reachable(branch)


def act(town, chance):
    observation, _, terminated, truncated, _ = town.last()
    over = terminated or truncated
    town.step(None if over else chance.choice(np.flatnonzero(observation["action_mask"])))


# PettingZoo warns of any dict observation but those of its own games.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize(("players", "variant"), list(zip((2, 3, 4), VARIANTS, strict=True)))
def test_pettingzoos_own_tests_pass(players, variant):
    api_test(env(players, variant, render_mode="ansi"), num_cycles=400)
    seed_test(lambda: env(players, variant), num_cycles=400)


@pytest.mark.parametrize("variant", [*VARIANTS, "odd"])
def test_every_legal_move_is_reached_in_exactly_one_way(variant, tmp_path):
    pack = None
    if variant == "odd":
        (tmp_path / "odd.toml").write_text(ODD_PACK)
        variant, pack = "standard", load_pack(tmp_path / "odd.toml")
    log = random_log(1, variant, pack=pack)
    words = vocabulary(log.pack)
    assert len(set(words)) == len(words)
    for record, table in log.steps():
        if table.status == "playing" and (table.state.turn.action or record.seq % 3 == 1):
            moves = list(legal_moves(table.state))
            assert sorted(map(str, reachable(Draft.at(table.state)))) == sorted(map(str, moves))
            assert {word for move in moves for word in spelling(move)} <= set(words)


def test_the_manuals_example_saves_a_log_that_passes_the_audit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    report = audit((tmp_path / "episode.jsonl").read_bytes())
    assert (report.ok, report.status) == (True, "finished")
    printed = dict(line.split(" ", 1) for line in capsys.readouterr().out.splitlines())
    rewards = {name: float(line.split()[0]) for name, line in printed.items()}
    assert sum(rewards.values()) == pytest.approx(0)
    for result in report.results:
        assert (rewards[result.name] == max(rewards.values())) == (result.place == 1)
        assert str({"score": result.score, "place": result.place}) in printed[result.name]


def test_the_manual_has_the_actions_numbers_and_the_observations_parts():
    town = env(2, "standard")
    town.reset(seed=1)
    firsts = re.findall(r"^\| (?:from )?(\d+)(?:–\d+)? \| `(.*?)`", PAGE, re.MULTILINE)
    assert len(firsts) == 9
    assert [town.actions[int(number)] for number, _ in firsts] == [word for _, word in firsts]
    cells = re.findall(
        r"^\|(.*?)\|", PAGE.split("## Observations")[1].split("## ")[0], re.MULTILINE
    )
    parts = town.parts(town.observe("player_0")["observation"])
    assert re.findall(r"`(\w+)`", " ".join(cells)) == list(parts)


def test_a_move_is_spelled_and_seen_from_each_seat():
    town = env(2, market="starter")
    town.reset(seed=1)
    # Only a wheat field is affordable, and only by buying its wood.
    for word in ("build", "C2"):
        assert town.agent_selection == "player_0"
        for wrong in (town.actions.index("feed"), -1, 999, None, 1.5):
            with pytest.raises(IllegalMove, match="only"):
                town.step(wrong)
        town.step(town.actions.index(word))
    own, other = (town.parts(town.observe(agent)["observation"]) for agent in town.agents)
    assert (own["owners"][1, 2].tolist(), other["owners"][1, 2].tolist()) == ([1, 0], [0, 1])
    assert (own["players"][0, 1], own["players"][1, 1], own["market"][0]) == (0, 3, 4)
    assert not town.observe("player_1")["action_mask"].any()


def test_an_observation_does_not_depend_on_a_secret():
    town, chance = env(2, "standard"), random.Random(1)
    town.reset(seed=2)
    for _ in range(12):
        act(town, chance)
    before = [town.observe(agent)["observation"] for agent in town.agents]
    whole, state = town.state(), town.unwrapped._episode.state
    town.unwrapped._seen.clear()
    state.decks = {deck: cards[:1] + cards[:0:-1] for deck, cards in state.decks.items()}
    rival = state.players[1]
    others = [id for id in state.box.objectives if id not in rival.hand + rival.achieved]
    rival.hand = tuple(others[: len(rival.hand)])
    after = [town.observe(agent)["observation"] for agent in town.agents]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [True, False]
    assert not np.array_equal(town.state(), whole)


def test_a_game_that_reaches_the_limit_on_records_is_truncated(monkeypatch):
    monkeypatch.setattr("littletown.aggregate.game.procedure.LAST_FREE_SEQ", limits.RECORDS // 1000)
    town, chance = env(), random.Random(1)
    town.reset(seed=1)
    while not town.truncations["player_0"]:
        act(town, chance)
    assert (town.last()[1:4], town.view("player_0").move) == ((0, False, True), 9)
    for _ in town.agent_iter():
        act(town, chance)
    assert town.agents == []


@pytest.mark.parametrize(
    ("players", "variant", "in_the_first_release"),
    [
        (2, "base", "d7a1d684a3dc8bc4"),
        (3, "standard", "e914b2f8f7cd17ec"),
        (4, "advanced", "6afcf6e5c9aa45db"),
    ],
)
def test_a_seed_keeps_its_observations(players, variant, in_the_first_release):
    town, chance, seen = env(players, variant), random.Random(1), hashlib.sha256()
    town.reset(seed=1)
    for _ in town.agent_iter():
        for each in town.last()[0], town.observe("player_1"):
            seen.update(each["observation"].tobytes() + each["action_mask"].tobytes())
        act(town, chance)
    assert seen.hexdigest()[:16] == in_the_first_release


def test_an_episode_starts_from_a_game_and_saves_all_its_moves(tmp_path):
    game = Game.new(["Red", "Blue"], "standard", seed=7, board=2)
    game = game.play(game.legal_moves[0]).play("end")
    town, chance = env(2, "standard"), random.Random(1)
    town.reset(options={"start": game})
    assert town.agent_selection == "player_1"
    assert np.array_equal(town.last()[0]["observation"], town.encoder.encode(game.view("Blue")))
    for _ in town.agent_iter():
        act(town, chance)
    town.save(tmp_path / "episode.jsonl")
    assert load_game(tmp_path / "episode.jsonl", at=2) == game
    assert audit((tmp_path / "episode.jsonl").read_bytes()).status == "finished"


def test_an_episode_starts_from_a_view_with_fresh_secrets(tmp_path):
    seen, town = Game.new(["Red", "Blue"], "standard", seed=7).view("Red"), env(2, "standard")
    states = []
    for seed in 1, 1, 2:
        town.reset(seed=seed, options={"start": seen})
        assert town.view("player_0") == seen
        states.append(town.state().tobytes())
    assert states[0] == states[1] != states[2]
    with pytest.raises(InvalidInput, match="built from a view"):
        town.save(tmp_path / "episode.jsonl")
    with pytest.raises(InvalidInput, match=r"for 2 players of standard .*, not 3 players of base"):
        town.reset(options={"start": Game.new(["A", "B", "C"])})


def test_the_state_has_every_hand_and_the_order_of_the_decks():
    town = env(3, "standard")
    town.reset(seed=1)
    assert town.state_space.contains(town.state())
    parts = town.parts(town.state())
    for hand, agent in zip(parts["hands"], town.agents, strict=True):
        assert np.array_equal(hand, town.parts(town.observe(agent)["observation"])["hand"])
    assert np.array_equal((parts["deck_order"] > 0).sum(axis=1), parts["decks"])
    assert sorted(parts["deck_order"][:, 0] - 1) == list(np.flatnonzero(parts["top_cards"]))


@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
def test_opponents_play_their_own_seats(tmp_path):
    api_test(env(3, opponents={"player_1": "random"}), num_cycles=200)
    town = env(3, opponents={"player_0": "greedy", "player_2": built_in_bot("random")})
    town.reset(seed=1)
    chance, outcomes = random.Random(1), []
    for agent in town.agent_iter():
        assert agent == "player_1"
        outcomes.append(town.last()[1:3])
        act(town, chance)
    assert outcomes[-1] == (-0.5, True)
    town.save(tmp_path / "episode.jsonl")
    assert load_game(tmp_path / "episode.jsonl").winners == ["player_0"]


def test_a_policy_chooses_among_moves_in_notation_as_a_server_sends_them():
    game = Game.new(["A", "B"], seed=3)
    view, moves = game.view(game.to_move), [str(move) for move in game.legal_moves]
    assert str(Encoder().choose(view, moves, lambda seen: seen["action_mask"].argmax())) == moves[0]


def test_a_policy_meets_the_same_observations_as_a_bot_as_in_training():
    town, encoder, chance = env(2, "advanced"), Encoder(2, "advanced"), random.Random(1)
    game = Game.new(["A", "B"], "advanced", seed=3)
    town.reset(options={"start": game})

    def policy(observation):
        assert all(np.array_equal(observation[key], town.last()[0][key]) for key in observation)
        town.step(action := chance.choice(np.flatnonzero(observation["action_mask"])))
        return action

    while not game.finished:
        game = game.play(encoder.choose(game.view(game.to_move), game.legal_moves, policy))
    assert [info["score"] for info in town.infos.values()] == list(game.scores.values())


def test_the_manuals_policy_is_trained_and_plays_as_a_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *_, training, bot = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(training, {})
    assert np.load("weights.npy").any()
    (tmp_path / "learner.py").write_text(bot)
    done = run(*re.search(r"```sh\nlittletown (.*)", PAGE)[1].split(), cwd=tmp_path)
    assert "Learner" in done.stdout
    assert "the bot " not in done.stdout + done.stderr, "it lost a turn"


@pytest.mark.parametrize(
    "options",
    [
        *({"players": 5}, {"variant": "x"}, {"render_mode": "human"}),
        *({"opponents": "gready"}, {"opponents": 3}, {"opponents": {"player_2": "greedy"}}),
        {"opponents": {"player_0": "greedy", "player_1": "greedy"}},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInput):
        env(**options)


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['numpy'] = None; import littletown.services.rl"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'littletown[rl]'" in done.stderr.splitlines()[-1]
