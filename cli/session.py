"""What every command starts from: its settings, the referee, the game it names, and output."""

import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec
import typer

from littletown.cli.completion import complete_game
from littletown.cli.streams import harmless
from littletown.services.files.disk import is_file as is_file

if TYPE_CHECKING:
    from littletown.aggregate.game.log import Log
    from littletown.services.referee import Referee
    from littletown.services.runtime.settings import Settings

T = TypeVar("T")

GameArgument = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A game's id or the start of one, an exported log, or a scoresheet.",
        autocompletion=complete_game,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AtOption = Annotated[
    int | None,
    typer.Option("--at", metavar="N", help="The position after N moves, not the latest."),
]
AsOption = Annotated[
    str | None,
    typer.Option("--as", metavar="NAME", help="See what this player sees, not a spectator."),
]

_flags: dict[str, str] = {}


def _remember(param: typer.CallbackParam, value: str | None) -> None:
    if value is not None and param.name:
        _flags[param.name] = value


def _setting(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(
        None,
        flag,
        metavar=metavar,
        help=help,
        callback=_remember,
        expose_value=False,
        rich_help_panel="Settings",
    )


def setting_flags(
    data_dir: str | None = _setting(
        "--data-dir", "DIR", "Where games and the key are kept. Or LITTLETOWN_DATA_DIR."
    ),
    nats_url: str | None = _setting(
        "--nats", "URL", "An outside NATS server to keep games on. Or LITTLETOWN_NATS_URL."
    ),
) -> None:
    """Carries the flags that every command takes."""


def forget_flags() -> None:
    _flags.clear()


def given_flags() -> dict[str, str]:
    return dict(_flags)


def settings() -> "Settings":
    from littletown.services.runtime.settings import load_settings

    return load_settings(**_flags)


def run(work: Coroutine[Any, Any, T]) -> T:
    import asyncio

    from littletown.services.runtime.diagnostics import configure_logs

    # If a bad setting keeps the coroutine from starting, closing it avoids Python's warning.
    with closing(work):
        configure_logs()
        return asyncio.run(work)


def with_referee(work: Callable[["Referee"], Awaitable[T]], *, lasting: bool = False) -> T:
    from littletown.services.referee import open_referee

    async def opened() -> T:
        async with open_referee(settings(), lasting=lasting) as referee:
            return await work(referee)

    return run(opened())


def open_game(game: str) -> "Log":
    """The whole log, secrets included, of a file or a stored game."""
    if is_file(game):
        from littletown.services.files.games import read_game

        return read_game(Path(game), tell)
    return with_referee(lambda referee: load(referee, game))


def open_released(game: str) -> tuple["Log", bool]:
    """The log, and whether its secrets are public. Those of a finished file are."""
    if is_file(game):
        from littletown.services.files.games import read_uncut_game

        log = read_uncut_game(Path(game), tell)
        return log, log.table.status == "finished"

    async def opened(referee: "Referee") -> tuple["Log", bool]:
        log = await load(referee, game)
        return log, await referee.released(log)

    return with_referee(opened)


async def load(referee: "Referee", prefix: str) -> "Log":
    return await referee.load(await referee.store.find(prefix))


def print_bytes(data: bytes) -> None:
    sys.stdout.flush()
    # An unbuffered stdout may write only part of the data, without an error.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()


def print_json(value: object) -> None:
    print_bytes(msgspec.json.encode(value) + b"\n")


def say(result: str) -> None:
    """Prints on stdout at once. Control codes in users' text are made harmless."""
    print(harmless(result), flush=True)


def tell(message: str) -> None:
    """As `say`, on stderr."""
    print(harmless(message), file=sys.stderr, flush=True)
