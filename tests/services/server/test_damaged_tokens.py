"""A damaged message may have ended a token, so that token stops, and a new one works."""

from littletown.services.referee import Seats
from littletown.services.referee.seats import token_hash
from littletown.services.server.access import OperatorToken

GAME = "0" * 12


async def test_the_operator_gets_a_new_token(journal):
    tokens = OperatorToken(journal)
    await tokens.make()
    await journal.append("operator", b"\xff junk", after=1)
    assert await tokens.hash() == ""
    new = await tokens.replace()
    assert await tokens.hash() == token_hash(new)


async def test_a_seat_gets_a_new_token(journal):
    seats = Seats(journal)
    old = await seats.issue(GAME, ["Red", "Blue"])
    await journal.append(f"seats.{GAME}", b"[]", after=1)
    await journal.append(f"bots.{GAME}", b"{", after=0)
    new = await seats.issue(GAME, ["Red"])
    holders = [await seats.holder(GAME, token) for token in (*old.values(), new["Red"])]
    assert holders == [None, None, "Red"]
    assert await seats.bots(GAME) == {}
