"""Who sits where. Tokens are stored as hashes and apart from the log, so no export has them."""

import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec
import structlog
from cachetools import LRUCache

from littletown.events.canonical import UNREADABLE, digest, encode
from littletown.events.records import is_game_id
from littletown.services.referee.retries import check_repeats
from littletown.services.store.broker import Entry, Journal, Overtaken

GAMES_KEPT = 16_384
"""More than the default cache of games holds. The tokens of each take under 1 kB."""
TRUSTED_SECONDS = 5.0
"""How long a token is trusted from the cache, in case the notice of its replacement is missed."""
_ADDS = "Littletown-Adds"

_decode_names = msgspec.json.Decoder(dict[str, str]).decode

logger = structlog.get_logger()


class _Holders(msgspec.Struct):
    names: dict[str, str]
    """A seat's name by the hash of each token that works."""
    sequence: int = 0
    trusted_until: float = 0.0

    def take(self, entry: Entry) -> None:
        hashes = _names(entry)
        if hashes is None:
            # A damaged message may have replaced any token, so it ends them all.
            self.names = {}
        else:
            if _ADDS not in entry.headers:
                self.names = {hash: name for hash, name in self.names.items() if name not in hashes}
            self.names |= {hash: name for name, hash in hashes.items()}
        self.sequence = entry.sequence


class Seats:
    """Each message on `seats.GAME` maps some names to hashes.

    It ends those names' earlier tokens, unless it has the header `Littletown-Adds`.
    """

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._holders = LRUCache[str, _Holders](GAMES_KEPT)

    async def issue(self, game: str, names: Iterable[str]) -> dict[str, str]:
        """A new token for each name, which ends any that the seat had before."""
        return await self._store(game, names, adds=False)

    async def add(self, game: str, names: Iterable[str]) -> dict[str, str]:
        """A new token for each name, beside any that the seat has."""
        return await self._store(game, names, adds=True)

    async def add_unless_replaced(self, game: str, names: Iterable[str]) -> dict[str, str]:
        """As `add`, for a request that may be a repeat: it must not undo a token's replacement."""
        return await self._store(game, names, adds=True, skip_replaced=True)

    async def _store(
        self, game: str, names: Iterable[str], *, adds: bool, skip_replaced: bool = False
    ) -> dict[str, str]:
        tokens = {name: f"{game}-{secrets.token_hex(24)}" for name in names}
        subject, headers = f"seats.{game}", {_ADDS: "yes"} if adds else None
        while True:
            entries = await self.journal.read(subject)
            if skip_replaced and not (tokens := _never_replaced(tokens, entries)):
                return {}
            hashes = encode({name: token_hash(token) for name, token in tokens.items()})
            if adds:
                check_repeats(sum(_ADDS in entry.headers for entry in entries))
            with suppress(Overtaken):
                after = entries[-1].sequence if entries else 0
                await self.journal.append(subject, hashes, after=after, headers=headers)
                self.forget(game)
                return tokens

    async def holder(self, game: str, token: str) -> str | None:
        """The name of the seat that this token is for."""
        holders = self._holders.pop(game, None) or _Holders({})
        # Kept while it is read, so that `forget` can tell us of a change that the reading missed.
        self._holders[game] = reading = _Holders(dict(holders.names), holders.sequence)
        try:
            for entry in await self.journal.read(f"seats.{game}", after=reading.sequence):
                reading.take(entry)
        finally:
            if not reading.names:
                self.forget(game)
        reading.trusted_until = time.monotonic() + TRUSTED_SECONDS
        return reading.names.get(token_hash(token))

    def recent_holder(self, game: str, token: str) -> str | None:
        """The cached answer of `holder`. Its user must call `forget` whenever tokens change."""
        holders = self._holders.get(game)
        if holders is None or holders.trusted_until < time.monotonic():
            return None
        return holders.names.get(token_hash(token))

    def forget(self, game: str) -> None:
        self._holders.pop(game, None)

    async def seat_bots(self, game: str, bots: Mapping[str, str]) -> None:
        """Hands these seats of a new game to the built-in bots that are named."""
        with suppress(Overtaken):
            await self.journal.append(f"bots.{game}", encode(dict(bots)), after=0)

    async def bots(self, game: str) -> dict[str, str]:
        """The built-in bot of each seat that has one, by the seat's name."""
        entry = await self.journal.first(f"bots.{game}")
        return (_names(entry) if entry else None) or {}


def _never_replaced(tokens: dict[str, str], entries: Iterable[Entry]) -> dict[str, str]:
    for entry in entries:
        if (names := _names(entry)) is None:
            return {}  # A damaged message may have replaced any token.
        if _ADDS not in entry.headers:
            tokens = {name: token for name, token in tokens.items() if name not in names}
    return tokens


def _names(entry: Entry) -> dict[str, str] | None:
    try:
        return _decode_names(entry.data)
    except UNREADABLE:
        logger.error("damaged message skipped", subject=entry.subject, sequence=entry.sequence)
        return None


def game_of(token: str) -> str | None:
    """The game's id at the start of a seat's token. It doesn't check the token."""
    return token[:12] if token[12:13] == "-" and is_game_id(token[:12]) else None


def token_hash(token: str) -> str:
    return digest(token.encode(errors="surrogatepass"))
