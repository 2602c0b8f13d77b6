"""Whose token a request has."""

import secrets
import time
from contextlib import suppress

import msgspec
import structlog

from littletown.events.canonical import UNREADABLE
from littletown.events.errors import InvalidInput, Unreachable
from littletown.services.client.wire import Unauthorized
from littletown.services.referee.players import Players, player_of
from littletown.services.referee.seats import TRUSTED_SECONDS, Seats, game_of, token_hash
from littletown.services.server.caller import OPERATOR as OPERATOR
from littletown.services.server.caller import Caller as Caller
from littletown.services.server.limits import SHORTEST_SAFE_TOKEN
from littletown.services.server.quotas import Quotas
from littletown.services.store.broker import Entry, Journal, Overtaken
from littletown.services.store.broker.losses import LostRecords

_SUBJECT = "operator"

logger = structlog.get_logger()


class _Issued(msgspec.Struct):
    """`replaces` is the hash of the one before it, which tells a winner from a stray."""

    hash: str
    replaces: str


class OperatorToken:
    """The token that every referee on one NATS accepts, unless it was given one of its own."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    async def make(self) -> str | None:
        """The first token, or None if there has been one."""
        # A token that the disk lost was one too, and must not keep the server from starting.
        with suppress(Overtaken, LostRecords):
            if await self._journal.first(_SUBJECT) is None:
                return await self._issue("", 0)
        return None

    async def replace(self) -> str:
        while True:
            entries = await self._journal.read(_SUBJECT)
            with suppress(Overtaken):
                return await self._issue(_current(entries), entries[-1].sequence if entries else 0)

    async def hash(self) -> str:
        return _current(await self._journal.read(_SUBJECT))

    async def _issue(self, replaces: str, last: int) -> str:
        token = f"operator-{secrets.token_hex(24)}"
        issued = msgspec.json.encode(_Issued(token_hash(token), replaces))
        await self._journal.append(_SUBJECT, issued, after=last)
        return token


def _current(entries: list[Entry]) -> str:
    """A damaged message may have replaced the token, so there is none until the next."""
    hash = ""
    for entry in entries:
        try:
            issued = msgspec.json.decode(entry.data, type=_Issued)
        except UNREADABLE:
            logger.error("damaged message skipped", subject=entry.subject, sequence=entry.sequence)
            hash = ""
        else:
            if not hash or issued.replaces == hash:
                hash = issued.hash
    return hash


class Access:
    def __init__(
        self, seats: Seats, players: Players, quotas: Quotas, operator_token: str | None
    ) -> None:
        if operator_token and not all("!" <= char <= "~" for char in operator_token):
            raise InvalidInput(
                "bad-setting", "the operator's token must be ASCII letters, digits and signs"
            )
        self._seats = seats
        self._players = players
        self._quotas = quotas
        self._given = token_hash(operator_token) if operator_token else None
        self._guessable = 0 < len(operator_token or "") < SHORTEST_SAFE_TOKEN
        self._stored = ("", 0.0)
        self._changes = 0

    async def admit(self, token: str | None, address: str) -> Caller:
        """The caller, who is charged for one request. A wrong token is never a spectator's."""
        # Only for a short token, since whoever guesses can lock out an operator at their address.
        if self._guessable and token is not None and not (game_of(token) or player_of(token)):
            self._quotas.charge_guess(address, right=token_hash(token) == self._given)
        caller = Caller(address) if token is None else self._recall(token, address)
        caller = caller or await self._look_up(token or "", address)
        # Wrong tokens have an allowance apart, so that they can't use up that of a right one.
        self._quotas.charge(caller.account if caller else f"wrong tokens from {address}")
        if caller is None:
            raise bad_token()
        return caller

    async def still_holds(self, caller: Caller) -> bool:
        """False once the caller's token is known to be replaced. A feed asks before each send."""
        if caller.token is None or self._recall(caller.token, caller.address):
            return True
        try:
            return await self._look_up(caller.token, caller.address) is not None
        except Unreachable:
            return True

    def notice(self, entry: Entry) -> None:
        """Hears of each new entry, so that a replaced token ends at once on every referee."""
        if entry.subject.startswith("seats."):
            self._seats.forget(entry.subject.removeprefix("seats."))
        elif entry.subject.startswith("player."):
            self._players.forget(entry.subject.removeprefix("player."))
        elif entry.subject == _SUBJECT:
            self._stored = ("", 0.0)
            self._changes += 1

    def _recall(self, token: str, address: str) -> Caller | None:
        if (game := game_of(token)) and (name := self._seats.recent_holder(game, token)):
            return Caller(address, game=game, name=name, token=token)
        if player := self._players.recent_holder(token):
            return Caller(address, player=player.id, token=token)
        stored, until = self._stored
        known = self._given or (stored if time.monotonic() < until else None)
        return Caller(address, operator=True, token=token) if token_hash(token) == known else None

    async def _look_up(self, token: str, address: str) -> Caller | None:
        if game := game_of(token):
            if name := await self._seats.holder(game, token):
                return Caller(address, game=game, name=name, token=token)
        elif player_of(token):
            if player := await self._players.holder(token):
                return Caller(address, player=player.id, token=token)
        elif self._given is None:
            changes = self._changes
            stored = await OperatorToken(self._seats.journal).hash()
            if changes == self._changes:
                self._stored = (stored, time.monotonic() + TRUSTED_SECONDS)
            if token_hash(token) == stored:
                return Caller(address, operator=True, token=token)
        return None


def bad_token() -> Unauthorized:
    return Unauthorized("bad-token", "this token is not known here; it may have been replaced")
