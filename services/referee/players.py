"""Players, and their tokens. A token is stored only as a hash."""

import secrets
import time
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from cachetools import LRUCache
from msgspec import Struct

from littletown.aggregate.player import Player
from littletown.events import limits
from littletown.events.errors import Conflict, Forbidden, InvalidInput, NotFound, quoted
from littletown.events.player import (
    PLAYER_FORMAT,
    KeyVouched,
    Made,
    Renamed,
    TokenAdded,
    TokenReplaced,
)
from littletown.events.records import Voucher, is_game_id
from littletown.events.text import check_name, check_text, name_key
from littletown.services.audit.keys import check_voucher
from littletown.services.client.wire import PlayerToken
from littletown.services.referee.retries import RetryKey, check_repeats, reserve_id
from littletown.services.referee.seats import TRUSTED_SECONDS, token_hash
from littletown.services.referee.spelling import check_spelling
from littletown.services.store.broker import Journal
from littletown.services.store.chain import wall_clock
from littletown.services.store.claims import Claims
from littletown.services.store.players import PLAYERS_KEPT, PlayerLogs

MOST_VOUCHERS = 64


class Issued(NamedTuple):
    """A player with a new token, which can't be shown again."""

    player: Player
    token: str

    def with_link(self, base_url: str) -> PlayerToken:
        """The token is in the link's fragment, which a browser sends to no server."""
        link = f"{base_url.rstrip('/')}/me#token={self.token}"
        return PlayerToken(self.player.id, self.player.name, self.token, link)


class _Trusted(Struct):
    player: Player | None = None
    until: float = 0.0


class Players:
    def __init__(self, journal: Journal, now: Callable[[], int] = wall_clock) -> None:
        self.journal = journal
        self._now = now
        self._logs = PlayerLogs(journal, now)
        self._trusted = LRUCache[str, _Trusted](PLAYERS_KEPT)

    async def create(
        self,
        name: str,
        *,
        ref: str | None = None,
        visitor: bool = False,
        key: RetryKey | None = None,
    ) -> Issued:
        """A repeat with the same `key` gives the same player, with one more token that works.

        Once the token has been replaced a repeat is refused, or it would undo the replacement.
        """
        name, ref = check_name(name), None if ref is None else _check_ref(ref)
        if visitor and ref is not None:
            raise Forbidden("operator-only", "only the operator may give a player a ref")
        command = token_hash(key.name("player"))[:32] if key else secrets.token_hex(16)
        if ref is not None and (holder := await self.with_ref(ref)):
            _check_made_by(holder, command)

        id, now = secrets.token_hex(6), self._now()
        if key:
            id = await reserve_id(self.journal, key, "player", (name, ref, visitor), now)
        if ref is not None:
            # If a crash left the ref with an id and no player, this player takes that id.
            id = (await self._ref_claims(ref).reserve("", now)).id
        token = _new_token(id)
        made = Made(PLAYER_FORMAT, name, token_hash(token), ref, visitor)
        player = await self._logs.create(id, made, command)
        _check_made_by(player, command)

        def add_token(player: Player) -> TokenAdded:
            if player.token_replaced:
                raise Conflict(
                    "token-replaced",
                    f"this request already made the player {id}, whose token has since been "
                    "replaced; use the new token",
                )
            check_repeats(len(player.token_hashes))
            return TokenAdded(made.token_hash)

        if made.token_hash not in player.token_hashes:
            player = await self._logs.append(id, add_token)
        return Issued(player, token)

    async def get(self, id: str) -> Player:
        return await self._logs.load(id)

    async def find(self, text: str) -> Player:
        """The player that the operator means: by id, or else by ref, or else by name."""
        found = await self._if_any(text.strip().lower()) or await self.with_ref(text)
        if found or (found := (await self.match([(text, None)]))[0]):
            return found
        raise NotFound(
            "no-such-player",
            f"no player has the id, ref or name {quoted(text)}; see `littletown player list`",
        )

    async def with_ref(self, ref: str) -> Player | None:
        claim = await self._ref_claims(_check_ref(ref)).current()
        return await self._if_any(claim.id) if claim else None

    async def rename(self, id: str, name: str, *, by_operator: bool = False) -> Player:
        renamed = Renamed(check_name(name), by_operator)

        def decide(player: Player) -> Renamed | None:
            unconfirmed = by_operator and player.operators_name not in (None, renamed.name)
            return renamed if player.name != renamed.name or unconfirmed else None

        player = await self._logs.append(id, decide)
        self.forget(id)
        return player

    async def replace_token(self, id: str) -> Issued:
        """A new token, which ends all that the player had before."""
        token = _new_token(id)
        player = await self._logs.append(id, lambda _: TokenReplaced(token_hash(token)))
        self.forget(id)
        return Issued(player, token)

    async def vouch(self, id: str, voucher: Voucher) -> Player:
        """Stores it for all of the player's games. Storing it again changes nothing."""
        check_spelling(voucher.by, voucher.signature)
        check_voucher(voucher)

        def decide(player: Player) -> KeyVouched | None:
            pairs = {(known.key, known.by) for known in player.vouchers}
            if voucher.key == voucher.by or (voucher.key, voucher.by) in pairs:
                return None
            if len(pairs) >= MOST_VOUCHERS:
                raise Conflict("too-many-keys", f"a player has at most {MOST_VOUCHERS} vouchers")
            return KeyVouched(voucher)

        return await self._logs.append(id, decide)

    async def vouchers_for(
        self, id: str, key: str, known: Collection[str] = ()
    ) -> tuple[Voucher, ...]:
        player = await self._if_any(id)
        return player.vouchers_for(key, known) if player else ()

    async def holder(self, token: str) -> Player | None:
        """The player that this token is for."""
        if (id := player_of(token)) is None:
            return None
        # Kept while it is read, so that `forget` can tell us of a change that the reading missed.
        self._trusted[id] = trusted = _Trusted()
        trusted.player = await self._if_any(id)
        trusted.until = time.monotonic() + TRUSTED_SECONDS
        if trusted.player is None:
            self.forget(id)
        return _if_holds(trusted.player, token)

    def recent_holder(self, token: str) -> Player | None:
        """The cached answer of `holder`. Its user must call `forget` whenever a player changes."""
        trusted = self._trusted.get(player_of(token) or "")
        if trusted is None or trusted.until < time.monotonic():
            return None
        return _if_holds(trusted.player, token)

    def forget(self, id: str) -> None:
        self._trusted.pop(id, None)

    async def match(self, entrants: Iterable[tuple[str, str | None]]) -> list[Player | None]:
        """For each name and ref, the player with that ref, or else the operator's of that name.

        A player who has another ref is someone else, whatever their name.
        """
        by_ref: dict[str, Player] = {}
        by_name: dict[str, list[Player]] = {}
        for player in await self._logs.everyone():
            if player.ref is not None:
                by_ref[player.ref] = player
            if player.operators_name is not None:
                by_name.setdefault(name_key(player.operators_name), []).append(player)

        def one(name: str, ref: str | None) -> Player | None:
            if ref is not None and (known := by_ref.get(_check_ref(ref))):
                return known
            named = [p for p in by_name.get(name_key(name), ()) if ref is None or p.ref is None]
            if len(named) > 1:
                some = ", ".join(player.id for player in named[:5])
                raise InvalidInput(
                    "ambiguous-player",
                    f"{len(named)} players are called {quoted(name)} ({some}); "
                    "give an id or a ref, or rename one with `littletown player rename`",
                )
            return named[0] if named else None

        return [one(name, ref) for name, ref in entrants]

    async def _if_any(self, id: str) -> Player | None:
        try:
            return await self._logs.load(id)
        except NotFound:
            return None

    def _ref_claims(self, ref: str) -> Claims:
        return Claims(self.journal, f"ref\n{ref}")


def player_of(token: str) -> str | None:
    """The player's id in a player's token. It doesn't check the token."""
    id = token[7:19]
    return id if token.startswith(f"player-{id}-") and is_game_id(id) else None


def _new_token(id: str) -> str:
    return f"player-{id}-{secrets.token_hex(24)}"


def _if_holds(player: Player | None, token: str) -> Player | None:
    return player if player and token_hash(token) in player.token_hashes else None


def _check_ref(ref: str) -> str:
    return check_text(ref, "the ref", limits.REF_LENGTH)


def _check_made_by(player: Player, command: str) -> None:
    if player.command != command:
        raise Conflict(
            "ref-taken", f"the player {player.id} already has the ref {quoted(player.ref or '')}"
        )
