"""A leader that is cut off believes for some seconds that it still leads."""

import asyncio

import pytest

from littletown.events.errors import Unreachable
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal
from littletown.services.store.broker.stream import Cluster, _Follower
from tests.faults.site import Site
from tests.servers import current_server


async def insisting(request):
    while True:
        try:
            return await request()
        except Unreachable:
            await asyncio.sleep(0.1)


def test_a_leader_that_is_cut_off_answers_no_read(tmp_path):
    async def read_across_the_split(site):
        leader = site.leader()
        other = next(server for server in site.cluster.servers if server is not leader)
        near, far = (
            open_journal(Settings(each.folder / "marks", site.cluster.referee_url([each.port])))
            for each in (leader, other)
        )
        async with near as cut_off, far as majority:
            assert await cut_off.newest("news") is None
            with site.split(leader):
                await insisting(lambda: majority.append_unguarded("news", b"stored"))
                reading = asyncio.create_task(insisting(lambda: cut_off.newest("news")))
                await asyncio.wait([reading], timeout=0.5)
            return await reading

    with Site(tmp_path, current_server(), splittable=True, referees=0) as site:
        assert asyncio.run(read_across_the_split(site)).data == b"stored"


@pytest.mark.parametrize(
    "silences, lease",
    [([], 3.5), ([1, 9], 2.5), ([9, 5], -1.5), ([0, 1], 2.5), ([0, 0], 0), ([9, 1, 2, 9], 1.5)],
)
def test_a_lease_runs_from_when_a_majority_was_last_heard(silences, lease):
    followers = [_Follower(active=seconds * 10**9) for seconds in silences]
    assert Cluster(replicas=followers).lease_seconds == lease
