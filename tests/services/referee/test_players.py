import asyncio

import pytest

from littletown.events.errors import Conflict, DamagedLog, Forbidden, InvalidInput, NotFound
from littletown.services.referee import RetryKey
from littletown.services.referee.retries import MOST_REPEATS, VISITOR_KEY_MS
from tests.services.referee.crashes import Crash, crash_after

KEY = RetryKey("k1")


@pytest.fixture
def players(referee):
    return referee.players


async def test_a_token_is_stored_as_a_hash_and_works_until_it_is_replaced(
    players, another, journal
):
    ada, first = await players.create("  Ada ", ref="u17")
    assert (ada.name, ada.ref) == ("Ada", "u17")
    assert await another().players.holder(first) == await players.holder(first) == ada
    assert players.recent_holder(first) == ada
    _, second = await players.replace_token(ada.id)
    assert players.recent_holder(first) is await players.holder(first) is None
    assert (await another().players.holder(second)).id == ada.id
    stored = b"".join([entry.data async for entry in journal.scan(">")])
    assert first[-48:].encode() not in stored
    assert second[-48:].encode() not in stored


async def test_a_wrong_token_or_id_is_nobody(players):
    ada, token = await players.create("Ada")
    for wrong in ("", token[:-1], f"player-{'0' * 12}-{token[-48:]}", "player-*-x", "\ud800"):
        assert await players.holder(wrong) is None
    for wrong in ("", "*", "0" * 12, ada.id[:4]):
        with pytest.raises(NotFound, match="no player"):
            await players.get(wrong)


async def test_a_refused_player_writes_nothing(players, journal):
    await players.create("Ada", ref="u17")
    end = await journal.end()
    for refusal, name, options in [
        (Conflict, "Bo", {"ref": "u17"}),
        (Conflict, "Ada", {"ref": " u17", "key": KEY}),
        (Forbidden, "Bo", {"ref": "u18", "visitor": True}),
        (InvalidInput, "", {"key": KEY}),
        (InvalidInput, "Bo", {"ref": "x" * 201}),
        (InvalidInput, "Bo", {"ref": "a\nb"}),
    ]:
        with pytest.raises(refusal):
            await players.create(name, **options)
    assert await journal.end() == end


async def test_of_those_who_race_for_a_ref_one_gets_it(another):
    tries = (another().players.create(f"P{n}", ref="a.b *>") for n in range(4))
    answers = await asyncio.gather(*tries, return_exceptions=True)
    assert sorted(getattr(a, "code", "made") for a in answers) == ["made"] + ["ref-taken"] * 3


async def test_racing_repeats_give_one_player_and_every_token_works(players, another, journal):
    tries = (another().players.create("Ada", ref="u17", key=KEY) for _ in range(4))
    for player, token in await asyncio.gather(*tries):
        assert (await players.holder(token)).id == player.id
    assert len(await journal.subjects("player.*")) == 1
    with pytest.raises(Conflict, match="another request"):
        await players.create("Bo", key=KEY)


@pytest.mark.parametrize("writes", [1, 2, 3])
async def test_a_repeat_finishes_what_a_crash_cut_off(players, another, journal, writes):
    with crash_after(journal, writes), pytest.raises(Crash):
        await another().players.create("Ada", ref="u17", key=KEY)
    ada, token = await players.create("Ada", ref="u17", key=KEY)
    assert await players.holder(token) == await players.with_ref("u17") == ada
    assert len(await journal.subjects("player.*")) == 1


async def test_a_crash_does_not_use_up_a_ref(players, journal):
    with crash_after(journal, 1), pytest.raises(Crash):
        await players.create("Ada", ref="u17")
    assert (await players.create("Bo", ref="u17")).player.name == "Bo"


async def test_a_visitors_key_counts_from_one_address_and_for_a_while(players, time):
    async def made(address):
        key = RetryKey("k1", address, anonymous=True)
        return (await players.create("Ada", visitor=True, key=key)).player.id

    first = await made("here")
    assert await made("here") == first != await made("there")
    time.now += VISITOR_KEY_MS + 1
    assert first != await made("here") == await made("here")


async def test_repeats_have_a_limit(players):
    for _ in range(MOST_REPEATS + 1):
        await players.create("Ada", key=KEY)
    with pytest.raises(Conflict, match="already repeated"):
        await players.create("Ada", key=KEY)


async def test_an_entrant_matches_by_ref_or_by_a_name_that_the_operator_gave(players):
    ada, _ = await players.create("Ada", ref="u17")
    bo, _ = await players.create("Bo")
    await players.create("Cy", visitor=True)
    bo = await players.rename(bo.id, "Di")
    entrants = [("X", "u17"), ("ADA", None), ("Ada", "u18"), ("Bo", "u19"), ("Cy", None)]
    assert await players.match([*entrants, ("Di", None)]) == [ada, ada, None, bo, None, None]
    bo = await players.rename(bo.id, "Di", by_operator=True)
    assert await players.match([("Di", None), ("Bo", None)]) == [bo, None]
    await players.create("di")
    with pytest.raises(InvalidInput, match="2 players are called 'Di'"):
        await players.match([("Di", None)])


async def test_a_damaged_player_is_named_and_spoils_no_other(players, journal):
    (ada, token), (bo, _) = await players.create("Ada"), await players.create("Bo")
    await journal.append(f"player.{ada.id}", b"{", after=1)
    with pytest.raises(DamagedLog, match=f"player {ada.id}"):
        await players.holder(token)
    assert await players.match([("Ada", None), ("Bo", None)]) == [None, bo]
