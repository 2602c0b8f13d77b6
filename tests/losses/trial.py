"""One trial: play, stop the referee and NATS, maybe harm the disk, and see what is said of it.

The truth comes from the receipts and from a client of NATS that shares no code with the product.
"""

import asyncio
import multiprocessing
import os
import random
import signal
from contextlib import suppress
from dataclasses import dataclass, field

import nats
from nats.js.errors import APIError

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.canonical import digest
from littletown.events.errors import LittleTownError
from littletown.services.operations.backup import back_up, open_backup
from littletown.services.operations.doctor.losses import check_losses
from littletown.services.operations.losses import accept_losses, inspect, mend_from_backup
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import LostRecords, open_journal
from littletown.services.store.directory import Directory
from tests.losses import disk
from tests.servers import NatsServer

HARMS = ("cut", "flip")
GAMES = 3
MOST_MESSAGES = 100


@dataclass
class Outcome:
    lost_moves: int = 0
    affected_games: int = 0
    reported: bool = False
    unusable: bool = False
    """NATS could no longer keep a write, so all play was refused."""
    failures: list[str] = field(default_factory=list)


async def new_game(referee, **options):
    pack = default_pack("base")
    return (await referee.create(set_up(pack, ("Red", "Blue"), "base", **options), pack)).id


async def make_move(referee, game, chance=None):
    moves = list(legal_moves((await referee.settle(game)).table.state))
    return (await referee.move(game, str(chance.choice(moves) if chance else moves[0]))).receipt


def run_trial(folder, program, seed, *, harmed, forget_marks=False):
    """With `forget_marks` the evidence is deleted, to show that the checks can fail."""
    chance = random.Random(seed)
    harm = HARMS[seed % 2] if harmed else None
    killed = bool(seed // 2 % 2)
    with NatsServer(folder / "nats", program=program) as server:
        settings = Settings(folder / "data", server.url)
        receipts = _played(settings, folder / "backup.gz", chance.random(), killed, harmed)
        server.kill() if killed else server.stop()
        offset = chance.randrange(disk.block(server.folder).stat().st_size)
        if harm == "cut":
            disk.cut(server.folder, offset)
        elif harm == "flip":
            disk.flip(server.folder, offset, chance.randrange(8))
        for file in (settings.data_dir / "marks").iterdir() if forget_marks else ():
            file.unlink()
        server.start()
        if harmed and asyncio.run(_asks_for_a_restart(settings)):
            server.stop()
            server.start()
        backup = folder / "backup.gz" if chance.random() < 0.5 else None
        return asyncio.run(_judged(settings, receipts, harmed, backup))


def _played(settings, backup, seed, killed, harmed):
    """The receipts that a referee gave in a process of its own, which may end by SIGKILL."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    async def play():
        chance = random.Random(seed)
        async with open_referee(settings) as referee:
            games = [await new_game(referee) for _ in range(GAMES)]
            for number in range(chance.randrange(10, 30)):
                game = games[number] if number < GAMES else chance.choice(games)
                theirs.send(await make_move(referee, game, chance))
                if chance.random() < 0.1:
                    await Directory(referee.journal, settings.data_dir).page()
            if harmed:
                await back_up(referee.journal, backup)
            elif killed:
                # The kill comes at some point of a move.
                loop = asyncio.get_running_loop()
                loop.call_later(chance.random() / 200, os.kill, os.getpid(), signal.SIGKILL)
                for game in games * 3:
                    theirs.send(await make_move(referee, game, chance))
            if killed:
                os.kill(os.getpid(), signal.SIGKILL)

    process = context.Process(target=lambda: asyncio.run(play()))
    process.start()
    theirs.close()
    receipts = []
    with ours, suppress(EOFError):
        while True:
            receipts.append(ours.recv())
    process.join()
    assert process.exitcode == (-signal.SIGKILL if killed else 0)
    return receipts


async def _asks_for_a_restart(settings):
    """As 2.9 must after some flips. It then refuses all play, with `lost-records`."""
    async with open_journal(
        Settings(settings.data_dir.with_name("other"), settings.nats_url)
    ) as journal:
        try:
            await journal.losses.survey()
        except LostRecords:
            return True
    return False


async def _stored_hashes(url):
    client = await nats.connect(url)
    try:
        streams, hashes = client.jsm(), set()
        # A flipped bit can make the last sequence any number.
        end = min((await streams.stream_info("LITTLETOWN")).state.last_seq, MOST_MESSAGES)
        for sequence in range(1, end + 1):
            with suppress(APIError):
                hashes.add(digest((await streams.get_msg("LITTLETOWN", sequence)).data or b""))
        return hashes
    finally:
        await client.close()


async def _judged(settings, receipts, harmed, backup):
    stored = await _stored_hashes(settings.servers[0])
    gone = [receipt for receipt in receipts if receipt.hash not in stored]
    games, affected = {each.game for each in receipts}, {each.game for each in gone}
    outcome = Outcome(len(gone), len(affected))
    fail = outcome.failures.append
    async with open_referee(settings) as referee:
        journal, held = referee.journal, set()
        # Players come before the doctor, who would hold the games for them.
        for game in sorted(games):
            try:
                await make_move(referee, game)
            except LittleTownError as error:
                held.add(game)
                if error.code != "lost-records":
                    fail(f"game {game} answered {error.code}: {error}")
        try:
            said = [each.text async for each in check_losses(journal) if each.level != "ok"]
        except LostRecords as error:
            said = [str(error)]
        outcome.reported = bool(said)
        outcome.unusable = any("would lose every write" in text for text in said)
        if harmed and outcome.unusable:
            for game in games - held:
                fail(f"game {game} played on in a store that loses writes")
            return outcome
        for game in affected - held:
            fail(f"game {game} played on")
        for game in affected | held:
            if not any(game in text for text in said):
                fail(f"doctor doesn't name game {game}")
        if not harmed and (said or held or gone):
            fail(f"false alarm: {said}")
        new = await new_game(referee)
        listed = await Directory(journal, settings.data_dir).page()
        if new not in [each.game for each in listed.games]:
            fail("a new game is not listed")
        if said and not outcome.failures:
            await _check_way_out(referee, held, receipts, backup, fail)
    return outcome


async def _check_way_out(referee, held, receipts, backup, fail):
    journal = referee.journal
    if backup:
        with open_backup(backup) as opened:
            left = (await mend_from_backup(journal, opened)).left
        if left.losses:
            fail(f"still lost after a restore: {left}")
            return
        for receipt in receipts:
            if digest((await referee.load(receipt.game)).lines[receipt.seq]) != receipt.hash:
                fail(f"record {receipt.seq} of game {receipt.game} came back changed")
    await accept_losses(journal, "a trial")
    if not (left := await inspect(journal)).sound:
        fail(f"still lost after the acceptance: {left}")
    for game in held:
        try:
            await make_move(referee, game)
        except LittleTownError as error:
            if backup or error.code != "no-such-game":
                fail(f"game {game} doesn't go on: {error}")
