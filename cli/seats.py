"""`join`, `resign`, `abort` and `token`: what happens at a table besides moves."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from littletown.cli import session
from littletown.cli.remote import (
    KeyFileOption,
    NewKeyOption,
    ServerOption,
    SignOption,
    TokenOption,
    is_remote,
    remote_game,
    signing,
)

if TYPE_CHECKING:
    from littletown.services.client.blocking import Client
    from littletown.services.client.wire import Recorded
    from littletown.services.referee import Accepted, Referee

T = TypeVar("T")

StoredGame = Annotated[str, typer.Argument(metavar="GAME", help="A game's id or the start of one.")]
SeatOption = Annotated[
    str | None, typer.Option("--as", metavar="NAME", help="The player. A token names its own.")
]


def join(
    game: StoredGame,
    name: SeatOption = None,
    nonce: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Your addition to the shuffle. Random by default."),
    ] = None,
    server: ServerOption = None,
    token: TokenOption = None,
    sign: SignOption = None,
    key_file: KeyFileOption = None,
    new_key: NewKeyOption = False,
) -> None:
    """Join a game that waits for its players. It is dealt when the last one has."""
    import secrets

    share = secrets.token_hex(16) if nonce is None else nonce
    options = signing(server, sign, key_file, new_key)
    if is_remote(server, token):
        write_remotely(
            server, token, game, name, lambda client, id: client.join(id, share), **options
        )
    else:
        player = _required(name)
        write_locally(game, lambda referee, id: referee.join(id, player, share))
    session.say(f"The nonce is {share}" if share else "There is no nonce.")


def resign(
    game: StoredGame,
    name: SeatOption = None,
    server: ServerOption = None,
    token: TokenOption = None,
    sign: SignOption = None,
    key_file: KeyFileOption = None,
    new_key: NewKeyOption = False,
) -> None:
    """Leave a game and take last place. The referee plays the seat while the others go on."""
    options = signing(server, sign, key_file, new_key)
    if is_remote(server, token):
        write_remotely(server, token, game, name, lambda client, id: client.resign(id), **options)
    else:
        player = _required(name)
        write_locally(game, lambda referee, id: referee.resign(id, player))


def abort(
    game: StoredGame,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why. It stands in the log, for all to read.")
    ],
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """End a game with no result. On a server it takes the operator's token."""
    if is_remote(server, token):
        write_remotely(server, token, game, None, lambda client, id: client.abort(id, reason))
    else:
        write_locally(game, lambda referee, id: referee.abort(id, reason))


def new_token(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="A game's id or the start of one.")
    ] = None,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The player.")] = None,
    operator: Annotated[
        bool, typer.Option("--operator", help="Replace the stored operator token instead.")
    ] = False,
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            metavar="URL",
            envvar="LITTLETOWN_PUBLIC_URL",
            help="Where the player reaches `littletown serve`, for the link.",
        ),
    ] = None,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Print a new token for a seat, or for the operator. The old one stops working."""
    from littletown.services.referee.operator import replace_seat_token
    from littletown.services.server.access import OperatorToken

    remote = is_remote(server, token)
    if operator:
        if game or remote:
            raise typer.BadParameter("it takes no game and no --server", param_hint="--operator")
        session.say(session.with_referee(lambda referee: OperatorToken(referee.journal).replace()))
        return
    if game is None or name is None:
        raise typer.BadParameter("give a game and a player's name, or --operator")

    if remote:
        with remote_game(server, token, game) as (client, id):
            replaced = client.replace_token(id, name)
        base = url or (server or "").split(",")[0].strip()
    else:
        replaced = _with_stored(game, lambda referee, id: replace_seat_token(referee, id, name))
        base = url or "http://127.0.0.1:8000"
    session.say(replaced)
    session.tell(f"The seat's link: {_seat_link(base, replaced)}")


def _seat_link(base: str, token: str) -> str:
    """A seat's token starts with its game's id."""
    site = base.rstrip("/") if "://" in base else f"http://{base.rstrip('/')}"
    return f"{site}/games/{token.partition('-')[0]}#token={token}"


def _required(name: str | None) -> str:
    if name is None:
        raise typer.BadParameter(
            "say which player, or give --server and --token", param_hint="--as"
        )
    return name


def _with_stored(game: str, work: Callable[["Referee", str], Awaitable[T]]) -> T:
    if session.is_file(game):
        raise typer.BadParameter("a file can't be changed; import it first", param_hint="GAME")

    async def found(referee: "Referee") -> T:
        return await work(referee, await referee.store.find(game))

    return session.with_referee(found)


def write_locally(game: str, write: Callable[["Referee", str], Awaitable["Accepted"]]) -> None:
    """Writes a record, and prints its event and those that followed from it."""
    from littletown.projections.feed import events

    async def work(referee: "Referee", id: str) -> None:
        seq = (await write(referee, id)).record.seq
        for event in events(await referee.load(id), seq - 1):
            session.say(event.text)

    _with_stored(game, work)


def write_remotely(
    server: str | None,
    token: str | None,
    game: str,
    name: str | None,
    write: Callable[["Client", str], "Recorded"],
    **options: Any,
) -> None:
    if name is not None:
        raise typer.BadParameter("on a server the token says who you are", param_hint="--as")
    with remote_game(server, token, game, **options) as (client, id):
        for event in client.history(id, write(client, id).receipt.seq - 1):
            session.say(event.text)
