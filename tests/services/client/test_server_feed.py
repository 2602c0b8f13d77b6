from itertools import count

import httpx

from littletown.services.client.asynchronous import AsyncClient


async def test_a_feed_that_is_cut_off_before_any_event_resumes_where_it_started(monkeypatch):
    asked, calls = [], count()

    async def send(_, request, **options):
        asked.append(request.url.params.get("after"))
        if next(calls):
            return httpx.Response(204)
        cut_off = b"id: start\nretry: 1000\n\nid: never-came\n"
        headers = {"content-type": "text/event-stream"}
        return httpx.Response(200, headers=headers, stream=httpx.ByteStream(cut_off))

    monkeypatch.setattr(httpx.AsyncClient, "send", send)
    async with AsyncClient("http://127.0.0.1:1") as client:
        assert [event async for event in client.follow_server()] == []
    assert asked == [None, "start"]
