"""A store that is full, and one with a damaged record, as players and the operator meet them."""

import asyncio

import pytest

from littletown.aggregate.rules import legal_moves
from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.audit import audit
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal
from tests.commands import run, run_json
from tests.games import random_log
from tests.servers import NatsServer
from tests.serving import Served


def limit_stream(url, size):
    async def update():
        async with open_journal(load_settings(nats_url=url)) as journal:
            streams = journal.connection.jetstream()
            info = await streams.stream_info("LITTLETOWN")
            limit = info.state.bytes + size if size else -1
            await streams.update_stream(info.config, max_bytes=limit)

    asyncio.run(update())


def found(*flags, code):
    return {each["code"]: each["text"] for each in run_json("doctor", *flags, code=code)}


def test_a_full_store_refuses_moves_and_harms_nothing(tmp_path, settings, program):
    with (
        NatsServer(tmp_path / "nats", program=program) as nats,
        Served(settings.data_dir, nats=nats.url) as served,
    ):
        game, tokens = served.create()
        seats = {name: served.client(token, patience=0) for name, token in tokens.items()}
        operator = served.client(served.operator)

        def move():
            return seats[operator.view(game).to_move].move(game, operator.moves(game)[0])

        limit_stream(nats.url, 3000)
        with pytest.raises(Unreachable, match="is full") as refusal:
            for _ in range(20):
                move()
        assert refusal.value.code == "store-full"
        receipts = [receipt for seat in seats.values() for receipt in seat.receipts]
        report = audit(operator.log(game), receipts=receipts)
        assert report.ok
        assert report.moves == len(receipts) > 0
        assert [row.game for row in operator.games()] == [game]
        assert "store-full" in found("--nats", nats.url, code=1)
        run("backup", tmp_path / "backup", "--nats", nats.url)
        limit_stream(nats.url, None)
        assert move().move == report.moves + 1


@pytest.mark.parametrize("damage", ["a changed byte on disk", "a message that is no record"])
async def test_a_damaged_record_affects_only_its_own_game(tmp_path, program, damage):
    before, hurt, after = (random_log(seed, moves=12) for seed in range(3))
    with NatsServer(tmp_path / "nats", program=program) as nats:
        async with open_referee(load_settings(nats_url=nats.url)) as referee:
            for log in (before, hurt, after):
                await referee.put(log)
            if "message" in damage:
                await referee.journal.connection.request(f"littletown.log.game.{hurt.id}", b"{", 30)
        if "disk" in damage:
            nats.stop()
            block = next(nats.folder.glob("jetstream/*/streams/LITTLETOWN/msgs/*.blk"))
            data = bytearray(block.read_bytes())
            data[data.index(hurt.lines[6]) + 40] ^= 1
            block.write_bytes(data)
            nats.start()
        with Served(tmp_path / "data", nats=nats.url) as served:
            operator = served.client(served.operator)
            with pytest.raises(LittleTownError, match="has lost records"):
                operator.view(hurt.id)
            assert {row.game for row in operator.games()} == {before.id, after.id}
            for log in (before, after):
                token = operator.replace_token(log.id, log.table.state.player.name)
                served.client(token).move(log.id, str(legal_moves(log.table.state)[0]))
                assert audit(operator.log(log.id)).moves == 13
        findings = found("--games", "--nats", nats.url, code=1)
        assert hurt.id in findings["damaged-game"]
        assert findings["games"].endswith(": 2")
        run("backup", tmp_path / "backup", "--nats", nats.url)
    run("restore", tmp_path / "backup")
    run("verify", before.id, after.id)
