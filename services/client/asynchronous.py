"""The asyncio client for `littletown serve`. The blocking one runs this same code."""

import secrets
import threading
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import msgspec
from cachetools import LRUCache

from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.canonical import Signer
from littletown.events.errors import Conflict, DamagedLog, Forbidden, InvalidInput, NotFound, quoted
from littletown.events.records import Receipt, is_game_id
from littletown.events.signatures import voucher_message
from littletown.projections.feed import Event
from littletown.services.client import wire
from littletown.services.client.connection import ServerConnection
from littletown.services.client.signing import canonical_move, sign_act
from littletown.services.client.transport import AsyncTransport, Transport

R = TypeVar("R", wire.Played, wire.Recorded)

_REMEMBERED_VIEWS = 1024
_RESIGN_TRIES = 20


class AsyncClient:
    """Given several referees of one service, it moves on to the next when one fails.

    It raises the errors that the referee itself would. It tries again for `patience` seconds, only
    where that can't do anything twice, and tells `on_retry` each time. Every receipt is kept in
    `receipts`, and added to the file of that name as a line of JSON.

    With a player's token it signs, unless `sign` is false, with the key in `key_file`. `new_key`
    lets a key that nothing vouches for replace a lost one.
    """

    _transport: ClassVar[type[Transport]] = AsyncTransport

    def __init__(
        self,
        url: str | Sequence[str],
        token: str | None = None,
        *,
        receipts: Path | str | None = None,
        patience: float = 20.0,
        on_retry: Callable[[Exception], None] | None = None,
        sign: bool | None = None,
        key_file: Path | str | None = None,
        new_key: bool = False,
    ) -> None:
        self.receipts: list[Receipt] = []
        self._file = None if receipts is None else Path(receipts)
        self._keep(b"")
        self._server = ServerConnection(self._transport, url, token, patience, on_retry)
        self._signs = (self._server.token or "").startswith("player-") if sign is None else sign
        self._key_file, self._new_key = key_file, new_key
        self._views: LRUCache[str, View] = LRUCache(_REMEMBERED_VIEWS)
        # Threads may share a blocking client, and even reading an LRUCache changes it.
        self._views_lock = threading.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._server.close()

    # The server

    async def about(self) -> wire.About:
        return await self._server.get("/v1/about", wire.About)

    async def me(self) -> wire.Identity:
        """Whose token this is: a seat's game and name, or a player's id and name."""
        return await self._server.get("/v1/me", wire.Identity)

    async def key(self) -> str:
        """The referee's public key."""
        return (await self._server.get("/v1/key", wire.PublicKey)).key

    async def upload_pack(self, toml: str | bytes) -> str:
        """Stores the pack with this text, and gives the hash that `create` takes as `pack`."""
        body = toml.encode() if isinstance(toml, str) else toml
        return (await self._server.post("/v1/packs", body, wire.StoredPack)).pack

    async def follow_server(self, after: str | None = None) -> AsyncGenerator[wire.Announcement]:
        """Each start and end of a game or tournament past the event whose `id` is `after`."""

        def start_at(id: str) -> None:
            # The first id is where the feed starts. A later one counts once its event has come.
            nonlocal after
            after = after or id

        feed = self._server.feed(
            "/v1/events", wire.Announcement, lambda: {"after": after}, start_at
        )
        async with aclosing(feed):
            async for event in feed:
                if event:
                    after = event.id
                    yield event

    # Making and running games

    async def create(
        self,
        /,
        players: Sequence[str | Mapping[str, str]],
        *,
        key: str | None = None,
        **options: Any,
    ) -> wire.Seated:
        """Each of `players` is a name or `{"player": ID}`. The options are the route's fields."""
        seats = [each if isinstance(each, str) else wire.PlayerSeat(**each) for each in players]
        asked = wire.NewGame(seats, **options)
        return await self._server.post("/v1/games", asked, wire.Seated, key, "if-keyed")

    async def fork(
        self, /, game: str, at: int, *, key: str | None = None, **options: Any
    ) -> wire.Seated:
        asked = wire.NewFork(at, **options)
        return await self._server.post(_game(game, "/forks"), asked, wire.Seated, key, "if-keyed")

    async def abort(self, game: str, reason: str) -> wire.Recorded:
        return await self._write(_game(game, "/abort"), wire.Aborting(reason), wire.Recorded)

    async def replace_token(self, game: str, name: str) -> str:
        path, asked = _game(game, "/tokens"), wire.NewToken(name)
        return (await self._server.post(path, asked, wire.Seat, repeat="never")).token or ""

    async def pause(self, game: str) -> wire.Recorded:
        return await self._write(_game(game, "/clock"), wire.ClockChange("pause"), wire.Recorded)

    async def resume(self, game: str) -> wire.Recorded:
        return await self._write(_game(game, "/clock"), wire.ClockChange("resume"), wire.Recorded)

    async def add_time(self, game: str, name: str, milliseconds: int) -> wire.Recorded:
        asked = wire.ClockChange("add", name, milliseconds)
        return await self._write(_game(game, "/clock"), asked, wire.Recorded)

    # Reading games

    async def games(
        self,
        status: str | None = None,
        player: str | None = None,
        *,
        q: str | None = None,
        tournament: str | None = None,
        forks: bool | None = None,
        since: int | None = None,
    ) -> AsyncGenerator[wire.Summary]:
        """Newest first, fetched a page at a time."""
        filters = {"q": q, "tournament": tournament, "forks": forks, "since": since}
        async for summary in self._summaries("/v1/games", status=status, player=player, **filters):
            yield summary

    async def find(self, prefix: str) -> str:
        """The id of the one game that starts with `prefix`. The token's own games come first."""
        wanted = prefix.strip().lower()
        if is_game_id(wanted):
            return wanted
        if wanted:
            me = await self.me()
            if me.game and me.game.startswith(wanted):
                return me.game
            for path in ("/v1/me/games", "/v1/games") if me.player else ("/v1/games",):
                if found := await self._only_match(path, wanted):
                    return found
        raise NotFound("no-such-game", f"there is no game {quoted(prefix)} on this server")

    async def view(self, game: str, at: int | None = None) -> View:
        view = await self._server.get(_game(game), View, at=at)
        if at is None:
            self._remember(view)
        return view

    async def moves(self, game: str, at: int | None = None) -> list[str]:
        return await self._server.get(_game(game, "/moves"), list[str], at=at)

    async def preview(self, game: str, at: int, moves: list[str]) -> wire.Preview:
        """Where these moves would lead from position `at`. Nothing is stored."""
        asked = wire.NewPreview(at, moves)
        return await self._server.post(_game(game, "/previews"), asked, wire.Preview)

    async def history(self, game: str, after: int = -1) -> list[Event]:
        return await self._server.get(_game(game, "/history"), list[Event], after=after)

    async def log(self, game: str) -> bytes:
        """The export, as `verify` reads it."""
        return await self._server.send(_game(game, "/log"))

    async def pack(self, game: str) -> Pack:
        return stored_pack(await self._server.send(_game(game, "/pack")))

    async def follow(self, game: str, after: int = -1) -> AsyncGenerator[Event]:
        """Each event past record `after`, once and in order, up to and with the seal."""
        feed = self._server.feed(_game(game, "/events"), Event, lambda: {"after": after})
        async with aclosing(feed):
            async for event in feed:
                if event:
                    after = event.seq
                    yield event
                    if event.kind == "sealed":
                        return

    # Playing

    async def move(
        self, game: str, move: str, at: int | None = None, *, key: str | None = None
    ) -> wire.Played:
        """`at` is the `move` of the view that it was chosen in. Without it, that is the latest."""
        at = (await self.view(game)).move if at is None else at
        asked = wire.NewMove(move, at)
        if self._signs:
            view = await self._seen_at(game, at)
            text = canonical_move(move, view)
            signature = sign_act(self._key, "move", view, at, text)
            asked = wire.NewMove(text, at, signature, self._new_key)
        return await self._write(_game(game, "/moves"), asked, wire.Played, key)

    async def join(self, game: str, nonce: str | None = None) -> wire.Recorded:
        """With no nonce it adds a random one, which is enough to make the deal fair to you."""
        asked = wire.Joining(secrets.token_hex(16) if nonce is None else nonce)
        if self._signs:
            view = self._remembered(game) or await self.view(game)
            signature = sign_act(self._key, "join", view, 0, asked.nonce)
            asked = wire.Joining(asked.nonce, signature, self._new_key)
        return await self._write(_game(game, "/join"), asked, wire.Recorded)

    async def resign(self, game: str) -> wire.Recorded:
        path = _game(game, "/resign")
        if not self._signs:
            return await self._write(path, wire.Resigning(), wire.Recorded)
        # A signature holds for one position, and the other players may be moving on.
        tries = _RESIGN_TRIES
        while True:
            view, tries = await self.view(game), tries - 1
            signature = sign_act(self._key, "resign", view, view.move, "")
            try:
                asked = wire.Resigning(view.move, signature, self._new_key)
                return await self._write(path, asked, wire.Recorded)
            except Conflict as error:
                if error.code != "stale" or not tries:
                    raise

    # Players

    async def create_player(
        self, name: str, ref: str | None = None, *, key: str | None = None
    ) -> wire.PlayerToken:
        asked = wire.NewPlayer(name, ref)
        return await self._server.post("/v1/players", asked, wire.PlayerToken, key)

    async def players(self) -> AsyncGenerator[wire.Profile]:
        after = None
        while True:
            page = await self._server.get("/v1/players", wire.PlayerPage, after=after)
            for profile in page.players:
                yield profile
            if (after := page.next) is None:
                return

    async def player(self, player: str) -> wire.Profile:
        return await self._server.get(_player(player), wire.Profile)

    async def rename_player(self, player: str, name: str) -> wire.Profile:
        return await self._server.post(_player(player, "/name"), wire.NewName(name), wire.Profile)

    async def replace_player_token(self, player: str) -> wire.PlayerToken:
        """The old token stops working. If that was this client's, it goes on with the new one."""
        path = _player(player, "/tokens")
        replaced = await self._server.post(path, {}, wire.PlayerToken, repeat="never")
        if (self._server.token or "").startswith(f"player-{player}-"):
            self._server.token = replaced.token
        return replaced

    async def my_games(self, status: str | None = None) -> AsyncGenerator[wire.Summary]:
        """The games of the token's player, private ones too, newest first."""
        async for summary in self._summaries("/v1/me/games", status=status):
            yield summary

    async def follow_me(self, game: str | None = None) -> AsyncGenerator[wire.PlayerEvent]:
        """The feed of the token's player, or of the token's seat in one `game`, to its end.

        After a lost connection, running games are told again.
        """
        running: dict[str, str] = {}
        path = "/v1/me/events" if game is None else _game(game, "/me/events")
        async with aclosing(self._server.feed(path, wire.PlayerEvent)) as feed:
            async for event in feed:
                for each in [event] if event else await self._missed_ends(running):
                    if each.view:
                        self._remember(each.view)
                    if each.game and each.kind == "ended":
                        running.pop(each.game, None)
                    elif each.game and each.kind == "seated":
                        running[each.game] = each.name
                    yield each
                    if game and each.kind == "ended":
                        return

    async def player_key(self) -> str:
        """The public half of the key that this client signs with. It is made if there is none."""
        return self._key.public

    async def vouch(self, key: str) -> None:
        """Lets another device's `key` sign for the token's player wherever this client's may."""
        from littletown.services.client.key_file import check_vouching

        key = check_vouching(self._key_file, key)
        asked = wire.NewKey(key, self._key.public, self._key.sign(voucher_message(key)))
        await self._server.post("/v1/me/keys", asked, object)

    @cached_property
    def _key(self) -> Signer:
        # Imported here, as most commands sign nothing and cryptography is slow to load.
        from littletown.services.client.key_file import load_player_key

        return load_player_key(self._key_file)

    def _remember(self, view: View) -> None:
        if self._signs:
            with self._views_lock:
                self._views[view.game] = view

    def _remembered(self, game: str) -> View | None:
        with self._views_lock:
            return self._views.get(game)

    async def _seen_at(self, game: str, at: int) -> View:
        """The view after `at` moves that the caller was given, or else the server's."""
        view = self._remembered(game)
        if view is None or view.move != at or view.status == "waiting":
            view = await self.view(game)
        return await self.view(game, at) if 0 <= at < view.move else view

    async def _missed_ends(self, running: dict[str, str]) -> list[wire.PlayerEvent]:
        """The server's feed doesn't tell of games that ended while it was not connected."""
        ends = []
        for game, name in running.items():
            # One game that the server has lost must not end the feed of the others.
            with suppress(NotFound, DamagedLog):
                if (view := await self.view(game)).status == "finished":
                    ends.append(wire.PlayerEvent("ended", game, name, view, None, view.tournament))
        return ends

    async def _summaries(
        self, path: str, **query: str | int | None
    ) -> AsyncGenerator[wire.Summary]:
        after = None
        while True:
            page = await self._server.get(path, wire.GamePage, **query, after=after)
            for summary in page.games:
                yield summary
            if (after := page.next) is None:
                return

    async def _only_match(self, path: str, prefix: str) -> str | None:
        found = None
        async with aclosing(self._summaries(path)) as summaries:
            async for summary in summaries:
                if not summary.game.startswith(prefix):
                    continue
                if found:
                    both = f"both {found} and {summary.game}"
                    raise InvalidInput("ambiguous-game", f"{both} start with {quoted(prefix)}")
                found = summary.game
        return found

    async def _write(self, path: str, asked: object, kind: type[R], key: str | None = None) -> R:
        try:
            answer = await self._server.post(path, asked, kind, key)
        except Forbidden as error:
            if error.code == "unknown-key":
                from littletown.services.client.key_file import unknown_key

                raise unknown_key(self._key.public) from None
            raise
        self.receipts.append(answer.receipt)
        self._keep(msgspec.json.encode(answer.receipt) + b"\n")
        return answer

    def _keep(self, line: bytes) -> None:
        try:
            if self._file:
                with self._file.open("ab") as file:
                    file.write(line)
        except OSError as error:
            made = "the referee accepted this, but I " if line else ""
            raise InvalidInput(
                "bad-file", f"{made}can't keep receipts in {self._file}: {error.strerror}"
            ) from None


def _game(game: str, rest: str = "") -> str:
    if not is_game_id(game):
        raise NotFound("no-such-game", f"there is no game {quoted(game)}")
    return f"/v1/games/{game}{rest}"


def _player(player: str, rest: str = "") -> str:
    # A player's id has the form of a game's.
    if not is_game_id(player):
        raise NotFound("no-such-player", f"there is no player with the id {quoted(player)}")
    return f"/v1/players/{player}{rest}"
