import asyncio

import pytest
from nats.aio.client import Client

from littletown.services.store.broker.connection import Connection
from littletown.services.store.broker.entry import own_headers


@pytest.mark.parametrize("short_way", [True, False])
async def test_both_ways_in_deliver_the_same(journal, monkeypatch, short_way):
    client, heard = journal.connection, asyncio.Queue()
    if not short_way:
        monkeypatch.setattr(Connection, "_process_msg", Client._process_msg)
    async with client.inbox(heard.put_nowait) as inbox:
        counted = client.stats["in_msgs"]
        await client.publish(inbox, b"one", "back", {"Note": "é: 1", "Nats-Msg-Id": "x"})
        await client.publish(inbox, b"")
        first, second = await heard.get(), await heard.get()
        await client.publish("nobody.listens", b"", inbox)
        third = await heard.get()

    assert (first.subject, first.reply, first.data, first.status) == (inbox, "back", b"one", "")
    assert own_headers(first.head) == {"Note": "é: 1"}
    assert (second.reply, second.data, second.status, own_headers(second.head)) == ("", b"", "", {})
    assert third.status == "503"
    # The client counts only what comes its own way, so this notices if the short one is lost.
    assert client.stats["in_msgs"] - counted == (0 if short_way else 3)
