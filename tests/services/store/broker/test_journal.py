import asyncio
from contextlib import aclosing

import pytest

from littletown.events import limits
from littletown.services.store.broker import Entry, Overtaken, cursor, open_journal
from tests.services.store.broker.steps import refusal, until, write


@pytest.fixture
async def each(program, settings):
    """The journal, on each version of the server."""
    async with open_journal(settings) as journal:
        yield journal


async def consumers(journal):
    return (await journal.connection.jetstream().stream_info("LITTLETOWN")).state.consumer_count


async def test_entries_come_back_as_they_were_written(each):
    assert (await each.end(), await each.read("game.a"), await each.subjects(">")) == (0, [], {})
    assert [entry async for entry in each.scan(">")] == []
    written = []
    for number in range(12):
        subject, data = ["game.a", "game.b", "pack.c"][number % 3], bytes(range(number))
        headers = {"Note": f"é: {number}"} if number % 2 else {}
        after = max(number - 2, 0)
        sequence = await each.append(subject, data, after=after, headers=headers)
        written.append(Entry(subject, sequence, data, headers))

    for after in range(14):
        later = written[after:]
        assert await each.read("game.b", after=after) == [e for e in later if e.subject == "game.b"]
        games = [entry async for entry in each.scan("game.*", after=after)]
        assert games == [entry for entry in later if entry.subject != "pack.c"]
    assert [entry async for entry in each.scan(">")] == written
    assert (await each.first("game.b"), await each.last("game.b")) == (written[1], written[10])
    assert (await each.first("game.z"), await each.last("game.z")) == (None, None)
    assert [await each.at(n) for n in (-1, 0, 4, 13, 2**70)] == [None, None, written[3], None, None]
    assert await each.subjects("game.*") == {"game.a": 4, "game.b": 4}
    assert await each.end() == 12
    assert await each.healthy()
    assert await consumers(each) == 0


async def test_of_writers_that_race_one_wins(each):
    for after in (0, 1):
        tries = [each.append("game.a", b"same", after=after) for _ in range(20)]
        results = await asyncio.gather(*tries, return_exceptions=True)
        assert [r for r in results if not isinstance(r, Overtaken)] == [after + 1]
    assert (await refusal(each.append("game.new", b"", after=1))).code == "overtaken"
    assert await each.end() == 2


async def test_reads_span_batches_and_a_scan_stops_where_it_began(each):
    count = 2 * cursor.BATCH_MESSAGES + 50
    await asyncio.gather(*(each.append(f"game.g{n}", b"", after=0) for n in range(count)))
    sequences, requests = [], each.connection.stats["out_msgs"]
    async for entry in each.scan("game.*"):
        if not sequences:
            await write(each, "game.late", 3)
        sequences.append(entry.sequence)
    assert sequences == list(range(1, count + 1))
    assert each.connection.stats["out_msgs"] - requests < 20
    assert await consumers(each) == 0


async def test_the_largest_packs_fit_and_more_is_refused_without_harm(each):
    pack = b"p" * limits.PACK_BYTES
    for number in range(11):
        await each.append(f"pack.p{number}", pack, after=0)
    assert [entry.data == pack async for entry in each.scan("pack.*")] == [True] * 11
    error = await refusal(each.append("pack.x", b"x" * each.connection.max_payload, after=0))
    assert error.code == "too-large"
    assert await each.append("pack.x", b"", after=0) == 12


async def test_a_follower_gets_the_old_and_then_the_new(each):
    old = await write(each, "game.a", 3)
    async with aclosing(each.follow("game.*", after=old[0])) as feed:
        assert [(await anext(feed)).sequence for _ in range(2)] == old[1:]
        waiting = asyncio.ensure_future(anext(feed))
        await write(each, "pack.other", 1)
        new = await each.append("game.b", b"new", after=0)
        assert await waiting == Entry("game.b", new, b"new", {})
    assert await consumers(each) == 0


async def test_a_follower_that_stands_still_is_sent_one_batch_and_misses_nothing(
    journal, monkeypatch
):
    monkeypatch.setattr(cursor, "TIMEOUT", 0)
    count = 3 * cursor.BATCH_MESSAGES
    await asyncio.gather(*(journal.append(f"game.g{n}", b"", after=0) for n in range(count)))
    stream = journal.connection.jetstream()
    async with aclosing(journal.follow(">")) as feed:
        sequences = [(await anext(feed)).sequence]

        async def sent_one_batch():
            (consumer,) = await stream.consumers_info("LITTLETOWN")
            return (
                consumer.delivered.stream_seq == cursor.BATCH_MESSAGES and not consumer.num_waiting
            )

        await until(sent_one_batch)
        (consumer,) = await stream.consumers_info("LITTLETOWN")
        await stream.delete_consumer("LITTLETOWN", consumer.name)
        sequences += [(await anext(feed)).sequence for _ in range(count - 1)]
    assert sequences == list(range(1, count + 1))


async def test_names_and_headers_cannot_reach_into_the_protocol(journal):
    for name in ["", "a b", "a\r\nPUB x 0", "a\n", ".a", "a..b", "a.>.b", "a*", "é", "a" * 201]:
        assert (await refusal(journal.append(name, b"", after=0))).code == "bad-subject"
        assert (await refusal(journal.subjects(name))).code == "bad-subject"
    for name in ["game.*", ">"]:
        assert (await refusal(journal.read(name))).code == "bad-subject"
    for headers in [{"Nats-Rollup": "all"}, {"A": "b\r\nC: d"}, {"A b": "c"}, {"Status": "503"}]:
        error = await refusal(journal.append("game.a", b"", after=0, headers=headers))
        assert error.code == "bad-header"
    assert await journal.end() == 0
