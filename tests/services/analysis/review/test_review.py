import pickle
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import advance
from littletown.events.errors import Forbidden, NotFound
from littletown.events.goods import Goods
from littletown.events.notation import parse_move
from littletown.services.analysis.review import review
from littletown.services.analysis.review.alternatives import alternatives
from littletown.services.analysis.review.losses import worst_losses
from littletown.services.analysis.review.outlook import lead, outlook
from littletown.services.analysis.review.playouts import Ending, Trial, _Game, open_playouts
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.bots.policy import greedy_move
from littletown.services.files.games import read_game
from tests.games import DATA, REFERENCE, random_log
from tests.services.analysis.review.planting import planted, played_on, short_pack, waste_turn

SHORT = short_pack(1)


def quick(log, **options):
    return review(log, **{"released": True, "playouts": 4, **options})


def short_game(seed=0, variant="base", players=2, moves=None):
    return random_log(seed, variant, players, moves, pack=SHORT)


@pytest.mark.parametrize(
    ("variant", "players", "rounds"), [("base", 4, 2), ("standard", 3, 1), ("advanced", 4, 1)]
)
def test_a_planted_blunder_tops_the_review(variant, players, rounds):
    log, at = next(planted(variant, players, rounds))
    worst = quick(log, top=1).costliest[0]
    assert (worst.at, worst.player) == (at, log.at(at).state.player.name)
    assert worst.clear
    assert 0 < worst.interval[0] <= worst.loss <= worst.interval[1]
    assert worst.loss == pytest.approx(worst.better.lead - worst.played.lead, abs=0.02)


def test_a_blunder_in_a_decided_game_is_found_though_it_changes_no_chance():
    log = short_game(moves=0)
    # The first player builds nothing and fetches no food, and is far behind by the last turn.
    loser = log.table.state.player.name
    chance = Random(0)
    while log.table.status == "playing":
        state = log.table.state
        if state.player.name == loser and state.phase == "work":
            last = state.moves
            waste_turn(log)
        else:
            log.play(greedy_move(state, chance))
    turn = next(t for t in quick(log, player=loser, top=10).costliest if t.at == last)
    assert (turn.played.chance, turn.better.chance) == (0, 0)
    assert turn.clear


def test_a_wasted_turn_stands_out_in_a_whole_game():
    log = played_on(random_log(0, "base", 2, moves=0), 0)
    at = [turn.at for turn in seen_turns(log) if turn.kind == "turn"][24]
    log = log.prefix(log.length_at(at))
    waste_turn(log)
    turns = list(seen_turns(played_on(log, 0)))
    with open_playouts(log.pack, turns, 0, 1, lambda *progress: None) as play:
        losses = worst_losses(play, turns, log.pack, 8, 3, 0)
    assert at in [loss.turn.at for loss in losses if loss.clear]


def test_the_bots_habits_do_not_make_a_trifle_costly():
    log = read_game(DATA / "games" / "standard-4a.txt")
    turn = next(seen_turns(log))
    assert turn.played == ("gather B2 from 3", "hire 4", "end")
    game = _Game(log.pack, {0: turn}, 0)
    outer, inner = (
        fmean(ending.lead for ending in game.endings((Trial(0, moves, "measure"), range(24))))
        for moves in (turn.played, ("gather B2 from 3", "hire 3", "end"))
    )
    # Two workers can use the inner card. Played to the end, the bot made ten points of that.
    assert 0 < inner - outer < 3


def test_the_outlook_counts_goods_until_the_game_is_over():
    state = short_game(moves=0).table.state.copy()
    assert lead(state, 0) == 0
    for goods in (Goods(wood=1), Goods(stone=1), Goods(fish=1), Goods(wheat=1), Goods(coins=1)):
        richer = state.copy()
        richer.players[0].stock += goods
        assert 0 < lead(richer, 0) == -lead(richer, 1) < 3
    over = short_game().table.state
    assert outlook(over) == [player.score for player in over.players]


def dealt(like, hands=None, decks=None):
    """The same moves after another deal."""
    deal = like.records[1].body.deal
    deal = replace(deal, objectives=hands or deal.objectives, decks=decks or deal.decks)
    log = Log.create("0" * 12, like.table.created.setup, like.pack, "1" * 64, stated=deal)
    for record in like.records[2:]:
        log.play(record.body.move)
    return log


def test_what_a_player_cannot_know_changes_none_of_their_figures():
    log = short_game(3, "standard", moves=0)
    for cell in ("B2", "C2", "E2", "H2"):
        log.play(f"gather {cell}")
        log.play("end")
    deal = log.records[1].body.deal
    own, rival = deal.objectives
    spare = [id for id in log.table.box.objectives if id not in own + rival]
    decks = {deck: (cards[0], *cards[:0:-1]) for deck, cards in deal.decks.items()}

    def figures(log):
        found = quick(log, player=deal.order[0], released=False, playouts=6)
        assert found.costliest
        return found.players, found.costliest

    assert figures(dealt(log, (own, tuple(spare[-4:])), decks)) == figures(log)
    assert figures(dealt(log, (tuple(spare[-4:]), rival))) != figures(log)


def test_the_seed_decides_the_review_and_the_number_of_processes_does_not():
    log = short_game(1, "standard")
    assert quick(log, seed=5, jobs=3) == (alone := quick(log, seed=5))
    assert quick(log, seed=6).costliest != alone.costliest


def test_a_worker_that_is_not_forked_plays_the_same():
    turn = next(seen_turns(short_game(1, "advanced")))
    game, batch = _Game(SHORT, {0: turn}, 7), (Trial(0, turn.played, "chance"), range(4))
    assert pickle.loads(pickle.dumps(game)).endings(batch) == game.endings(batch)


def test_the_best_of_many_equal_turns_is_seldom_called_better(monkeypatch):
    def noise(game, trial, number):
        return Ending(0, Random(f"{game.seed}{trial}{number}").randint(-10, 10))

    monkeypatch.setattr(_Game, "ending", noise)
    log = short_game()
    found = [t for seed in range(20) for t in quick(log, seed=seed, playouts=8).costliest]
    # Of the 100 turns that are measured, 50 should seem to lose, and 2.5 clearly.
    assert 35 <= len(found) <= 57
    assert sum(turn.clear for turn in found) <= 7


def test_both_turns_meet_the_same_luck():
    turn = next(seen_turns(short_game(moves=4)))
    game, trial = _Game(SHORT, {0: turn}, 0), Trial(0, turn.played, "search")
    respelled = Trial(0, tuple(move.upper() for move in turn.played), "search")
    endings = game.endings((trial, range(10)))
    assert len(set(endings)) > 1
    assert game.endings((respelled, range(10))) == endings
    assert game.endings((Trial(0, turn.played, "measure"), range(10))) != endings


@pytest.mark.parametrize("path", REFERENCE[::3], ids=lambda path: path.stem)
def test_played_turns_fit_any_guess_and_other_turns_fit_the_real_game(path):
    log, chance = read_game(path), Random(0)
    real = {table.moves: table.state.copy() for _, table in log.steps() if table.state}
    turns = list(seen_turns(log))
    assert sum(len(turn.played) for turn in turns) == log.table.moves
    for turn in turns:
        guess = turn.guess(log.pack, chance)
        for move in turn.played:
            advance(guess, parse_move(move))
        after = real[turn.at + len(turn.played)]
        assert [(p.stock, p.row) for p in guess.players] == [
            (p.stock, p.row) for p in after.players
        ]
        others = alternatives(turn, log.pack, chance)
        assert turn.played not in others
        assert others or turn.kind != "turn"
        for moves in others:
            state = real[turn.at].copy()
            for move in moves:
                advance(state, parse_move(move))


@pytest.mark.parametrize(("moves", "cause"), [(9, "this game"), (None, "shares its deal")])
def test_a_game_with_secrets_is_reviewed_for_one_seat_only(moves, cause):
    log = short_game(moves=moves)
    with pytest.raises(Forbidden, match=f"{cause} has not ended.*--as NAME"):
        quick(log, released=False)
    found = quick(log, released=False, player="red")
    assert {p.name for p in found.players} == {t.player for t in found.costliest} == {"Red"}
    with pytest.raises(NotFound, match="did you mean Red"):
        quick(log, player="Rde")


def test_the_last_chances_are_the_result():
    log = short_game(moves=0)
    played_on(log, 0)
    last = max(quick(log, top=0).players, key=lambda player: player.chances[-1].at)
    assert len(last.chances) == 5
    assert (last.chances[-1].chance > 0) == (last.place == 1)


def test_a_player_who_resigned_is_not_blamed_for_the_referees_turns():
    log = short_game(players=3, moves=12)
    log.write(procedure.resigning(log.table, "Red"))
    log.settle()
    played_on(log, 0)
    found = quick(log, top=50, playouts=2)
    red = next(player for player in found.players if player.name == "Red")
    assert red.resigned
    assert 0 < len(red.chances) < 4
    assert all(turn.at < 12 for turn in found.costliest if turn.player == "Red")


def test_a_lost_turn_is_charted_but_not_judged():
    log = short_game(moves=0)
    log.write(procedure.faulting(log.table, "it crashed"))
    log.settle()
    played_on(log, 0)
    found = quick(log, top=50, playouts=2)
    assert [player.lost_turns for player in found.players] == [1, 0]
    assert found.players[0].chances[0].at == 0
    assert 0 not in [turn.at for turn in found.costliest]


def test_a_fork_is_reviewed_from_its_parents_first_move():
    log = read_game(DATA / "logs" / "forked.jsonl")
    assert log.table.forked.at > 0
    assert sum(len(turn.played) for turn in seen_turns(log)) == log.table.moves
