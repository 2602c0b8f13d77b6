"""Who is calling: the operator, a player, the holder of a seat, or a spectator."""

from msgspec import Struct

from littletown.events.errors import Forbidden
from littletown.services.client.wire import KEY_LENGTH, Malformed, Unauthorized
from littletown.services.referee import RetryKey
from littletown.services.store.directory import Reader

NATS_ADDRESS = "nats"
"""NATS doesn't say where a request came from, so all of its callers share this address."""
_SHORTEST_SHARED_KEY = 16


class Caller(Struct, frozen=True):
    """`address` is where the call came from. A seat's holder has a `game` and a `name`.

    `token` is kept so that a feed can ask whether it still holds.
    """

    address: str = ""
    operator: bool = False
    game: str | None = None
    name: str | None = None
    player: str | None = None
    token: str | None = None

    def __repr__(self) -> str:
        return f"Caller({self.account})"

    @property
    def account(self) -> str:
        """Whose allowance the call counts against."""
        if self.game:
            return f"{self.game} {self.name}"
        if self.player:
            return f"player {self.player}"
        return "operator" if self.operator else f"from {self.address}"

    @property
    def is_spectator(self) -> bool:
        return not (self.operator or self.game or self.player)

    @property
    def reader(self) -> Reader:
        return Reader(self.operator, self.player, self.game)

    def refusal(self, code: str, needed: str) -> Forbidden:
        """401 for a caller with no token, and 403 for one with the wrong kind."""
        return (Unauthorized if self.is_spectator else Forbidden)(code, f"this needs {needed}")

    def check_operator(self) -> None:
        if not self.operator:
            raise self.refusal("operator-only", "the operator's token")

    def own_player(self) -> str:
        if self.player is None:
            raise self.refusal("player-only", "a player's token")
        return self.player

    def retry_key(self, key: str | None) -> RetryKey | None:
        """The idempotency key of a request that creates something, and so hands out tokens."""
        if checked_key(key) is None or key is None:
            return None
        if self.is_spectator and self.address == NATS_ADDRESS and len(key) < _SHORTEST_SHARED_KEY:
            raise Malformed(
                "bad-key",
                f"over NATS, a caller with no token needs a random key of {_SHORTEST_SHARED_KEY} "
                "characters or more, since whoever guessed it would get the same tokens",
            )
        return RetryKey(key, self.account, anonymous=self.is_spectator)


OPERATOR = Caller(operator=True)


def checked_key(key: str | None) -> str | None:
    if key is not None and not 0 < len(key) <= KEY_LENGTH:
        raise Malformed("bad-key", f"a key has from 1 to {KEY_LENGTH} characters")
    return key
