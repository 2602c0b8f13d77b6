"""A store keeps its marks, whatever NATS does to the times by which it is known."""

import shutil

import pytest

from littletown.services.operations.doctor.losses import check_losses
from littletown.services.referee.timekeeper import Timekeeper
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import LostRecords, api, open_journal
from littletown.services.store.broker.identity import marks_file
from littletown.services.store.broker.stream import describe
from tests.losses import disk
from tests.servers import NatsServer


async def stream_made(journal):
    await (keeper := Timekeeper(journal)).refresh()
    return keeper.spans("")[0][1]


async def test_marks_outlast_an_edit_of_the_stream_between_restarts(tmp_path, program):
    with NatsServer(tmp_path / "nats", program=program) as server:
        settings = Settings(tmp_path / "data", server.url)
        async with open_journal(settings) as journal:
            await journal.append("first", b"kept", after=0)
            size, made = disk.block(server.folder).stat().st_size, await stream_made(journal)
            await journal.append("second", b"lost", after=0)
        server.stop()
        server.start()
        async with open_journal(settings) as journal:
            config = (await describe(journal.link)).config | {"max_bytes": 10**9}
            reply = await api.ask(journal.link, "STREAM.UPDATE.LITTLETOWN", config, api.Reply)
            assert not reply.error
        server.kill()
        disk.cut(server.folder, size)
        server.start()
        server.stop()
        server.start()
        async with open_journal(settings) as journal:
            assert await stream_made(journal) <= made
            with pytest.raises(LostRecords):
                await journal.read("second")


def test_either_name_finds_the_marks(tmp_path):
    path = marks_file(tmp_path, ["made"])
    for names in (["first", "made"], ["first", "edited"], ["edited"], ["new first", "edited"]):
        assert marks_file(tmp_path, names) == path
    assert marks_file(tmp_path, ["restored first", "restored"]) != path


@pytest.mark.parametrize("damage", [b"", b"\xff" * 16, b"../../../../../x"])
def test_a_damaged_name_is_written_again(tmp_path, damage):
    path = marks_file(tmp_path, ["made"])
    path.with_suffix(".name").write_bytes(damage)
    assert marks_file(tmp_path, ["made"]) == path
    assert path.with_suffix(".name").read_text() == path.stem


async def test_a_store_with_no_marks_beside_one_that_has_some(nats_server, tmp_path, caplog):
    settings = Settings(tmp_path, nats_server.url)
    async with open_journal(settings) as journal:
        await journal.append("first", b"", after=0)
        path = journal.losses.marks.path
    shutil.move(path, path.with_stem("another"))
    async with open_journal(settings) as journal:
        assert [each.code async for each in check_losses(journal)] == ["records", "no-marks"]
    assert "marks of another store" in caplog.text
