import asyncio

import pytest
from nats import errors
from nats.protocol.parser import Parser

from littletown.services.store.broker import connection
from littletown.services.store.broker.connection import Connection, Delivery
from littletown.services.store.broker.entry import own_headers


@pytest.mark.parametrize("lacking", [None, "_ps", "_id"])
async def test_the_fast_path_and_its_fallback_deliver_the_same(journal, monkeypatch, lacking):
    client, heard = journal.connection, asyncio.Queue()
    if lacking == "_id":
        monkeypatch.setattr(connection, "_sid", lambda subscription: None)
    elif lacking:
        monkeypatch.setattr(client, "_ps", Parser(client))
    async with client.inbox(heard.put_nowait) as inbox:
        counted = client.stats["in_msgs"]
        await client.send(inbox, b"one", "back", {"Note": "é: 1", "Nats-Msg-Id": "x"})
        await client.send(inbox, b"")
        first, second = await heard.get(), await heard.get()
        await client.publish("nobody.listens", b"", inbox)
        third = await heard.get()

    assert (first.subject, first.reply, first.data, first.status) == (inbox, "back", b"one", "")
    assert own_headers(first.head) == {"Note": "é: 1"}
    assert (second.reply, second.data, second.status, own_headers(second.head)) == ("", b"", "", {})
    assert third.status == "503"
    # The client counts only what comes its own way, so this notices if the fast path is lost.
    assert client.stats["in_msgs"] - counted == (3 if lacking else 0)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 30, 1000])
async def test_messages_are_the_same_however_their_bytes_are_cut(size, monkeypatch):
    client, heard = Connection(), []
    client._receivers[1] = heard.append

    async def note(*arguments):
        heard.append(arguments)

    monkeypatch.setattr(client, "_process_ping", note)
    monkeypatch.setattr(client, "_process_msg", note)
    sent = (
        b"MSG a 1 6\r\nPING\r\n\r\nPING\r\nHMSG b 1 7 12 14\r\nNATS/1.0\r\n\r\n\r\n\r\n"
        b"MSG c 2 2\r\nhi\r\nHMSG d 1  12 12\r\nNATS/1.0\r\n\r\n\r\nMSG \xff 1 7 0\r\n\r\n"
    )
    for at in range(0, len(sent), size):
        await client._ps.parse(sent[at : at + size])

    assert heard == [
        Delivery("a", "", b"PING\r\n", b""),
        (),
        Delivery("b", "7", b"\r\n", b"NATS/1.0\r\n\r\n"),
        (2, b"c", b"", b"hi", None),
        Delivery("d", "", b"", b"NATS/1.0\r\n\r\n"),
        Delivery("\ufffd", "7", b"", b""),
    ]


async def test_what_is_sent_cannot_pass_for_protocol(journal):
    client, heard = journal.connection, asyncio.Queue()
    for subject in ("a b", "a\r\nPING"):
        with pytest.raises(errors.BadSubjectError):
            await client.send(subject, b"")
    async with client.inbox(heard.put_nowait) as inbox:
        await client.send(inbox, b"", headers={"Note": "one\r\nOther: two"})
        assert list(own_headers((await heard.get()).head)) == ["Note"]
