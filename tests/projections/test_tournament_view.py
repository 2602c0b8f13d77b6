from littletown.events.tournament import Missed
from littletown.projections.table_view import table_of_game
from littletown.projections.tournament_view import entrant_rounds, tournament_view
from littletown.services.tournaments import rulings
from tests.aggregate.tournament.desk import Desk


def test_a_knockout_has_named_rounds_and_a_champion():
    desk = Desk(11, "knockout", version=2)
    names = ["Round of 16", "Quarter-finals", "Semi-finals", "Final"]
    assert [round.name for round in tournament_view(desk.state).bracket] == names
    for paired in desk.rounds():
        view = tournament_view(desk.state)
        assert [round.name for round in view.bracket] == names
        assert (view.rounds_over, view.champion) == (paired.round - 1, None)
    view = tournament_view(desk.state)
    assert [len(round.tables) for round in view.bracket] == [3, 4, 2, 1]
    assert (view.champion.name, view.champion.walkover) == (
        view.bracket[-1].tables[0].goes_on,
        False,
    )


def test_standings_explain_byes_forfeits_penalties_and_ties():
    desk = Desk(["Ada", "Bo", "Cy", "Di", "Ed"], rounds=2, version=2)
    desk.pair()
    desk.add(Missed(1, "Di"))
    desk.report(2, Bo=30, Cy=20)
    desk.add(rulings.penalty(desk.state, "Ed", 3, "slow play"))
    view = tournament_view(desk.state)
    assert (view.status, view.rounds_over) == ("waiting", 1)
    assert [(row.name, row.explanation) for row in view.standings] == [
        ("Bo", "Ahead of Ada: won more games."),
        ("Ada", "1 win by forfeit."),
        ("Ed", "1 bye, worth a win. 3 points taken off: slow play."),
        ("Cy", "Ahead of Di: had stronger opponents."),
        ("Di", "1 table forfeited."),
    ]
    assert [table.replays for table in view.tables] == [(), ()]


def test_an_entrant_has_their_own_rounds_and_a_game_its_table():
    desk = Desk(3, "round-robin", version=2)
    desk.finish()
    rounds = entrant_rounds(desk.state, "p0")
    assert [each.round for each in rounds] == [1, 2, 3]
    tables = [each.table for each in rounds if each.table]
    assert len(tables) == 2
    scores = {seat.name: 7 for seat in tables[0].players}
    desk.add(rulings.correction(desk.state, tables[0].round, scores, None, "recount"))
    (correction,) = table_of_game(desk.state, tables[0].games[0]).corrections
    assert correction.text.endswith("recount")
    assert table_of_game(desk.state, "0" * 12) is None
