"""A game compares, hashes, pickles and is saved."""

import copy
import pickle
import subprocess
import sys

import pytest

from littletown.aggregate import Game
from littletown.aggregate.game import procedure
from littletown.events import InvalidInput
from littletown.services import load_game, load_pack, save_game
from littletown.services.audit import audit
from littletown.services.files.exports import write_export
from tests.aggregate.engine.test_views import ODD, positions
from tests.commands import run
from tests.games import REFERENCE, random_log


def after(game, moves):
    for move in moves.split(", "):
        game = game.play(move)
    return game


def saved(game, path):
    save_game(game, path)
    report = audit(path.read_bytes())
    assert report.ok, report
    assert load_game(path) == game
    return report


def test_games_are_equal_when_their_positions_are():
    start = Game.new(["Red", "Blue"], seed=7)
    assert len({start, Game.new(["Red", "Blue"], seed=7), copy.deepcopy(start)}) == 1
    assert start not in (Game.new(["Red", "Blue"], seed=8), start.view(), None)
    one = after(start, "gather B2, end, gather E3, end, gather D2, end")
    other = after(start, "gather D2, end, gather E3, end, gather B2, end")
    assert (one, hash(one)) == (other, hash(other))


def test_no_two_positions_of_a_game_are_equal():
    games = list(positions(3, "advanced", 2))
    assert len(set(games)) == len(games)


def test_a_secret_makes_a_difference():
    seen = Game.new(["Red", "Blue"], seed=7).view("Red")
    one, other = Game.from_view(seen, seed=1), Game.from_view(seen, seed=2)
    assert one.view("Red") == other.view("Red")
    assert one != other


def test_pickles_are_small_and_play_on_in_another_process():
    own, built_in = list(positions(3, "base", 1, ODD))[-9], list(positions(4, "standard", 1))[-9]
    games = [own, built_in, Game.from_view(built_in.view(), seed=1)]
    sizes = [len(pickle.dumps(game)) for game in games]
    assert sizes[0] < 6000 and max(sizes[1:]) < 4000, sizes
    script = """import pickle, sys
games = pickle.load(sys.stdin.buffer)
pickle.dump([game.play(game.legal_moves[0]) for game in games], sys.stdout.buffer)"""
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(games), capture_output=True, check=True
    )
    assert set(pickle.loads(done.stdout)) == {game.play(game.legal_moves[0]) for game in games}


@pytest.mark.parametrize(("seed", "pack"), [(1, None), (10**80, None), (2, ODD)])
def test_a_game_is_saved_at_any_point_and_after_pickling(seed, pack, tmp_path):
    games, path = list(positions(3, "base", seed, pack)), tmp_path / "game.jsonl"
    assert saved(games[7], path).status == "unfinished"
    assert path.stat().st_mode & 0o077 == 0
    assert saved(pickle.loads(pickle.dumps(games[-1])), path).status == "finished"


def test_the_commands_take_a_saved_game(tmp_path):
    (tmp_path / "short.toml").write_text('name = "short"\nextends = "base"\nrounds = 1\n')
    *_, game = positions(2, "base", 1, load_pack(tmp_path / "short.toml"))
    save_game(game, tmp_path / "game.jsonl")
    for command in "verify", "show", "review":
        assert "Blue" in run(command, "game.jsonl", cwd=tmp_path).stdout


def test_a_loaded_game_is_saved_with_the_moves_before_and_after(tmp_path):
    game = load_game(REFERENCE[-1], at=30)
    saved(game.play(game.legal_moves[0]), tmp_path / "game.jsonl")
    assert load_game(tmp_path / "game.jsonl", at=12) == load_game(REFERENCE[-1], at=12)


def test_a_resignation_is_kept_and_binds_the_seats_later_moves(tmp_path):
    log, path = random_log(1, moves=0, players=3), tmp_path / "game.jsonl"
    log.write(procedure.resigning(log.table, log.table.state.players[1].name))
    path.write_bytes(write_export(log))
    game = after(load_game(path), "gather B2, end")
    saved(game, path)
    with pytest.raises(InvalidInput, match=r"move 3: .* has resigned, and so plays `gather"):
        save_game(game.play("gather E3"), path)
    assert load_game(path) == game


def test_a_game_from_a_view_has_no_log(tmp_path):
    guess = Game.from_view(Game.new(["Red", "Blue"]).view()).play("gather B2")
    with pytest.raises(InvalidInput, match="built from a view"):
        save_game(guess, tmp_path / "game.jsonl")
    assert not list(tmp_path.iterdir())
