import random

import msgspec
import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.scores import SOURCES
from littletown.events.errors import DamagedLog
from littletown.events.facts import Used
from littletown.events.records import REFEREE, VARIANTS, Moved
from littletown.projections.rows import PlayerRow
from littletown.projections.rows_of_game import game_rows, relatives
from littletown.services.files.scoresheets import read_scoresheet
from tests.games import random_log


def rows_of(log):
    return game_rows(log, relatives_ended=True)


def words(rows):
    tables = msgspec.to_builtins(rows).values()
    return {value for table in tables for row in table for value in row.values()}


def played_out(log):
    chance = random.Random(1)
    while log.table.status == "playing":
        log.play(chance.choice(legal_moves(log.table.state)))
    return log


def test_a_building_earns_its_points_its_gains_and_its_tolls():
    rows = rows_of(
        read_scoresheet("""
            players: Red, Blue
            Red: build wheat-field C2 buy wood
            Blue: gather D2, use C2
            Red: gather B2, use C2
        """)
    )
    (field,) = rows.buildings
    assert (field.name, field.cell, field.move, field.points) == ("Red", "C2", 1, 3)
    assert (field.uses, field.uses_by_others, field.tolls, field.resources) == (1, 1, 1, 1)
    assert [(m.move, m.turn, m.name, m.kind, m.building, m.score) for m in rows.moves[:4]] == [
        (1, 1, "Red", "build", "wheat-field", 3),
        (2, 1, "Red", "end", None, 3),
        (3, 2, "Blue", "gather", None, 0),
        (4, 2, "Blue", "use", "wheat-field", 0),
    ]
    (toll,) = [fact for fact in rows.facts if fact.kind == "toll_paid"]
    assert (toll.move, toll.seat, toll.to_seat, toll.coins) == (4, 2, 1, -1)


def test_every_source_of_points_has_a_column():
    columns = {name for name in PlayerRow.__struct_fields__ if name.startswith("points_")}
    assert columns == {f"points_{source}" for source in SOURCES}


@pytest.mark.parametrize("seed", range(18))
def test_cards_and_objectives_earn_what_their_owner_scored_by_them(seed):
    rows = rows_of(random_log(seed, VARIANTS[seed % 3], 2 + seed // 3 % 3))
    for player in rows.players:

        def total(table, seat=player.seat):
            return sum(row.points for row in table if row.seat == seat)

        assert total(rows.artisans) == (
            player.points_artisan + player.points_card + player.points_card_end
        )
        assert total(rows.objectives) == player.points_objective
        assert total(rows.facts) == player.score
        assert [r.score for r in rows.rounds if r.seat == player.seat][3:] == [player.score]


@pytest.mark.parametrize("ending", ["unfinished", "aborted"])
def test_a_game_that_was_not_played_out_shows_no_hand_and_no_hidden_card(ending):
    log = random_log(3, "standard", 2, moves=6)
    if ending == "aborted":
        log.write(procedure.aborting(log.table, "fire drill"))
        log.settle()
    state, rows = log.table.state, rows_of(log)
    hands = {objective for player in state.players for objective in player.hand}
    hidden = {card for deck in state.decks.values() for card in deck[1:5]}
    assert hands
    assert not words(rows) & {*hands, *hidden, log.table.created.secret}
    assert (rows.games[0].shown, rows.players[0].place) == ("public", None)
    assert rows.games[0].status == {"unfinished": "playing", "aborted": "aborted"}[ending]


def test_a_finished_fork_of_a_running_game_names_no_objective_and_no_card():
    parent = random_log(4, "standard", 2, moves=4)
    fork = played_out(parent.fork(2, "f" * 12))
    box = fork.table.box
    assert relatives(fork) == [parent.id]
    assert words(rows_of(fork)) & set(box.objectives)
    assert words(rows_of(fork)) & set(box.cards)
    assert not words(game_rows(fork, relatives_ended=False)) & {*box.objectives, *box.cards}


def test_a_fork_has_only_its_own_moves_and_its_whole_score():
    parent = random_log(5)
    fork = played_out(played_out(parent.fork(30, "a" * 12)).fork(50, "b" * 12))
    rows = rows_of(fork)
    (game,) = rows.games
    assert (game.fork, game.parent, game.forked_at) == (True, "a" * 12, 50)
    assert [move.move for move in rows.moves] == list(range(51, fork.table.moves + 1))
    assert game.moves == len(rows.moves)
    assert min(row.move for row in (*rows.facts, *rows.buildings)) == 51
    assert [row.score for row in rows.players] == [p.score for p in fork.table.state.players]


def test_moves_after_a_resignation_are_the_referees():
    log = random_log(6, players=3, moves=10)
    name = log.table.state.player.name
    log.write(procedure.resigning(log.table, name))
    log.settle()
    rows = rows_of(played_out(log))
    assert {move.name for move in rows.moves if move.by_referee} == {name}
    assert [(p.name, p.place, p.win) for p in rows.players if p.resigned] == [(name, 3, 0)]
    assert [fact.move for fact in rows.facts if fact.kind == "withdrew"] == [None]


def test_facts_that_fit_no_position_are_a_damaged_log():
    log = random_log(7, moves=0)
    forged = Moved("use B2", (Used(0, "well", "B2"),))
    log.write((REFEREE, forged))
    with pytest.raises(DamagedLog, match="move 1"):
        rows_of(log)
