import pytest
from msgspec.structs import replace
from structlog.testing import capture_logs

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.tournament.chain import next_record
from littletown.events.canonical import encode
from littletown.events.errors import DamagedLog
from littletown.events.tournament import Entrant, Penalised
from littletown.services.store.tournaments import TournamentLogs
from littletown.services.tournaments.terms import opening


@pytest.fixture
async def race(journal):
    """A tournament whose record 1 is stored, and another record that was drafted for that place."""
    logs = TournamentLogs(journal)
    entrants = [Entrant("Ada"), Entrant("Bo")]
    cup = await logs.create(opening("Cup", entrants, "swiss", default_pack("base")))
    rival, _ = next_record(cup, Penalised("Bo", 5, "late"), 0)
    await logs.append(cup.id, lambda _: Penalised("Ada", 1, "late"))
    return cup.id, rival


async def add(journal, id, record):
    subject = f"tournament.{id}"
    await journal.append(subject, encode(record), after=(await journal.last(subject)).sequence)


async def test_the_loser_of_a_race_is_skipped_with_a_warning(journal, race):
    id, rival = race
    await add(journal, id, rival)
    with capture_logs() as logged:
        assert (await TournamentLogs(journal).load(id)).points() == {"Ada": -1, "Bo": 0}
    assert [line["event"] for line in logged] == ["stray record skipped"]


async def test_any_other_record_with_an_old_number_is_damage(journal, race):
    id, rival = race
    await add(journal, id, replace(rival, prev="a" * 64))
    with pytest.raises(DamagedLog, match="record 2 does not follow"):
        await TournamentLogs(journal).load(id)
