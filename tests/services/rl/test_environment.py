import copy
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from littletown.aggregate.rules import legal_moves
from littletown.events import limits
from littletown.events.errors import IllegalMove, InvalidInput
from littletown.events.records import VARIANTS
from littletown.services.audit import audit
from littletown.services.files.packs import load_pack
from littletown.services.rl import env
from littletown.services.rl.actions import Draft, spelling, vocabulary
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
            assert sorted(map(str, reachable(Draft(moves)))) == sorted(map(str, moves))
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
    cells = re.findall(r"^\|(.*?)\|", PAGE.split("## Observations")[1], re.MULTILINE)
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
    state = town.unwrapped._log.table.state
    state.decks = {deck: cards[:1] + cards[:0:-1] for deck, cards in state.decks.items()}
    rival = state.players[1]
    others = [id for id in state.box.objectives if id not in rival.hand + rival.achieved]
    rival.hand = tuple(others[: len(rival.hand)])
    after = [town.observe(agent)["observation"] for agent in town.agents]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [True, False]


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


@pytest.mark.parametrize("options", [{"players": 5}, {"variant": "x"}, {"render_mode": "human"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInput):
        env(**options)


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['numpy'] = None; import littletown.services.rl"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'littletown[rl]'" in done.stderr.splitlines()[-1]
