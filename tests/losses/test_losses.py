"""Real servers whose disk loses or damages what they acknowledged."""

import asyncio
import json
import os
import shutil
import signal
from contextlib import aclosing
from dataclasses import replace

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import legal_moves
from littletown.events.errors import Conflict, InvalidInput, NewerFormat, NotFound
from littletown.events.records import Clock, LossAccepted, Outage
from littletown.events.tournament import Entrant, Penalised
from littletown.services.audit import check_log
from littletown.services.audit.keys import Key
from littletown.services.files.exports import write_export
from littletown.services.files.games import FoundGame
from littletown.services.operations import losses
from littletown.services.operations.backup import back_up, open_backup, restore
from littletown.services.operations.doctor import examine
from littletown.services.referee import Seats, open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.store import game_chain
from littletown.services.store.broker import LostRecords, open_journal
from littletown.services.store.broker.cursor import Sieve
from littletown.services.store.broker.program import server_version
from littletown.services.store.directory import Directory, summariser
from littletown.services.store.tournaments import TournamentLogs
from littletown.services.tournaments.terms import opening
from tests.commands import run, run_json
from tests.losses import disk
from tests.losses.trial import make_move, new_game
from tests.servers import NatsServer
from tests.serving import Served


class Site:
    """One outside server, and the data directory of its referee."""

    def __init__(self, folder, server):
        self.server = server
        self.settings = Settings(folder / "data", server.url)
        self.elsewhere = Settings(folder / "other-data", server.url)
        self.backup = folder / "backup.gz"

    def referee(self, settings=None):
        return open_referee(settings or self.settings, lasting=True)

    def cut_at(self, data):
        """Loses this message and all after it."""
        self.server.kill()
        disk.cut(self.server.folder, disk.offset_of(self.server.folder, data))
        self.server.start()

    def flip_in(self, data):
        """After a clean stop, NATS loses this message alone."""
        self.server.stop()
        disk.flip(self.server.folder, disk.offset_of(self.server.folder, data))
        self.server.start()

    async def problems(self, settings=None, **options):
        found = examine(settings or self.settings, **options)
        return [each.text async for each in found if each.code == "lost-records"]

    async def mend(self, journal):
        with open_backup(self.backup) as backup:
            return await losses.mend_from_backup(journal, backup)


@pytest.fixture
def site(tmp_path, program):
    with NatsServer(tmp_path / "nats", program=program) as server:
        yield Site(tmp_path, server)


async def played(referee, moves, **options):
    game = await new_game(referee, **options)
    for _ in range(moves):
        await make_move(referee, game)
    log = await referee.load(game)
    return log.prefix(len(log.lines))


async def reconnected(journal, drops=1):
    async with asyncio.timeout(30):
        while journal.link.drops < drops or not journal.connection.is_connected:
            await asyncio.sleep(0.02)


async def listed(journal, data_dir=None):
    return {each.game for each in (await Directory(journal, data_dir).page()).games}


async def test_a_running_referee_holds_a_cut_game_until_a_backup_brings_it_back(site):
    async with site.referee() as referee:
        journal = referee.journal
        whole, hurt = await played(referee, 2), await played(referee, 6, clock=Clock(600_000))
        await listed(journal)
        await back_up(journal, site.backup)
        async with aclosing(journal.follow("game.*", after=await journal.end())) as feed:
            heard = asyncio.ensure_future(anext(feed))
            site.cut_at(hurt.lines[4])
            await reconnected(journal)
            with pytest.raises(LostRecords, match="it had reached record 7"):
                await referee.move(hurt.id, str(legal_moves(hurt.table.state)[0]), at=6)
            await asyncio.sleep(0.3)
            await make_move(referee, whole.id)
            assert (await asyncio.wait_for(heard, 30)).subject == f"game.{whole.id}"
        new = await played(referee, 6)
        assert await listed(journal) == {whole.id, hurt.id, new.id}
        async with site.referee(site.elsewhere) as other:
            with pytest.raises(LostRecords):
                await make_move(other, hurt.id)
            mended = await site.mend(other.journal)
        assert (mended.restored, mended.left.sound) == ({f"game.{hurt.id}": 4}, True)
        await make_move(referee, hurt.id)
        log = await referee.load(hurt.id)
        assert log.lines[:8] == hurt.lines
        assert isinstance(log.records[8].body, Outage)
        check_log(log)


async def test_an_export_fills_a_hole_and_another_history_is_refused(site):
    async with site.referee() as referee:
        log = await played(referee, 6)
    other = log.prefix(4)
    for _ in range(5):
        other.play(legal_moves(other.table.state)[-1])
    site.flip_in(log.lines[4])
    async with site.referee() as referee:

        async def mend(log):
            export = FoundGame("game.jsonl", write_export(log))
            return await losses.mend_from_exports(referee.journal, [export])

        with pytest.raises(LostRecords, match="record 4 is missing"):
            await referee.load(log.id)
        forged = await mend(other)
        assert "record 4 in the file is not the one" in forged.refused[0]
        assert (forged.restored, list(forged.left.losses)) == ({}, [f"game.{log.id}"])
        assert (await mend(log.prefix(5))).left.sound
        assert (await referee.load(log.id)).lines == log.lines
        await make_move(referee, log.id)
        assert await listed(referee.journal) == {log.id}


async def test_a_damaged_newest_record_is_a_loss_even_with_no_mark(site):
    async with site.referee() as referee:
        log = await played(referee, 3)
        await played(referee, 1)
    site.flip_in(log.lines[-1])
    async with site.referee(site.elsewhere) as referee:
        with pytest.raises(LostRecords):
            await referee.load(await referee.store.find(log.id))
    assert any(log.id in text for text in await site.problems(site.elsewhere))


async def test_doctor_passes_again_once_a_gap_is_accepted(site):
    async def problems():
        return {each.code async for each in examine(site.settings) if each.level == "problem"}

    async with site.referee() as referee:
        log = await played(referee, 6)
    # After a clean stop, a recent server remembers its last sequence, and so keeps a gap.
    site.server.stop()
    disk.cut(site.server.folder, disk.offset_of(site.server.folder, log.lines[4]))
    site.server.start()
    assert "lost-records" in await problems()
    async with site.referee() as referee:
        await losses.accept_losses(referee.journal, "the disk failed")
    assert await problems() == set()


async def test_an_accepted_loss_is_a_record_and_holds_no_referee(site):
    async with site.referee() as referee:
        log, gone = await played(referee, 6), await played(referee, 1)
    site.cut_at(log.lines[5])
    async with site.referee() as referee:
        with pytest.raises(LostRecords):
            await referee.load(await referee.store.find(gone.id[:6]))
        await losses.accept_losses(referee.journal, "the disk failed", [log.id[:6]])
        assert list((await losses.inspect(referee.journal)).losses) == [f"game.{gone.id}"]
        await losses.accept_losses(referee.journal, "the disk failed")
        with pytest.raises(NotFound):
            await referee.load(gone.id)
    for settings in (site.settings, site.elsewhere):
        async with site.referee(settings) as referee:
            await make_move(referee, log.id)
            now = await referee.load(log.id)
        assert now.records[5].body == LossAccepted("the disk failed")
        check_log(now)
        assert await site.problems(settings) == []


async def test_a_receipt_proves_a_loss_that_nothing_else_shows(site):
    async with site.referee() as referee:
        game = await new_game(referee)
        receipt = await make_move(referee, game)
        line = (await referee.load(game)).lines[-1]
    site.cut_at(line)
    shutil.rmtree(site.settings.data_dir / "marks")
    assert await site.problems() == []
    async with site.referee() as referee:
        made_up = Key().receipt(game, 2, receipt.hash)
        with pytest.raises(InvalidInput):
            await losses.present_receipts(referee.journal, [made_up], [referee.key.public])
    assert game in (await site.problems(receipts=[receipt]))[0]
    async with site.referee() as referee:
        with pytest.raises(LostRecords):
            await make_move(referee, game)
        await losses.accept_losses(referee.journal, "no backup")
    assert await site.problems(receipts=[receipt]) == []


@pytest.mark.parametrize("way_out", ["restore", "accept"])
async def test_replaced_tokens_stay_dead_and_a_tournament_is_held(site, way_out):
    async with site.referee() as referee:
        journal, game = referee.journal, await new_game(referee)
        seats, cups = Seats(journal), TournamentLogs(journal)
        entrants = [Entrant("Ada"), Entrant("Bo")]
        cup = await cups.create(opening("Cup", entrants, "swiss", default_pack("base")))
        old_seat = (await seats.issue(game, ["Red"]))["Red"]
        old = await referee.players.create("Ada")
        new_seat = (await seats.issue(game, ["Red"]))["Red"]
        replacement = (await journal.last(f"seats.{game}")).data
        new = await referee.players.replace_token(old.player.id)
        await cups.append(cup.id, lambda _: Penalised("Ada", 1, "late"))
        await back_up(journal, site.backup)
    site.cut_at(replacement)
    async with site.referee() as referee:
        journal, players = referee.journal, referee.players
        seats, cups = Seats(journal), TournamentLogs(journal)
        for asked in (seats.holder(game, old_seat), players.holder(old.token), cups.load(cup.id)):
            with pytest.raises(LostRecords):
                await asked
        assert len(await site.problems()) == 3
        if restored := way_out == "restore":
            await site.mend(journal)
        else:
            await losses.accept_losses(journal, "no backup")
        assert await seats.holder(game, old_seat) is None
        assert await players.holder(old.token) is None
        assert bool(await seats.holder(game, new_seat)) == restored
        assert bool(await players.holder(new.token)) == restored
        assert (await cups.load(cup.id)).points()["Ada"] == -restored
        assert await seats.holder(game, (await seats.issue(game, ["Red"]))["Red"]) == "Red"
    assert await site.problems() == []


async def test_a_lost_replacement_before_a_later_token_is_seen_and_put_back_in_order(site):
    async with site.referee() as referee:
        journal, game = referee.journal, await new_game(referee)
        seats = Seats(journal)
        first = await seats.issue(game, ["Red", "Blue"])
        second = await seats.issue(game, ["Red", "Blue"])
        lost = (await journal.last(f"seats.{game}")).data
        await back_up(journal, site.backup)
        third = await seats.issue(game, ["Blue"])
    site.flip_in(lost)
    async with open_journal(site.settings) as journal:
        with pytest.raises(LostRecords):
            await Seats(journal).holder(game, first["Red"])
        assert (await site.mend(journal)).left.sound
        tokens = first["Red"], second["Red"], second["Blue"], third["Blue"]
        holders = [await Seats(journal).holder(game, token) for token in tokens]
        assert holders == [None, "Red", None, "Blue"]


async def test_a_lost_pack_holds_its_games_until_it_is_stored_again(site):
    async with site.referee() as referee:
        log = await played(referee, 1)
    site.flip_in(log.pack.canonical)
    async with site.referee() as referee:
        with pytest.raises(LostRecords, match="its pack"):
            await referee.load(log.id)
        await new_game(referee)
        await make_move(referee, log.id)


async def test_another_store_and_a_restore_into_a_new_one_are_no_loss(site, tmp_path):
    async with site.referee() as referee:
        log = await played(referee, 2)
        await back_up(referee.journal, site.backup)
        await make_move(referee, log.id)
    embedded = replace(site.settings, nats_url=None)
    async with site.referee(embedded) as referee:
        with open_backup(site.backup) as backup:
            await restore(referee.journal, backup)
        await make_move(referee, log.id)
    assert await site.problems(embedded) == await site.problems() == []
    async with site.referee(Settings(tmp_path / "stranger")) as referee:
        await new_game(referee)
        with pytest.raises(Conflict, match="shares no record"):
            await site.mend(referee.journal)


async def test_the_embedded_server_is_revived_on_a_damaged_block(program, settings):
    """2.9 needs a second start here, or it would lose the new game too."""
    folder = settings.data_dir / "nats"
    async with open_referee(settings, lasting=True) as referee:
        whole, hurt = await played(referee, 2), await played(referee, 4)
        server = int((folder / "server.log").read_text().split("]")[0][1:])
        # Nothing is awaited meanwhile, so this process can't revive it before the flip.
        os.kill(server, signal.SIGKILL)
        disk.flip(folder, disk.offset_of(folder, hurt.lines[3]))
        await reconnected(referee.journal)
        with pytest.raises(LostRecords, match=hurt.id):
            await make_move(referee, hurt.id)
        await make_move(referee, whole.id)
        new = await played(referee, 1)
    async with open_referee(settings) as referee:
        assert (await referee.load(new.id)).lines == new.lines


async def test_a_mirror_forgets_what_an_older_copy_of_nats_never_had(site, tmp_path):
    folder, mirror = site.server.folder / "jetstream", tmp_path / "mirror"
    async with site.referee() as referee:
        first = await new_game(referee)
        await listed(referee.journal, mirror)
    site.server.stop()
    shutil.copytree(folder, tmp_path / "older")
    site.server.start()
    async with site.referee() as referee:
        gone = await new_game(referee)
        assert await listed(referee.journal, mirror) == {first, gone}
    site.server.stop()
    shutil.rmtree(folder)
    shutil.copytree(tmp_path / "older", folder)
    site.server.start()
    async with site.referee(site.elsewhere) as referee:
        new = await new_game(referee)
        await listed(referee.journal)
        assert await listed(referee.journal, mirror) == {first, new}


async def test_an_upgraded_referee_lists_a_game_that_was_too_new(settings, monkeypatch):
    def too_new(_):
        raise NewerFormat("newer-format", "it was written by a newer littletown")

    async with open_referee(settings) as referee:
        game = await new_game(referee)
        with monkeypatch.context() as older_release:
            older_release.setattr(summariser, "decode", too_new)
            older_release.setattr(game_chain, "decode", too_new)
            assert await listed(referee.journal) == set()
        assert await listed(referee.journal) == {game}


async def test_commands_and_both_fronts_say_why_and_the_backup_survives(tmp_path, nats_server):
    site = Site(tmp_path, nats_server)
    where = "--nats", nats_server.url, "--data-dir", site.settings.data_dir
    async with site.referee() as referee:
        log = await played(referee, 4)
        await back_up(referee.journal, site.backup)
        await make_move(referee, log.id)
        await played(referee, 1)
    good = site.backup.read_bytes()
    site.cut_at(log.lines[3])
    with Served(site.settings.data_dir, nats=nats_server.url) as served, served.http() as http:
        reply = http.get(f"/v1/games/{log.id}")
        assert (reply.status_code, reply.json()["code"]) == (500, "lost-records")
        async with open_journal(site.elsewhere) as journal:
            asked = json.dumps({"game": log.id}).encode()
            told = await journal.connection.request("littletown.ask.view", asked, timeout=30)
            assert b'"lost-records"' in told.data
        assert "has lost records of game" in run("show", log.id, *where, code=1).stderr
        found = [each for each in run_json("doctor", *where, code=1) if each["level"] == "problem"]
        assert [each["code"] for each in found] == ["lost-records"] * 2
        assert "restore --missing" in found[0]["text"]
        assert "was left alone" in run("backup", site.backup, *where, code=1).stderr
        assert site.backup.read_bytes() == good
        said = run("restore", site.backup, "--missing", *where, code=1).stderr
        assert f"Brought back 3 messages of game {log.id}" in said
        said = run("restore", "--accept-loss", "newer than the backup", *where).stderr
        assert f"Game {log.id}: goes on from record 5" in said
        assert http.get(f"/v1/games/{log.id}").json()["move"] == 4


async def test_only_force_replaces_a_backup_of_more(tmp_path, settings, nats_server):
    site = Site(tmp_path, nats_server)
    async with site.referee() as referee:
        await played(referee, 1)
        await back_up(referee.journal, site.backup)
        await played(referee, 1)
        assert (await back_up(referee.journal, site.backup)).games == 2
    async with open_referee(settings) as referee:
        await new_game(referee)
        with pytest.raises(Conflict, match="holds 6 messages that this store lacks"):
            await back_up(referee.journal, site.backup)
        assert (await back_up(referee.journal, site.backup, force=True)).games == 1


async def test_an_outside_server_that_would_lose_writes_takes_none(site):
    async with site.referee() as referee:
        log = await played(referee, 3)
    site.server.kill()
    disk.flip(site.server.folder, disk.offset_of(site.server.folder, log.lines[3]))
    site.server.start()
    async with site.referee() as referee:
        if referee.journal.link.version < (2, 10):
            with pytest.raises(LostRecords, match="until it is restarted"):
                await new_game(referee)
            site.server.stop()
            site.server.start()
            await reconnected(referee.journal)
        await played(referee, 1)
    assert log.id in (await site.problems())[0]


async def test_nothing_is_acknowledged_that_nats_could_not_read_again(site):
    async with site.referee() as referee:
        log = await played(referee, 3)
    site.server.stop()
    # The length of a message stands 22 bytes before its subject, and its sequence 18.
    data = disk.block(site.server.folder).read_bytes()
    subject = data.rindex(b"littletown.log.game.", 0, data.index(log.lines[2]))
    old = server_version(site.server.program) < (2, 10)
    disk.flip(site.server.folder, subject - (20 if old else 16), 2)
    site.server.start()
    async with site.referee() as referee:
        with pytest.raises(LostRecords, match="would lose every write"):
            await new_game(referee)
    assert any("would lose every write" in text for text in await site.problems())


async def test_a_follower_that_skips_goes_on_from_a_cut_and_knows_what_is_lost(site, tmp_path):
    sieve = Sieve(lambda _, message: b"skipped" in message.data, lambda: asyncio.sleep(0))
    async with (
        open_journal(site.settings, lasting=True) as journal,
        aclosing(journal.follow("game.*", sieve=sieve)) as feed,
        asyncio.timeout(60),
    ):
        async with open_journal(site.elsewhere) as writer:
            for number in range(6):
                await writer.append("game.a", b"skipped %d" % number, after=number)
            await writer.append("game.b", b"before", after=0)
        assert (await anext(feed)).data == b"before"
        site.cut_at(b"skipped 1")
        async with open_journal(replace(site.settings, data_dir=tmp_path / "third")) as unaware:
            await unaware.append("game.c", b"after", after=0)
        assert (await anext(feed)).data == b"after"
        with pytest.raises(LostRecords):
            await journal.read("game.a")
