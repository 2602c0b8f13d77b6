"""No-shows, faults, overruled games and receipts, from real games to a verified archive."""

import zipfile

import msgspec
import pytest
from msgspec.structs import replace

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import default_move
from littletown.aggregate.tournament.table_games import game_result
from littletown.events import Conflict
from littletown.events.records import Clock, Receipt
from littletown.events.tournament import Entrant, Played
from littletown.projections.tournament_view import tournament_view, with_live
from littletown.services.audit.receipts import is_genuine
from littletown.services.tournaments import rulings
from littletown.services.tournaments.archive_audit import verify_archive
from littletown.services.tournaments.export import write_archive
from littletown.services.tournaments.receipts import entrant_receipts, read_tournament_receipts
from littletown.services.tournaments.run import Run
from littletown.services.tournaments.terms import opening
from tests.services.tournaments.conftest import open_cup


@pytest.fixture
def verified(director, tmp_path):
    async def verify(cup, **options):
        (tmp_path / "cup.zip").write_bytes(await write_archive(director, cup.id))
        return verify_archive(tmp_path / "cup.zip", **options)

    return verify


async def paired(director, entrants="Ann Bob", **terms):
    cup = await open_cup(director, entrants, **terms)
    return cup, (await director.pair(cup.id)).open_tables[0].games[0]


async def make_moves(director, game, count):
    for _ in range(count):
        state = (await director.referee.load(game)).table.state
        await director.referee.move(game, str(default_move(state)))


async def seen(director, cup):
    return tournament_view(await director.catch_up(cup.id))


def wait(director, milliseconds):
    later = director.referee.now() + milliseconds
    director.referee.now = lambda: later


@pytest.mark.parametrize("terms", [{"clock": Clock(60_000)}, {"check_in": 60_000}])
async def test_two_who_never_come_are_two_no_shows(director, verified, terms):
    cup, _ = await paired(director, **terms)
    wait(director, 61_000)
    await director.catch_up(cup.id)
    wait(director, 61_000)
    view = await seen(director, cup)
    assert [(r.points, r.games, r.wins, r.no_shows, r.rating) for r in view.standings] == [
        (0, 0, 0, 1, 25)
    ] * 2
    assert (view.tables[0].result, view.tables[0].replays) == ("forfeit", ())
    assert (await verified(cup)).problems == ()


async def test_whoever_checks_in_alone_wins_by_forfeit(director, verified):
    pack = default_pack("base")
    field = [Entrant("Ann", player="a" * 12), Entrant("Bob", player="b" * 12)]
    cup = await director.open(opening("Cup", field, "swiss", pack, check_in=60_000), pack)
    (game,) = (await director.pair(cup.id)).open_tables[0].games
    assert (await director.referee.load(game)).table.players == {"Ann": "a" * 12, "Bob": "b" * 12}
    await director.referee.join(game, "Bob", "here")
    wait(director, 61_000)
    view = await seen(director, cup)
    assert [(r.name, r.points, r.forfeit_wins) for r in view.standings] == [
        ("Bob", 12, 1),
        ("Ann", 0, 0),
    ]
    assert (await verified(cup)).problems == ()


async def test_a_check_in_does_not_claim_to_wait_for_someone_who_withdrew(director):
    cup, game = await paired(director, "Ada Bo Cy", table=3, check_in=60_000)
    await director.decide(cup.id, lambda t: rulings.withdrawal(t, "Bo"))

    async def note():
        return with_live(await seen(director, cup), await director.live(cup.id)).tables[0].note

    begins = "The game begins without Bo when the check-in time is over."
    await director.referee.join(game, "Ada", "here")
    assert await note() == f"{begins} Waiting for Cy to check in."
    await director.referee.join(game, "Cy", "here")
    assert await note() == begins
    wait(director, 61_000)
    assert (await note(), (await director.live(cup.id))[game].status) == ("", "playing")


async def test_faults_and_resignations_are_marked_under_a_new_name(director, verified):
    cup, game = await paired(director)
    await make_moves(director, game, 6)
    await director.decide(cup.id, lambda t: rulings.renaming(t, "Ann", "Anne"))
    assert {each.name for each in await director.issue_tokens(cup)} == {"Anne", "Bob"}
    table = (await director.referee.load(game)).table
    mover = table.state.player.name
    await director.referee.fault(game, "it exited", at=table.moves)
    await director.referee.resign(game, "Ann")
    view = await seen(director, cup)
    marks = {seat.seat: (seat.name, seat.left, seat.faults) for seat in view.tables[0].players}
    assert marks == {
        "Ann": ("Anne", "resigned", mover == "Ann"),
        "Bob": ("Bob", None, mover == "Bob"),
    }
    assert [(row.name, row.games) for row in view.standings] == [("Bob", 1), ("Anne", 1)]
    assert sum(row.faults for row in view.standings) == 1
    assert view.tables[0].replays == (game,)
    assert (await verified(cup)).rulings == ("Ann was renamed Anne",)


async def test_the_audit_checks_who_took_part_against_the_game(director, verified):
    cup, game = await paired(director)
    await make_moves(director, game, 6)
    await director.referee.resign(game, "Ann")
    true = game_result(cup, await director.referee.load(game))
    false = replace(true, conduct=tuple(replace(each, moves=0) for each in true.conduct))
    await director.logs.append(cup.id, lambda _: Played(1, 1, (false,)))
    assert [problem.code for problem in (await verified(cup)).problems] == ["wrong-result"]


@pytest.mark.parametrize("mirrored", [False, True])
async def test_an_overruled_game_stays_in_the_archive(director, verified, tmp_path, mirrored):
    cup, game = await paired(director, mirrored=mirrored)
    await make_moves(director, game, 20)
    await director.decide(cup.id, lambda t: rulings.cardboard_result(t, {"Ann": 2, "Bob": 1}))
    report = await verified(cup)
    assert (report.problems, report.games) == ((), 1 + mirrored)
    assert report.rulings[1].startswith("online play at table 1 of round 1 was overruled after 20")
    view = await seen(director, cup)
    assert game in report.rulings[1]
    assert not any(game in each.text for each in view.rulings + view.tables[0].corrections)
    with zipfile.ZipFile(tmp_path / "cup.zip") as archive:
        assert f"games/{game}.jsonl" in archive.namelist()
    assert await director.referee.released(await director.referee.load(game))
    assert (await seen(director, cup)).tables[0].replays == (game,)


async def test_a_table_whose_game_was_aborted_or_damaged_needs_a_ruling(director, verified):
    cup, aborted = await paired(director, "A B C D")
    await director.referee.abort(aborted, "power cut")
    journal, subject = director.referee.journal, f"game.{cup.open_tables[1].games[0]}"
    await journal.append(subject, b"{", after=(await journal.last(subject)).sequence)
    assert [(table.status, table.note) for table in (await seen(director, cup)).tables] == [
        ("needs-ruling", "Its game was aborted, so it needs a ruling."),
        ("needs-ruling", "Its game was damaged, so it needs a ruling."),
    ]
    length = cup.length
    assert (await director.catch_up(cup.id)).length == length
    assert (await verified(cup)).problems == ()


async def test_a_pairing_is_taken_back_only_until_somebody_moves(director, verified):
    cup, old = await paired(director)
    await director.take_back(cup.id, "wrong list")
    assert (await director.referee.load(old)).table.aborted == "the pairing was taken back"
    await director.pair(cup.id, lambda t: rulings.hand_pairing(t, [["Bob", "Ann"]], [], "asked"))
    (new,) = cup.open_tables[0].games
    await make_moves(director, new, 1)
    with pytest.raises(Conflict, match="has begun"):
        await director.take_back(cup.id, "again")
    assert (await verified(cup)).rulings == (
        "the pairing of round 1 was taken back: wrong list",
        "round 1 was paired by hand: asked",
    )


async def test_a_paused_round_stops_its_games(director):
    cup, game = await paired(director, "Ann:random Bob", clock=Clock(60_000))
    await director.decide(cup.id, rulings.pause)
    wait(director, 600_000)
    await Run(director, cup.id).to_the_end()
    view = await seen(director, cup)
    assert (view.paused, view.tables[0].status) == (True, "paused")
    await director.decide(cup.id, rulings.resumption)
    table = (await director.referee.settle(game)).table
    assert (bool(table.paused), table.moves) == (False, 0)


async def test_receipts_agree_with_the_archive_or_expose_it(director, verified, tmp_path):
    cup, _ = await paired(director, "Ann Bob Cy", rounds=1)
    early = tmp_path / "early.zip"
    early.write_bytes(await write_archive(director, cup.id))
    await director.decide(cup.id, lambda t: rulings.cardboard_result(t, {"Ann": 2, "Bob": 1}))
    assert [each.seq for each in await director.receipts(cup.id, "cy")] == [1]
    (tmp_path / "ann.json").write_bytes(msgspec.json.encode(await director.receipts(cup.id, "Ann")))
    pairing, result = read_tournament_receipts(tmp_path / "ann.json")
    report = await verified(cup, receipts=[result, pairing])
    assert (report.ok, report.tournament_receipts) == (True, (pairing, result))
    assert verify_archive(early, receipts=[result]).problems[0].code == "cut-short"
    assert (await verified(cup, receipts=[replace(result, seq=1)])).problems[
        0
    ].code == "bad-receipt"
    assert not is_genuine(Receipt(cup.id, result.seq, result.hash, result.key, result.signature))

    tournament, lines = await director.logs.lines(cup.id)
    other = entrant_receipts(
        tournament, [*lines[:2], b"another result"], "Ann", director.referee.key
    )
    (problem,) = (await verified(cup, receipts=other)).problems
    assert (problem.code, problem.seq) == ("contradicts-receipt", 2)
