"""A client for `littletown serve`. It raises the errors that the referee itself would."""

import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import msgspec

from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.model import Pack
from littletown.events.errors import InvalidInput, LittleTownError, NotFound, Unreachable, quoted
from littletown.events.records import Receipt, is_game_id
from littletown.projections.feed import Event
from littletown.projections.view import View
from littletown.services.client import wire

T = TypeVar("T")
R = TypeVar("R", wire.Played, wire.Recorded)

# A feed is never silent for this long, and a request outlasts the election of a NATS leader.
_FEED_TIMEOUT = httpx.Timeout(40, connect=3)
_TIMEOUT = httpx.Timeout(25, connect=3)
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout)


class Client:
    """Given several referees of one service, it moves on to the next when one fails.

    It tries again for `patience` seconds, and only where that can't do anything twice. Every
    receipt is kept in `receipts`, and added to the file of that name as a line of JSON.
    """

    def __init__(
        self,
        url: str | Sequence[str],
        token: str | None = None,
        *,
        receipts: Path | str | None = None,
        patience: float = 20.0,
    ) -> None:
        self._urls = [_base(each) for each in (url.split(",") if isinstance(url, str) else url)]
        if not self._urls:
            raise InvalidInput("bad-server", "no server is named")
        token = None if token is None else token.strip()
        if token is not None and not (token and all("!" <= char <= "~" for char in token)):
            raise InvalidInput("bad-token", "a token is ASCII letters, digits and signs")
        self.receipts: list[Receipt] = []
        self._file = None if receipts is None else Path(receipts)
        self._patience = patience
        self._answered = False
        self._keep(b"")
        try:
            self._http = httpx.Client(
                headers={"Authorization": f"Bearer {token}"} if token else None,
                timeout=_TIMEOUT,
                # Loading the trusted certificates takes longer than a command's whole exchange.
                verify=any(each.startswith("https") for each in self._urls),
            )
        except OSError:
            raise InvalidInput(
                "bad-setting", "the trusted certificates can't be read; check SSL_CERT_FILE"
            ) from None
        except (ImportError, ValueError, httpx.InvalidURL):
            # httpx's own words may repeat the proxy's address, with its password.
            raise InvalidInput(
                "bad-setting",
                "the proxy can't be used; check ALL_PROXY, HTTP_PROXY, HTTPS_PROXY and NO_PROXY, "
                "and for SOCKS install `httpx[socks]`",
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def me(self) -> wire.Identity:
        """Whose token this is: for a seat, its game and its name."""
        return self._get("/v1/me", wire.Identity)

    def key(self) -> str:
        return self._get("/v1/key", wire.PublicKey).key

    def create(self, players: Sequence[str], **options: Any) -> wire.Seated:
        """The options are the fields of `wire.NewGame`."""
        asked = wire.NewGame(list(players), **options)
        return self._decode(self._send("/v1/games", asked, repeatable=False), wire.Seated)

    def fork(self, game: str, at: int, **options: Any) -> wire.Seated:
        sent = self._send(_path(game, "/forks"), wire.NewFork(at, **options), repeatable=False)
        return self._decode(sent, wire.Seated)

    def games(self, status: str | None = None, player: str | None = None) -> Iterator[wire.Summary]:
        """Newest first, fetched a page at a time."""
        after = None
        while True:
            page = self._get("/v1/games", wire.GamePage, status=status, player=player, after=after)
            yield from page.games
            if (after := page.next) is None:
                return

    def find(self, prefix: str) -> str:
        """The id of the one game that starts with `prefix`. A seat's own game comes first."""
        wanted = prefix.strip().lower()
        if is_game_id(wanted):
            return wanted
        if wanted and (own := self.me().game) and own.startswith(wanted):
            return own
        matches = (row.game for row in self.games() if row.game.startswith(wanted))
        first = next(matches, None) if wanted else None
        if first is None:
            raise NotFound("no-such-game", f"there is no game {quoted(prefix)} on this server")
        if second := next(matches, None):
            raise InvalidInput(
                "ambiguous-game", f"both {first} and {second} start with {quoted(prefix)}"
            )
        return first

    def view(self, game: str, at: int | None = None) -> View:
        return self._get(_path(game), View, at=at)

    def moves(self, game: str, at: int | None = None) -> list[str]:
        return self._get(_path(game, "/moves"), list[str], at=at)

    def history(self, game: str, after: int = -1) -> list[Event]:
        return self._get(_path(game, "/history"), list[Event], after=after)

    def log(self, game: str) -> bytes:
        """The export, as `verify` reads it."""
        return self._send(_path(game, "/log"))

    def pack(self, game: str) -> Pack:
        return stored_pack(self._send(_path(game, "/pack")))

    def move(
        self, game: str, move: str, at: int | None = None, *, key: str | None = None
    ) -> wire.Played:
        """`at` is the `move` of the view that it was chosen in. Without it, that is the latest."""
        asked = wire.NewMove(move, self.view(game).move if at is None else at)
        return self._write(_path(game, "/moves"), asked, wire.Played, key)

    def join(self, game: str, nonce: str | None = None) -> wire.Recorded:
        """With no nonce it adds a random one, which is enough to make the deal fair to you."""
        asked = wire.Joining(secrets.token_hex(16) if nonce is None else nonce)
        return self._write(_path(game, "/join"), asked, wire.Recorded)

    def resign(self, game: str) -> wire.Recorded:
        return self._write(_path(game, "/resign"), {}, wire.Recorded)

    def abort(self, game: str, reason: str) -> wire.Recorded:
        return self._write(_path(game, "/abort"), wire.Aborting(reason), wire.Recorded)

    def replace_token(self, game: str, name: str) -> str:
        sent = self._send(_path(game, "/tokens"), wire.NewToken(name), repeatable=False)
        return self._decode(sent, wire.Seat).token or ""

    def follow(self, game: str, after: int = -1) -> Iterator[Event]:
        """Each event past record `after`, once and in order, up to and with the seal."""
        path, waiting = _path(game, "/events"), self._waits()
        while True:
            try:
                with self._http.stream(
                    "GET", self._urls[0] + path, params={"after": after}, timeout=_FEED_TIMEOUT
                ) as response:
                    if response.status_code == 204:
                        return
                    self._check(response)
                    for line in _lines(response):
                        waiting = self._waits()
                        if line.startswith(b"data:"):
                            event = self._decode(line.removeprefix(b"data:"), Event)
                            after = event.seq
                            yield event
                            if event.kind == "sealed":
                                return
                failure: Exception = httpx.ReadError("the feed ended early")
            except (httpx.RequestError, Unreachable) as error:
                failure = error
            self._recover(failure, waiting)

    def _get(self, path: str, kind: type[T], **query: str | int | None) -> T:
        given = {name: value for name, value in query.items() if value is not None}
        return self._decode(self._send(path, params=given), kind)

    def _write(self, path: str, asked: object, kind: type[R], key: str | None = None) -> R:
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            raise InvalidInput("bad-key", "a key is printable ASCII, with no space at either end")
        headers = {"Idempotency-Key": key or secrets.token_hex(16)}
        answer = self._decode(self._send(path, asked, headers=headers), kind)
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

    def _send(
        self,
        path: str,
        asked: object = None,
        *,
        repeatable: bool = True,
        params: dict[str, str | int] | None = None,
        headers: dict[str, str] | None = None,
    ) -> bytes:
        try:
            body = None if asked is None else msgspec.json.encode(asked)
            if params:
                httpx.URL(path, params=params)  # Only to learn whether it can be sent.
        except UnicodeEncodeError:
            raise InvalidInput("bad-text", "the request holds bytes that are not text") from None
        except httpx.InvalidURL:
            raise InvalidInput("too-large", "the request's query is too long") from None
        if body is not None:
            headers = {"Content-Type": "application/json", **(headers or {})}
        method, waiting = "GET" if body is None else "POST", self._waits()
        while True:
            try:
                url = self._urls[0] + path
                response = self._http.request(
                    method, url, content=body, params=params, headers=headers
                )
                self._check(response)
                return response.content
            except (httpx.RequestError, Unreachable) as error:
                harmless = repeatable or isinstance(error, (*_UNSENT, wire.TooFast))
                self._recover(error, waiting if harmless else iter(()))

    def _waits(self) -> Iterator[float]:
        """The pauses between tries, from the first failure until patience has run out."""
        deadline, pause = time.monotonic() + self._patience, 0.05
        for _ in self._urls[1:]:
            yield 0
        while time.monotonic() + pause < deadline:
            # A server that has never answered is more likely misnamed than restarting.
            if pause > 0.5 and not self._answered:
                return
            yield pause
            pause = min(pause * 2, 1)

    def _recover(self, error: Exception, waiting: Iterator[float]) -> None:
        """Waits until it is time for another try, or raises."""
        pause, failed = next(waiting, None), self._urls[0]
        # Also when it gives up, so that the caller's own next try goes to another referee.
        if not isinstance(error, wire.TooFast):
            self._urls.append(self._urls.pop(0))
        if pause is None or getattr(error, "code", None) in ("not-a-referee", "internal"):
            if isinstance(error, LittleTownError):
                raise error from None
            cause = quoted(str(error) or type(error).__name__, 120)
            raise Unreachable("server-down", f"can't reach {failed}: {cause}") from None
        if isinstance(error, wire.TooFast):
            pause = min(error.seconds, self._patience)
        time.sleep(pause)

    def _check(self, response: httpx.Response) -> None:
        self._answered = True
        if response.is_success:
            return
        body = response.read()
        if response.status_code >= 502 and "problem" not in response.headers.get(
            "content-type", ""
        ):
            raise httpx.ReadError(f"a proxy answered {response.status_code}")
        error = wire.error_of(self._decode(body, wire.Problem))
        if isinstance(error, wire.TooFast) and response.headers.get("retry-after", "").isdecimal():
            error.seconds = int(response.headers["retry-after"])
        if error.code == "no-such-route":
            error.message = "the server has no API at that address; give only http://host:port"
        raise error

    def _decode(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Unreachable(
                "not-a-referee", f"{self._urls[0]} doesn't answer as `littletown serve` does"
            ) from None


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """Only whole lines, so that a connection cut in an event's middle loses all of that event."""
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


def _path(game: str, rest: str = "") -> str:
    if not is_game_id(game):
        raise NotFound("no-such-game", f"there is no game {quoted(game)}")
    return f"/v1/games/{game}{rest}"


def _base(url: str) -> str:
    text = url.strip()
    try:
        parts = httpx.URL(text if "://" in text else f"http://{text}")
        sound = parts.scheme in ("http", "https") and parts.host and (parts.port or 0) < 65536
    except (httpx.InvalidURL, UnicodeError):
        sound = False
    if not sound or parts.userinfo or parts.query or parts.fragment:
        # The text is left out, as it may be a seat's link with the token in it.
        raise InvalidInput("bad-server", "a server's address looks like http://host:8000")
    return str(parts).rstrip("/")
