import asyncio
import random

import pytest

from benchmarks.stores import random_game
from littletown.events.errors import Forbidden
from littletown.services.runtime.settings import Settings
from littletown.services.server.limits import Limits
from littletown.services.server.site import read_site
from littletown.services.store.broker import open_journal
from littletown.services.store.visitors import VisitorStorage
from tests.losses import disk

FULL = (403, "visitor-storage-full")


@pytest.mark.parametrize(
    "options", [{"site": read_site(True, "", []), "limits": Limits(visitor_mb=1)}]
)
async def test_full_storage_stops_only_the_new_games_and_forks_of_visitors(front, journal):
    ada = await front("new_player", name="Ada")
    asked = {"players": [{"player": ada["player"]}, "B"], "fixed_order": True}
    over = (await front.new_game("A", "B"))["game"]
    await front.operator("abort", game=over, reason="enough")
    assert (await front.refusal("create", ada["token"], **asked, bots={"C": "greedy"}))[0] == 422
    key = "a key that nobody will guess"
    game = (await front("create", ada["token"], **asked, key=key))["game"]
    for _ in range(5):
        assert "code" not in await front("fork", game=over, at=0)

    end = await journal.end()
    assert await front.refusal("fork", game=over, at=0) == FULL
    assert await front.refusal("create", ada["token"], **asked, key=key + "!") == FULL
    assert await journal.end() == end
    assert (await front("create", ada["token"], **asked, key=key))["game"] == game
    assert "code" not in await front("move", ada["token"], game=game, move="gather B2", at=0)
    await front.operator("fork", game=over, at=0)
    await front.new_game("A", "B")


async def test_racing_referees_grant_the_room_once_and_damage_does_not_reset_it(
    nats_server, tmp_path
):
    settings, log = Settings(tmp_path, nats_server.url), random_game(random.Random(1)).prefix(2)

    async def granted(most_mb):
        async with open_journal(settings) as journal:
            grants = (VisitorStorage(journal, most_mb).grant(log) for _ in range(10))
            results = await asyncio.gather(*grants, return_exceptions=True)
            assert all(each is None or isinstance(each, Forbidden) for each in results)
            return results.count(None), (await journal.newest("visitors")).data

    count, total = await granted(1)
    assert (count, (await granted(1))[0], (await granted(0))[0]) == (6, 0, 0)
    async with open_journal(settings) as journal:
        await journal.append_unguarded("probe", b"later")
    nats_server.stop()
    disk.flip(nats_server.folder, disk.offset_of(nats_server.folder, total))
    nats_server.start()
    async with open_journal(settings) as journal:
        storage = VisitorStorage(journal, 1)
        await storage.grant(log)
        assert storage.granted_bytes == int(total)
