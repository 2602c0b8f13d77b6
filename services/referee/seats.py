"""Seat tokens. Only their hashes are stored, apart from the log, so no export holds them."""

import secrets
from collections.abc import Iterable

import msgspec

from littletown.events.canonical import digest, encode
from littletown.services.broker import Journal, Overtaken


class Seats:
    """Each message on `seats.GAME` is the whole map from names to hashes, and the last counts."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal

    async def issue(self, game: str, names: Iterable[str]) -> dict[str, str]:
        """A new token for each name, which ends any that the seat had before."""
        tokens = {name: secrets.token_hex(24) for name in names}
        while True:
            position, hashes = await self._read(game)
            hashes |= {name: _hash(token) for name, token in tokens.items()}
            try:
                await self.journal.append(f"seats.{game}", encode(hashes), after=position)
            except Overtaken:
                continue
            return tokens

    async def holder(self, game: str, token: str) -> str | None:
        """The name of the seat that this token is for."""
        _, hashes = await self._read(game)
        given = _hash(token)
        return next((name for name, hash in hashes.items() if hash == given), None)

    async def _read(self, game: str) -> tuple[int, dict[str, str]]:
        last = await self.journal.last(f"seats.{game}")
        if last is None:
            return 0, {}
        return last.position, msgspec.json.decode(last.data, type=dict[str, str])


def _hash(token: str) -> str:
    return digest(token.encode(errors="replace"))
