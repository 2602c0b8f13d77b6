import asyncio

import pytest

from littletown.events.errors import Conflict, DamagedLog, InvalidInput, NotFound
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.files.exports import write_export
from littletown.services.files.games import only_game, read_game
from littletown.services.referee import Referee
from littletown.services.referee.imports import import_game
from tests.games import DATA, REFERENCE
from tests.services.audit.forging import LOGS, STORED, forged, opened, saved, stored


def import_file(referee, path):
    return import_game(referee, only_game(path))


@pytest.fixture
def referee(journal):
    return Referee(journal, Key())


@pytest.fixture
def put(referee, tmp_path):
    def import_bytes(data):
        (tmp_path / "game.jsonl").write_bytes(data)
        return import_file(referee, tmp_path / "game.jsonl")

    return import_bytes


async def test_a_log_is_stored_byte_for_byte_and_only_once(referee, journal):
    for name in STORED * 2:
        log = await import_file(referee, LOGS / f"{name}.jsonl")
        assert write_export(log) == stored(name)
        assert [entry.data for entry in await journal.read(f"game.{log.id}")] == log.lines


async def test_a_scoresheet_is_sealed_by_this_referee(referee, journal):
    for _ in range(2):
        log = await import_file(referee, REFERENCE[0])
    report = audit(log, keys=[referee.key.public])
    assert (report.status, report.deal) == ("finished", "stated")
    assert len(await journal.read(f"game.{log.id}")) == report.records


def unfinished_sheet(tmp_path, objective):
    path = tmp_path / f"{objective}.txt"
    path.write_text(f"players: Red, Blue\nobjectives Red: {objective}\nRed: gather B2\n")
    return path


async def test_an_unfinished_scoresheets_id_and_hashes_tell_nothing_of_its_deal(
    referee, tmp_path, monkeypatch
):
    sheet = unfinished_sheet(tmp_path, "mason")
    log = await import_file(referee, sheet)
    assert log.table.state.players[0].hand == ("mason",)
    assert log.table.created.commitment != read_game(sheet).table.created.commitment
    assert audit(log).status == "unfinished"

    # Another hand asks for the same id first.
    asked, put = [], referee.put
    monkeypatch.setattr(referee, "put", lambda other: asked.append(other.id) or put(other))
    other = await import_file(referee, unfinished_sheet(tmp_path, "landlord"))
    assert asked == [log.id, other.id]
    assert other.table.state.players[0].hand == ("landlord",)


async def test_an_unfinished_scoresheet_is_stored_once_by_any_referee(referee, journal, tmp_path):
    sheets = [unfinished_sheet(tmp_path, objective) for objective in ("mason", "landlord")]

    async def ids():
        imports = [import_file(Referee(journal, Key()), sheet) for sheet in sheets * 2]
        return [log.id for log in await asyncio.gather(*imports)]

    mason, landlord, *again = await ids()
    await referee.move(mason, "gather H2")
    assert again == [mason, landlord]
    assert await ids() == again * 2
    assert await journal.subjects("game.*") == {f"game.{mason}": 5, f"game.{landlord}": 4}


async def test_a_forgery_is_not_stored(referee, put):
    pack, records = opened("unfinished")
    records[4]["body"]["facts"][3]["points"] = 9
    with pytest.raises(DamagedLog, match=r"game\.jsonl: record 4: the facts"):
        await put(forged(pack, records))
    with pytest.raises(NotFound):
        await referee.load(records[0]["game"])


async def test_no_clock_is_fired_so_the_rest_of_a_game_can_follow(put):
    pack, records = opened("clocked")
    assert len((await put(saved(pack, records[:8]))).lines) == 8
    assert write_export(await put(stored("clocked"))) == stored("clocked")
    assert write_export(await put(saved(pack, records[:-2]))) == stored("clocked")


async def test_this_referee_never_seals_someone_elses_cut_off_game(referee, put):
    pack, records = opened("clocked")
    with pytest.raises(DamagedLog, match="its seal is missing"):
        await put(saved(pack, records[:-1]))
    with pytest.raises(NotFound):
        await referee.load(records[0]["game"])


async def test_another_history_of_a_stored_game_is_refused(put):
    await put(stored("unfinished"))
    pack, records = opened("unfinished")
    records[5]["time"] += 1
    with pytest.raises(Conflict, match="at record 5"):
        await put(forged(pack, records))


async def test_an_archive_is_named_as_one(put):
    with pytest.raises(InvalidInput, match="this is an archive"):
        await put((DATA / "tournaments" / "format-1.zip").read_bytes())
