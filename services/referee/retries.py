"""Idempotency keys of requests that create something."""

from typing import NamedTuple

from littletown.events.canonical import digest, encode
from littletown.events.errors import Conflict
from littletown.services.store.broker import Journal
from littletown.services.store.claims import Claims

VISITOR_KEY_MS = 15 * 60 * 1000
MOST_REPEATS = 32
"""Each repeat adds a token, so there is a limit to them."""


class RetryKey(NamedTuple):
    """A caller's idempotency key. `account` says whose it is: for a visitor, their address.

    An `anonymous` caller's key expires, because a repeat gets tokens and a key can be guessed.
    """

    key: str
    account: str = "operator"
    anonymous: bool = False

    def name(self, kind: str) -> str:
        return f"{kind}\n{self.account}\n{self.key}"

    @property
    def lasts_ms(self) -> int | None:
        return VISITOR_KEY_MS if self.anonymous else None


async def is_repeat(journal: Journal, key: RetryKey, kind: str, now: int) -> bool:
    """Whether `reserve_id` would find an id that is reserved already. It writes nothing."""
    claim = await Claims(journal, key.name(kind)).current()
    return claim is not None and claim.holds(now, key.lasts_ms)


async def reserve_id(journal: Journal, key: RetryKey, kind: str, request: object, now: int) -> str:
    """The id for the `kind` of thing that `request` makes. A repeat gets the same one."""
    asked = digest(encode(request))
    claim = await Claims(journal, key.name(kind)).reserve(asked, now, lasts_ms=key.lasts_ms)
    if claim.request != asked:
        raise key_reused()
    return claim.id


def key_reused() -> Conflict:
    return Conflict("key-reused", "this key was already used for another request")


def check_repeats(tokens: int) -> None:
    if tokens > MOST_REPEATS:
        raise Conflict(
            "too-many-repeats",
            f"this request was already repeated {MOST_REPEATS} times; use a token that it gave",
        )
