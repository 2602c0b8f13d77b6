"""Damage to a compressed block, which costs all its messages and not just one."""

import os
from dataclasses import replace

import pytest

from littletown.services.store.broker import LostRecords
from tests.losses import disk
from tests.losses.test_losses import Site, played
from tests.losses.trial import make_move
from tests.servers import NatsServer, current_server
from tests.services.store.broker.steps import until

pytestmark = pytest.mark.skipif(not current_server(), reason="it needs TEST_NATS_SERVER")


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def cut(data):
    return data[: len(data) // 2]


async def next_block(site, journal):
    """Fills the newest block, and gives it once it is compressed."""
    block = disk.block(site.server.folder)
    while disk.block(site.server.folder) == block:
        await journal.append_unguarded("probe", os.urandom(1000) * 500)
    await until(lambda: block.read_bytes().startswith(b"cmp"))
    return block


@pytest.mark.parametrize("harm", [flipped, cut])
async def test_only_the_games_in_a_damaged_block_are_held(tmp_path, harm):
    with NatsServer(tmp_path / "nats", program=current_server()) as server:
        site = Site(tmp_path, server)
        site.settings = replace(site.settings, nats_compression=True)
        async with site.referee() as referee:
            before, across = await played(referee, 2), await played(referee, 2)
            await next_block(site, referee.journal)
            inside = await played(referee, 2)
            await make_move(referee, across.id)
            block = await next_block(site, referee.journal)
            await make_move(referee, across.id)
        server.stop()
        block.write_bytes(harm(block.read_bytes()))
        server.start()
        async with site.referee() as referee:
            for log in (inside, across):
                with pytest.raises(LostRecords):
                    await make_move(referee, log.id)
            await make_move(referee, before.id)
            # Its records now lie on both sides of the block, and none is lost.
            assert len(await referee.journal.read(f"game.{before.id}")) == len(before.lines) + 1
