import re
from random import Random

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from littletown.aggregate.engine.game import Game
from littletown.aggregate.rules import legal_moves
from littletown.cli.interactive.suggestions import MoveCompleter
from tests.commands import run, run_json
from tests.services.bots.seats import rogue_program


def game_of(done):
    return re.search(r"littletown (?:play|replay) (\w+)", done.stderr)[1]


def hand(game, name):
    players = run_json("show", game, "--as", name)["players"]
    return next(player["objectives"] for player in players if player["name"] == name)


def test_a_game_against_a_bot_is_left_and_resumed():
    typed = (
        "help\nhnit\nbuild castle B2\nmoves gather\nhint\nGather A6; end\nend\nquit\ngather B1\n"
    )
    done = run("play", "--seed", 1, input=typed)
    game = game_of(done)
    assert "did you mean hint?" in done.stderr
    assert "castle costs 6 stone" in done.stderr
    assert "The search bot would play: " in done.stdout
    assert "Player gathers at A6" in done.stdout
    assert "Player gathers at B1" not in done.stdout
    assert all(id in done.stdout for id in hand(game, "Player"))
    assert not any(id in done.stdout for id in hand(game, "greedy"))

    done = run("play", game[:6], input="gather D6\nend\nresign\nno\nlog\nresign\nyes\n")
    assert "must first" not in done.stderr
    assert re.search("Player gathers at D6.*greedy (gathers|builds)", done.stdout, re.DOTALL)
    assert "greedy wins" in done.stdout


def test_two_people_play_a_whole_game_and_see_no_hand_unasked():
    game, chance, lines = Game.new(["Ann", "Bo"], "standard", seed=4), Random(0), []
    while not game.finished:
        moves = game.legal_moves
        move = chance.choice(moves)
        lines += [str(move)] * (len(moves) > 1)
        game = game.play(move)
    done = run(
        *("play", "--players", "Ann,Bo", "--variant", "standard", "--seed", 4),
        input="\r\n".join(lines),
    )
    end = run_json("show", game_of(done))
    assert {player["name"]: player["score"] for player in end["players"]} == game.scores
    during = done.stdout[: done.stdout.rindex("\nGame ")]
    unscored = [id for player in game._state.players for id in player.hand]
    assert unscored
    assert not any(id in during for id in unscored)


def test_a_stored_game_runs_code_only_when_allowed():
    game = run("new", "--players", "Red,Blue", "--fixed-order").stdout.strip()
    done = run("play", game, "--bots", f"red={rogue_program('crash')}", input="")
    assert "Red's bot loses the turn: the bot exited with status 7" in done.stdout
    assert f"play {game} --allow-code" in done.stderr
    assert "--allow-code" in run("play", game, input="", code=1).stderr
    assert "Red gathers at B1" in run("play", game, "--allow-code", input="gather A6").stdout


def completions(state, text):
    found = MoveCompleter(state).get_completions(Document(text), CompleteEvent())
    return [completion.text for completion in found]


def test_completion_leads_to_exactly_the_legal_moves():
    state = Game.new(["Red", "Blue"], seed=1, market="starter")._state

    def finished(text):
        words = completions(state, text + " ")
        return [move for word in words for move in finished(f"{text} {word}")] or [text]

    assert finished("gather") + finished("build") == [str(move) for move in legal_moves(state)]
    assert completions(state, "h") == ["hint", "help"]
    assert completions(state, "BUILD wheat-field b") == ["B1", "B2", "B3", "B4", "B5"]
    assert completions(state, "gather B2, ") == ["end"]
    assert completions(state, "gather B2, end, ") == completions(state, "nonsense, ") == []
