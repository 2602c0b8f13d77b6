import asyncio

import pytest
from nats.aio.client import Client

from littletown.services.store.broker import connection
from littletown.services.store.broker.connection import Connection
from littletown.services.store.broker.entry import own_headers


@pytest.mark.parametrize("lacking", [None, "_process_msg", "_id"])
async def test_the_fast_path_and_its_fallback_deliver_the_same(journal, monkeypatch, lacking):
    client, heard = journal.connection, asyncio.Queue()
    if lacking == "_id":
        monkeypatch.setattr(connection, "_sid", lambda subscription: None)
    elif lacking:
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
    # The client counts only what comes its own way, so this notices if the fast path is lost.
    assert client.stats["in_msgs"] - counted == (3 if lacking else 0)


async def test_subjects_that_are_not_text_do_not_stop_the_reading():
    client, heard = Connection(), []
    client._receivers[1] = heard.append
    await client._ps.parse(b"MSG \xff 1 \xfe 0\r\n\r\n")
    assert [(each.subject, each.reply) for each in heard] == [("\ufffd", "\ufffd")]
