"""The backup file, and what a restore does with a store that is not simply empty."""

import gzip
import io
import socket
import stat
from contextlib import aclosing

import pytest

from littletown.events.errors import DamagedLog, InvalidInput, LittleTownError, NewerFormat
from littletown.services.audit.keys import Key
from littletown.services.operations.backup import Backup, back_up, open_backup, restore
from littletown.services.operations.backup.file import BackupWriter
from littletown.services.referee import Referee
from littletown.services.referee.players import Players
from littletown.services.runtime.settings import load_settings
from littletown.services.server.access import OperatorToken
from littletown.services.server.jobs import running
from littletown.services.store.broker import Entry, open_journal
from littletown.services.store.directory import Directory
from tests.commands import run
from tests.games import random_log
from tests.servers import NatsServer
from tests.services.store.broker.steps import refusal
from tests.services.store.broker.test_faults import ITS_ACK, THE_WRITE, wired
from tests.services.store.directory.rows import seated_game
from tests.services.tables import play

ODD = [
    Entry("odd.a", 1, b"", {}),
    Entry("odd.b", 2, bytes(range(256)), {"Littletown-Receipt": "a b", "Zoe": "Zoë: 1"}),
    Entry("odd.a", 3, b'\n{"kind":"end","sha256":""}\n', {}),
    *(Entry(f"many.{n % 7}", n, b"%d" % n, {}) for n in range(4, 301)),
]


def written(path, entries):
    with path.open("wb") as file:
        writer = BackupWriter(file, 0, None)
        for entry in entries:
            writer.add(entry)
        writer.finish()
    return path


@pytest.fixture
def file(tmp_path):
    return written(tmp_path / "backup", ODD)


async def restored(journal, path, **options):
    with open_backup(path) as backup:
        return await restore(journal, backup, **options)


async def everything(journal):
    async with aclosing(journal.scan(">")) as entries:
        return [entry async for entry in entries]


async def test_any_bytes_and_headers_come_back_in_their_places(journal, file, tmp_path):
    assert await restored(journal, file) == len(ODD)
    assert await everything(journal) == ODD
    again = tmp_path / "again"
    await back_up(journal, again)
    with open_backup(again) as backup:
        assert list(backup.entries()) == ODD
    assert stat.S_IMODE(again.stat().st_mode) == 0o600


def test_no_cut_or_changed_byte_goes_unnoticed(tmp_path):
    path = written(tmp_path / "backup", ODD[:4])
    packed = path.read_bytes()
    plain = gzip.decompress(packed)
    path.write_bytes(plain)
    with open_backup(path) as backup:
        assert list(backup.entries()) == ODD[:4]
    # The first ten bytes of a gzip file hold a date and flags that mean nothing to us.
    for whole, start in ((packed, 10), (plain, 0)):
        cuts = [whole[:n] for n in range(len(whole))]
        flips = [
            whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(start, len(whole))
        ]
        for data in (*cuts, *flips, whole + whole):
            with pytest.raises((DamagedLog, InvalidInput), match="backup"):
                Backup(io.BytesIO(data))


def test_a_backup_is_read_from_a_stdin_that_has_no_name(file):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(file.read_bytes())
        ours.shutdown(socket.SHUT_WR)
        assert "The backup is whole" in run("restore", "-", "--check", stdin=theirs).stderr


def test_a_newer_format_is_named(tmp_path):
    (path := tmp_path / "backup").write_bytes(gzip.compress(b"littletown backup 2\nanything"))
    with pytest.raises(NewerFormat, match="newer littletown"), open_backup(path):
        pass


@pytest.mark.parametrize(
    "entry", [Entry("a b", 1, b"", {}), Entry("a", 1, b"", {"Nats-Rollup": "all"})]
)
def test_a_file_can_give_nats_no_orders(tmp_path, entry):
    path = written(tmp_path / "backup", [entry])
    with pytest.raises(DamagedLog, match="in entry 1"), open_backup(path):
        pass


async def test_a_backup_that_fails_leaves_the_last_one(journal, file):
    before = file.read_bytes()
    assert (await refusal(back_up(journal, file))).code == "empty-store"
    await restored(journal, file)

    def fail(done, _):
        if done == 200:
            raise OSError(28, "No space left on device")

    assert "No space left" in str(await refusal(back_up(journal, file, progress=fail)))
    assert file.read_bytes() == before
    assert list(file.parent.iterdir()) == [file]
    file.write_text("notes")
    assert (await refusal(back_up(journal, file))).code == "not-a-backup"
    assert file.read_text() == "notes"


async def test_a_restore_that_was_cut_off_is_completed(journal, file):
    def cut(done, _):
        if done > 100:
            raise LittleTownError("cut", "")

    await refusal(restored(journal, file, progress=cut))
    there = await journal.end()
    assert 100 < there < len(ODD)
    assert await restored(journal, file) == len(ODD) - there
    assert await restored(journal, file) == 0
    assert await everything(journal) == ODD


@pytest.mark.parametrize("lost", [THE_WRITE, ITS_ACK])
async def test_a_restore_outlives_its_connection(nats_server, file, lost):
    async with wired(nats_server) as (wire, journal):

        def cut_once(done, _):
            if done == 64:
                wire.marker = lost

        await restored(journal, file, progress=cut_once)
        assert wire.marker is None
        assert await everything(journal) == ODD


async def test_a_store_with_other_data_is_left_alone(journal, file, tmp_path):
    await restored(journal, written(tmp_path / "other", [*ODD[:9], Entry("x", 10, b"", {})]))
    for path, words in ((file, "other data"), (written(tmp_path / "old", ODD[:5]), "newer data")):
        error = await refusal(restored(journal, path))
        assert error.code == "store-not-empty"
        assert words in str(error)
    assert await journal.end() == 10


async def test_a_store_that_is_being_served_is_left_alone(journal, file):
    async with running(Referee(journal, Key())):
        assert (await refusal(restored(journal, file))).code == "store-in-use"
    assert await journal.end() == 0


async def test_so_is_one_whose_referee_is_too_busy_to_answer(journal, file):
    await journal.connection.subscribe("littletown.ask.*")
    assert (await refusal(restored(journal, file))).code == "store-in-use"


async def test_another_writer_stops_a_restore(journal):
    await journal.append("rival", b"", after=0)
    assert (await refusal(journal.extend(ODD[:1], after=0))).code == "overtaken"


async def test_a_server_too_small_for_the_backup_says_so(tmp_path, file):
    large = written(tmp_path / "large", [ODD[0], Entry("pack.a", 2, bytes(2**20), {})])
    with NatsServer(tmp_path / "nats", jetstream="max_file_store: 8KB") as server:
        async with open_journal(load_settings(nats_url=server.url)) as journal:
            assert (await refusal(restored(journal, large))).code == "too-large"
            assert await journal.end() == 0
            error = await refusal(restored(journal, file))
            assert error.code == "store-full"
            assert "run it again" in str(error)


async def test_nothing_stored_depends_on_positions(journal, tmp_path):
    """A server that drops a damaged message leaves a gap, which a restore closes."""
    await journal.append("dropped", b"", after=0)
    referee, operator = Referee(journal, Key()), OperatorToken(journal)
    await operator.make()
    await referee.put(random_log())
    await operator.replace()
    path = written(tmp_path / "backup", (await everything(journal))[1:])
    async with open_journal(load_settings(tmp_path / "new")) as new:
        await restored(new, path)
        assert await OperatorToken(new).hash() == await operator.hash()
        assert await Directory(new).page() == await Directory(journal).page()


async def test_players_come_back_with_their_tokens_and_records(journal, tmp_path):
    players, referee = Players(journal), Referee(journal, Key())
    ada, bob = await players.create("Ada", ref="u17"), await players.create("Bob")
    replaced = await players.replace_token(bob.player.id)
    await play(referee, await seated_game(referee, {"Red": ada.player.id, "Blue": bob.player.id}))
    assert (await back_up(journal, tmp_path / "backup")).players == 2
    async with open_journal(load_settings(tmp_path / "new")) as new:
        await restored(new, tmp_path / "backup")
        holders = [await Players(new).holder(each.token) for each in (ada, bob, replaced)]
        assert holders == [ada.player, None, replaced.player]
        page = await Directory(new).players()
        assert page == await Directory(journal).players()
        assert [(each.ref, each.record.games) for each in page.players] == [(None, 1), ("u17", 1)]


async def test_the_directory_of_an_earlier_store_is_replaced(settings, tmp_path):
    async with open_journal(load_settings(tmp_path / "source")) as source:
        log = await Referee(source, Key()).put(random_log(1))
        await back_up(source, tmp_path / "backup")
    async with open_journal(settings) as journal:
        earlier = Referee(journal, Key())
        await earlier.put(random_log(2))
        await Directory(journal).catch_up()
        await journal.connection.jetstream().delete_stream("LITTLETOWN")
    async with open_journal(settings) as journal:
        await restored(journal, tmp_path / "backup")
        page = await Directory(journal).page()
    assert [row.game for row in page.games] == [log.id]
