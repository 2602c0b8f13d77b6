import pickle
from random import Random

import pytest
from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import advance, legal_moves
from littletown.events.errors import Forbidden, NotFound
from littletown.events.moves import Hire
from littletown.events.notation import parse_move
from littletown.services.analysis.review import Options, review
from littletown.services.analysis.review.chances import win_chance
from littletown.services.analysis.review.losses import first_look
from littletown.services.analysis.review.playouts import endings
from littletown.services.analysis.review.reviewer import Reviewer
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.bots.policy import greedy_move
from littletown.services.files.games import read_game
from tests.games import DATA, REFERENCE, random_log
from tests.services.analysis.review.planting import (
    by_experts,
    planted,
    played_on,
    short_pack,
    waste_turn,
)

SHORT = short_pack(1)
COPIES = "starting_coins = 30\n[standard.cards]\ng1a = { copies = 4 }\ng1b = { copies = 4 }"


def quick(log, *, released=True, jobs=1, **options):
    return review(
        log, Options(**{"playouts": 4, "top": 1, **options}), released=released, jobs=jobs
    )


def short_game(seed=0, variant="base", players=2, moves=None):
    return random_log(seed, variant, players, moves, pack=SHORT)


@pytest.mark.parametrize(
    ("variant", "players", "rounds"), [("base", 4, 2), ("standard", 3, 1), ("advanced", 4, 1)]
)
def test_a_planted_blunder_tops_the_review(variant, players, rounds):
    log, at = next(planted(variant, players, rounds))
    worst = quick(log, playouts=24).costliest[0]
    assert (worst.at, worst.player) == (at, log.at(at).state.player.name)
    assert worst.clear
    assert 0 < worst.interval[0] <= worst.loss <= worst.interval[1]
    assert worst.loss == pytest.approx(worst.better.lead - worst.played.lead, abs=0.02)


def test_a_blunder_in_a_decided_game_is_found_though_it_barely_changes_a_chance():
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
    assert turn.played.chance <= turn.better.chance < 0.05
    assert turn.clear


def test_the_experts_own_turns_lose_nothing_and_a_wasted_one_stands_out():
    log = by_experts(short_game(moves=0))
    at = list(seen_turns(log))[4].at
    log = log.prefix(log.length_at(at))
    waste_turn(log)
    found = quick(by_experts(log), top=3)
    turns = [turn for player in found.players for turn in player.turns]
    assert len(turns) == 12
    assert [turn.at for turn in turns if turn.loss or not turn.bot_choice] == [at]
    assert [turn.at for turn in found.costliest] == [at]


def test_the_order_of_a_turns_steps_does_not_decide_whether_it_was_the_bots_choice():
    def is_choice(*moves):
        return first_look(replace(turn, played=moves), log.pack).bot_choice

    log = read_game(DATA / "games" / "base-4a.txt")
    for turn in reversed(list(seen_turns(log))):
        steps = first_look(turn, log.pack).better
        kinds = [step.split()[0] for step in steps]
        if kinds == ["gather", "use", "use", "end"] and is_choice(*steps):
            break
    assert is_choice(steps[0], steps[2], steps[1], "end")
    assert not is_choice(steps[0], "end")


def test_a_lead_counts_for_more_as_the_game_goes_on():
    def chances(points, round):
        state = random_log(players=3, moves=0).table.state.copy()
        state.players[0].score, state.round = points, round
        return [win_chance(state, seat) for seat in range(3)]

    assert chances(0, 1)[0] < chances(5, 1)[0] < chances(5, 4)[0] < 0.9
    assert chances(10**6, 4) == [1, 0, 0]


def test_a_rival_who_resigned_takes_no_share_of_the_chances():
    state = random_log(players=3, moves=0).table.state.copy()
    state.players[2].score = 100
    assert win_chance(state, 0) < 0.01
    state.withdrawn = (2,)
    assert 0.3 < win_chance(state, 0) < 0.8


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
    for _ in range(4):
        waste_turn(log)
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
    other = quick(log, seed=6, playouts=2)
    assert other.costliest != alone.costliest
    assert [p.turns for p in other.players] == [p.turns for p in alone.players]


def test_a_worker_that_is_not_forked_plays_the_same():
    reviewer = Reviewer(short_game(1, "advanced"), Options(playouts=2), released=True)
    assert pickle.loads(pickle.dumps(reviewer)).look(0) == reviewer.look(0)


def test_both_turns_meet_the_same_luck():
    turn = next(seen_turns(short_game(moves=4)))
    ends = endings(turn, turn.played, SHORT, horizon=2, count=4, seed=0)
    assert len(set(ends)) > 1
    respelled = tuple(move.upper() for move in turn.played)
    assert endings(turn, respelled, SHORT, horizon=2, count=4, seed=0) == ends


@pytest.mark.parametrize("path", REFERENCE[::5], ids=lambda path: path.stem)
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
        if turn.turned_up or turn.kind == "visit":
            loss, state = first_look(turn, log.pack), real[turn.at].copy()
            assert (loss.better != turn.played) == (loss.points > 0)
            for move in loss.better:
                advance(state, parse_move(move))


@pytest.mark.parametrize("cycles", [1, 3, 20])
def test_a_guess_turns_up_the_real_cards_of_a_deck_with_copies(cycles):
    pack = short_pack(1, COPIES)
    for seed in range(6):
        log = random_log(seed, "standard", moves=0, pack=pack)
        log.play("gather B2")
        for _ in range(cycles):
            log.play("cycle gather 1")
        log.play(next(move for move in legal_moves(log.table.state) if isinstance(move, Hire)))
        log.play("end")
        [turn] = seen_turns(log)
        guess, real = turn.guess(pack, Random(0)), log.table.state
        for move in turn.played:
            advance(guess, parse_move(move))
        assert guess.players[0].row == real.players[0].row
        assert guess.decks["gather 1"][0] == real.decks["gather 1"][0]
        assert len(turn.turned_up["gather 1"]) <= cycles + 2


@pytest.mark.parametrize(("moves", "cause"), [(15, "this game"), (None, "shares its deal")])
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
    assert 0 not in [turn.at for turn in (*found.costliest, *found.players[0].turns)]


def test_a_fork_is_reviewed_from_its_parents_first_move():
    log = read_game(DATA / "logs" / "forked.jsonl")
    assert log.table.forked.at > 0
    assert sum(len(turn.played) for turn in seen_turns(log)) == log.table.moves
