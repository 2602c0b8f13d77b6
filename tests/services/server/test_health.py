import asyncio

from littletown.services.audit.keys import key_file
from littletown.services.referee import open_referee
from littletown.services.server import jobs
from littletown.services.server.http.about import check_health
from tests.games import random_log
from tests.services.store.broker.steps import refusal, until


async def test_a_job_that_keeps_failing_fails_the_health_check(settings, monkeypatch):
    mended = asyncio.Event()

    async def flaky(service):
        if not mended.is_set():
            raise RuntimeError("out of order")
        await asyncio.Future()

    monkeypatch.setattr(jobs, "BACKGROUND", [flaky])
    monkeypatch.setattr(jobs, "_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(jobs, "_RECOVERY_SECONDS", 0.1)
    async with open_referee(settings) as referee, jobs.running(referee) as service:
        monkeypatch.setattr("littletown.services.server.http.about.service_of", lambda _: service)
        await until(lambda: service.failing_jobs == {"flaky"})
        assert (await refusal(check_health.fn(None))).code == "job-failing"
        assert (await check_health.fn(None, only="reads")).status == "ok"
        mended.set()
        await until(lambda: not service.failing_jobs)
        assert (await check_health.fn(None)).status == "ok"


async def test_a_key_that_is_made_beside_stored_games_is_warned_of(settings, caplog):
    for _ in range(2):
        async with open_referee(settings) as referee:
            await referee.put(random_log(moves=0))
    assert "made a new key" not in caplog.text
    key_file(settings.data_dir).unlink()
    async with open_referee(settings):
        assert "made a new key" in caplog.text
