"""A replica that was damaged keeps a gap, and yet answers direct gets and hosts consumers."""

import asyncio

from littletown.services.operations.doctor.checklist import examine
from littletown.services.store.broker import open_journal
from tests.deployed import replica
from tests.faults.site import Site, wait_for
from tests.servers import current_server

RECORDS = [b"record %d" % number for number in range(40)]


async def fill(settings):
    async with open_journal(settings) as journal:
        after = 0
        for data in RECORDS:
            after = await journal.append("game.0123456789ab", data, after=after)
        # Enough to start a second block.
        for _ in range(20):
            await journal.append_unguarded("filler", bytes(500_000))


async def read_every_way(settings):
    async with open_journal(settings) as journal:
        for _ in range(8):
            whole = await journal.read("game.0123456789ab")
            yield [entry.data for entry in whole]
            rest = await journal.read("game.0123456789ab", after=whole[0].sequence)
            yield [entry.data for entry in (whole[0], *rest)]
            for pattern in ("game.*", ">"):
                yield [e.data async for e in journal.scan(pattern) if e.subject.startswith("game.")]


async def said_of_gaps(settings):
    """Nothing, until every replica could be asked."""
    said = {each.code: each.text async for each in examine(settings)}
    return "replica-unchecked" not in said and [said[code] for code in said if "gap" in code]


def test_a_gap_in_one_replica_spoils_no_read_and_is_named_by_doctor_until_it_is_filled(tmp_path):
    async def reads():
        return [each async for each in read_every_way(site.cluster.settings)]

    def doctor():
        return wait_for("all replicas", lambda: asyncio.run(said_of_gaps(site.cluster.settings)))

    with Site(tmp_path, current_server(), referees=0) as site:
        asyncio.run(fill(site.cluster.settings))
        leader = site.leader()
        damaged = next(server for server in site.cluster.servers if server is not leader)
        wait_for("a copy", lambda: replica(damaged)["state"]["messages"] >= 60)
        damaged.stop()
        folder = next(damaged.folder.glob("jetstream/*/streams/LITTLETOWN/msgs"))
        data = (folder / "1.blk").read_bytes()
        # A message has 22 bytes before its subject.
        cut = data.rindex(b"littletown.log.", 0, data.index(RECORDS[20])) - 22
        (folder / "1.blk").write_bytes(data[:cut])
        (folder / "index.db").unlink()
        damaged.start()
        site.wait_until_whole()
        assert site.has_gap(damaged)
        assert asyncio.run(reads()) == [RECORDS] * 32
        state = replica(damaged)["state"]
        gap = state["last_seq"] - state["messages"]
        [said] = doctor()
        assert said.startswith(f"the replica on {damaged.folder.name} lacks at least {gap} ")
        site.refill(damaged)
        assert not site.has_gap(damaged)
        assert doctor() == ["no replica shows a gap"]
