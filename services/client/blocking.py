"""The blocking client: the asyncio client's code, run over a transport that blocks."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from littletown.events.records import Receipt
from littletown.services.client.asynchronous import AsyncClient
from littletown.services.client.transport import BlockingTransport

T = TypeVar("T")
P = ParamSpec("P")


class _NeverSuspending(AsyncClient):
    _transport = BlockingTransport


def _finish(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never suspends. It needs no event loop, and disturbs none."""
    try:
        work.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise RuntimeError("the blocking client awaited something that needs an event loop")


def _call(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _finish(method(self._client, *args, **kwargs))

    return call


def _iterate(
    method: Callable[Concatenate[AsyncClient, P], AsyncGenerator[T]],
) -> Callable[Concatenate["Client", P], Iterator[T]]:
    @wraps(method)
    def iterate(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        items = method(self._client, *args, **kwargs)
        try:
            while True:
                yield _finish(anext(items))
        except StopAsyncIteration:
            return
        finally:
            _finish(items.aclose())

    return iterate


class Client:
    """Has the arguments and methods of `AsyncClient`, and each method blocks until it is done."""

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
        self._client: AsyncClient = _NeverSuspending(
            url,
            token,
            receipts=receipts,
            patience=patience,
            on_retry=on_retry,
            sign=sign,
            key_file=key_file,
            new_key=new_key,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def receipts(self) -> list[Receipt]:
        return self._client.receipts

    @receipts.setter
    def receipts(self, receipts: list[Receipt]) -> None:
        self._client.receipts = receipts

    close = _call(AsyncClient.close)
    about = _call(AsyncClient.about)
    me = _call(AsyncClient.me)
    key = _call(AsyncClient.key)
    upload_pack = _call(AsyncClient.upload_pack)
    follow_server = _iterate(AsyncClient.follow_server)
    create = _call(AsyncClient.create)
    fork = _call(AsyncClient.fork)
    abort = _call(AsyncClient.abort)
    replace_token = _call(AsyncClient.replace_token)
    pause = _call(AsyncClient.pause)
    resume = _call(AsyncClient.resume)
    add_time = _call(AsyncClient.add_time)
    games = _iterate(AsyncClient.games)
    find = _call(AsyncClient.find)
    view = _call(AsyncClient.view)
    moves = _call(AsyncClient.moves)
    preview = _call(AsyncClient.preview)
    history = _call(AsyncClient.history)
    log = _call(AsyncClient.log)
    pack = _call(AsyncClient.pack)
    follow = _iterate(AsyncClient.follow)
    move = _call(AsyncClient.move)
    join = _call(AsyncClient.join)
    resign = _call(AsyncClient.resign)
    create_player = _call(AsyncClient.create_player)
    players = _iterate(AsyncClient.players)
    player = _call(AsyncClient.player)
    rename_player = _call(AsyncClient.rename_player)
    replace_player_token = _call(AsyncClient.replace_player_token)
    my_games = _iterate(AsyncClient.my_games)
    follow_me = _iterate(AsyncClient.follow_me)
    player_key = _call(AsyncClient.player_key)
    vouch = _call(AsyncClient.vouch)
