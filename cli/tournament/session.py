"""What the tournament commands share: their common arguments, and the director."""

import shlex
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from littletown.cli.session import given_flags, with_referee
from littletown.events.errors import LittleTownError

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.services.referee import Referee
    from littletown.services.tournaments.director import Director

T = TypeVar("T")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The tournament's name or id.")]
Player = Annotated[str, typer.Argument(metavar="PLAYER", help="An entrant's name.")]
BaseUrl = Annotated[
    str,
    typer.Option(
        "--url",
        metavar="URL",
        envvar="LITTLETOWN_PUBLIC_URL",
        help="Where the players reach `littletown serve`.",
    ),
]
LOCAL_URL = "http://127.0.0.1:8000"
AllowCode = Annotated[
    bool,
    typer.Option(
        "--allow-code", help="Let bots be Python classes or programs, which run on this machine."
    ),
]


@contextmanager
def naming_the_flag() -> Iterator[None]:
    """A refusal to run code says how to allow it."""
    try:
        yield
    except LittleTownError as error:
        if error.code == "code-not-allowed":
            error.message += "; add --allow-code if you trust it"
        raise


def with_tournament(
    name: str, work: Callable[["Director", "Tournament"], Awaitable[T]], *, lasting: bool = False
) -> T:
    from littletown.services.tournaments.director import Director

    async def directed(referee: "Referee") -> T:
        director = Director(referee)
        return await work(director, await director.find(name))

    return with_referee(directed, lasting=lasting)


def load(name: str) -> "Tournament":
    async def found(_: "Director", tournament: "Tournament") -> "Tournament":
        return tournament

    return with_tournament(name, found)


def command_line(command: str, tournament: "Tournament", *more: str) -> str:
    """A command to suggest, which can be pasted whatever the tournament is called."""
    name = tournament.id if tournament.name.startswith("-") else shlex.quote(tournament.name)
    words, flags = ["littletown tournament", command, name, *more], given_flags()
    if "data_dir" in flags:
        words += ["--data-dir", shlex.quote(flags["data_dir"])]
    if "nats_url" in flags:
        # The address may hold a password.
        words += ["--nats", "…"]
    return f"`{' '.join(words)}`"
