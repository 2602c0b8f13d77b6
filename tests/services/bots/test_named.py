"""The built-in bots by name, and a bot that is built on the public names."""

import hashlib
import re
import runpy
from pathlib import Path

import pytest

from littletown.aggregate import Game
from littletown.events import InvalidInput
from littletown.services import built_in_bot, load_pack
from tests.commands import run
from tests.games import DATA

EXAMPLE = Path(__file__).parents[3] / "examples" / "tree_search.py"
ODD = load_pack(DATA / "packs" / "odd.toml")
TABLES = ["greedy greedy", "greedy random greedy", "search:150 greedy random greedy"]


@pytest.mark.parametrize(
    ("variant", "pack", "in_the_first_release"),
    [
        ("base", None, "a1c949ff7a7f62a9"),
        ("standard", None, "b0756d476c8676f3"),
        ("advanced", None, "2ccfadf0676b65b2"),
        ("standard", ODD, "646e7b29588bc1df"),
    ],
)
def test_the_bots_keep_their_choices_for_a_seed(variant, pack, in_the_first_release):
    moves = []
    for table in TABLES:
        bots = [built_in_bot(name, seed=1, pack=pack) for name in table.split()]
        game = Game.new(list("ABCD")[: len(bots)], variant, seed=1, pack=pack)
        while not game.finished:
            bot = bots[game.players.index(game.to_move)]
            moves.append(str(bot.choose(game.view(game.to_move), game.legal_moves)))
            game = game.play(moves[-1])
    assert hashlib.sha256("\n".join(moves).encode()).hexdigest()[:16] == in_the_first_release


def test_a_wrong_name_or_pack_is_refused():
    with pytest.raises(InvalidInput, match="did you mean greedy"):
        built_in_bot("gready")
    game = Game.new(["A", "B"], pack=ODD)
    with pytest.raises(InvalidInput, match="give that one as `pack`"):
        built_in_bot("expert").choose(game.view(game.to_move), game.legal_moves)


def test_a_game_for_a_view_or_a_wrong_seed_is_refused():
    game = Game.new(["A", "B"], seed=1)
    with pytest.raises(InvalidInput, match=r"takes a View.*not Game"):
        built_in_bot("greedy").choose(game, game.legal_moves)
    with pytest.raises(InvalidInput, match="a whole number, not NoneType"):
        built_in_bot("random", seed=None)


@pytest.mark.parametrize("form", [lambda move: move, str], ids=["moves", "notation"])
@pytest.mark.parametrize("name", ["greedy", "search:20", "expert"])
def test_a_bot_never_answers_with_a_move_that_it_was_not_given(name, form):
    bot, game = built_in_bot(name), Game.new(["A", "B"], "standard", seed=1)
    while game.round == 1:
        view, moves = game.view(game.to_move), [form(move) for move in game.legal_moves]
        move = bot.choose(view, moves)
        moves.remove(form(move))
        if game.move == 0:
            with pytest.raises(InvalidInput, match="needs all the legal moves"):
                bot.choose(view, moves)
        game = game.play(move)


def test_the_tree_search_uses_only_public_names():
    source = EXAMPLE.read_text()
    modules = set(re.findall(r"^from (littletown\S*)", source, re.M))
    assert modules == {"littletown.aggregate", "littletown.events", "littletown.projections"}
    assert "._" not in source


@pytest.fixture
def one_round(tmp_path):
    (tmp_path / "short.toml").write_text('name = "short"\nextends = "base"\nrounds = 1\n')
    return tmp_path / "short.toml"


def test_the_tree_search_beats_random(one_round):
    pack, tree_search = load_pack(one_round), runpy.run_path(EXAMPLE)["TreeSearch"]
    winners = []
    for seed in range(8):
        bots = {"Tree": tree_search(pack, seed, 20), "Random": built_in_bot("random", pack=pack)}
        game = Game.new(bots, seed=seed, pack=pack)
        while name := game.to_move:
            game = game.play(bots[name].choose(game.view(name), game.legal_moves))
        winners += game.winners
    assert winners == ["Tree"] * 8


def test_the_tree_search_plays_in_simulate(one_round):
    bots = f"{EXAMPLE}:TreeSearch,random"
    done = run("simulate", "--bots", bots, "--games", "1", "--pack", str(one_round))
    assert "TreeSearch" in done.stdout
    assert "the bot " not in done.stdout + done.stderr, "it lost a turn"
