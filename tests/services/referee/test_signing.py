import pytest
from msgspec.structs import replace

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events.errors import Conflict, Forbidden, InvalidInput, LittleTownError
from littletown.events.signatures import signed, vouched
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.referee.operator import make_moves
from littletown.services.referee.players import MOST_VOUCHERS
from tests.services.tables import kinds

OLD, MIDDLE, NEW = Key(), Key(), Key()


@pytest.fixture
async def ada(referee):
    return (await referee.players.create("Ada")).player.id


@pytest.fixture
async def game(referee, ada):
    """Red, who is Ada, has signed the first move."""
    game = await seated(referee, ada)
    await move(referee, game, OLD, "gather B2")
    return game


async def seated(referee, ada, **options):
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue"], fixed_order=True)
    return (await referee.create(setup, pack, players={"Red": ada}, **options)).id


async def signature(referee, game, key, act, text=""):
    table = (await referee.load(game)).table
    return signed(key, act, game, "Red", table.moves, table.head, text)


async def move(referee, game, by, text, **options):
    signs = await signature(referee, game, by, "move", text)
    return await referee.move(game, text, by="Red", signature=signs, **options)


async def test_a_join_a_move_and_a_resignation_are_stored_with_their_signatures(referee, ada):
    game = await seated(referee, ada, waits=True)
    signs = await signature(referee, game, OLD, "join", "n")
    await referee.join(game, "Blue")
    await referee.join(game, "red", "n", signature=signs)
    await move(referee, game, OLD, "gather B2")
    signs = await signature(referee, game, OLD, "resign")
    with pytest.raises(Conflict, match="at move 1, not 0"):
        await referee.resign(game, "Red", at=0, signature=signs)
    await referee.resign(game, "Red", at=1, signature=signs)
    log = await referee.load(game)
    kept = [kind for kind, record in zip(kinds(log), log.records, strict=True) if record.signature]
    assert kept == ["joined", "moved", "resigned"]
    assert audit(log).ok


async def test_a_refused_signature_writes_nothing(referee, another, game, journal):
    good = await signature(referee, game, OLD, "move", "end")
    end = await journal.end()
    for code, bad in [
        ("signature-required", None),
        ("stale", (await referee.load(game)).records[-1].signature),
        ("bad-signature", await signature(referee, game, OLD, "resign")),
        ("bad-signature", replace(good, value=good.value.upper())),
        ("bad-signature", replace(good, value=good.value + " ")),
        ("bad-key", replace(good, key=good.key.upper())),
        ("bad-key", replace(good, key="00" * 32)),
        ("unknown-key", await signature(referee, game, NEW, "move", "end")),
    ]:
        with pytest.raises(LittleTownError) as refusal:
            await another().move(game, "end", by="Red", at=1, signature=bad)
        assert refusal.value.code == code
    with pytest.raises(Forbidden, match="needs a signature"):
        await referee.resign(game, "Red")
    assert await journal.end() == end


async def test_a_retry_of_a_signed_move_gets_the_first_answer(referee, another, game):
    signs = await signature(referee, game, OLD, "move", "end")
    first = await referee.move(game, "end", by="Red", at=1, key="k", signature=signs)
    await referee.move(game, "gather C2", by="Blue", at=2)
    assert await another().move(game, "end", by="Red", at=1, key="k", signature=signs) == first


async def test_a_keys_first_act_carries_the_vouchers_that_lead_to_it(referee, another, game, ada):
    chain = (vouched(OLD, MIDDLE.public), vouched(MIDDLE, NEW.public))
    strangers = [Key() for _ in range(3)]
    longer = map(vouched, strangers, [NEW.public, *(key.public for key in strangers)])
    for voucher in (*longer, *chain, vouched(NEW, OLD.public)):
        await another().players.vouch(ada, voucher)
    assert (await move(referee, game, NEW, "end")).record.signature.vouchers == chain
    await referee.resign(game, "Red", signature=await signature(referee, game, NEW, "resign"))
    log = await referee.load(game)
    assert not log.table.added_keys
    assert audit(log).ok


async def test_a_key_can_be_added_on_the_token_alone(referee, game):
    await move(referee, game, NEW, "end", new_key=True)
    assert [added.key for added in (await referee.load(game)).table.added_keys] == [NEW.public]


async def test_a_voucher_is_checked_stored_once_and_limited(referee, ada, journal):
    players, good = referee.players, vouched(OLD, NEW.public)
    await players.vouch(ada, good)
    end = await journal.end()
    await players.vouch(ada, good)
    other = vouched(OLD, MIDDLE.public)
    for refusal, bad in [
        (Forbidden, replace(good, key=MIDDLE.public)),
        (Forbidden, replace(other, signature=other.signature.upper())),
        (InvalidInput, replace(other, by=other.by.upper())),
        (InvalidInput, vouched(OLD, "00" * 32)),
    ]:
        with pytest.raises(refusal):
            await players.vouch(ada, bad)
    assert await journal.end() == end
    for _ in range(MOST_VOUCHERS - 1):
        await players.vouch(ada, vouched(OLD, Key().public))
    with pytest.raises(Conflict, match="at most"):
        await players.vouch(ada, other)


async def test_the_operator_cannot_move_for_a_seat_that_signs(referee, game, journal):
    await move(referee, game, OLD, "end")
    end = await journal.end()
    with pytest.raises(Forbidden, match=r"none was made.*can't sign for a player"):
        await make_moves(referee, game, ["gather C2", "end", "gather D2"], by=None, at=None)
    assert await journal.end() == end
    (accepted,) = await make_moves(referee, game, ["gather C2"], by=None, at=None)
    assert accepted.record.signature is None
