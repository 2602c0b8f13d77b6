"""What a route needs to know of its request: the service, the caller and the game."""

from contextlib import AsyncExitStack
from typing import Annotated, Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import PathParameter

from littletown.services.server.caller import Caller
from littletown.services.server.service import Service

Connection = ASGIConnection[Any, Any, Any, Any]

GameId = Annotated[str, PathParameter(description="A game's whole id: 12 hexadecimal digits.")]


def service_of(connection: Connection) -> Service:
    service: Service = connection.scope["state"]["service"]
    return service


def caller_of(connection: Connection) -> Caller:
    caller: Caller = connection.scope["state"]["caller"]
    return caller


def until_answered(connection: Connection) -> AsyncExitStack:
    """What is entered here is left when the answer has ended, however it ends."""
    stack: AsyncExitStack = connection.scope["state"].setdefault("held", AsyncExitStack())
    return stack


async def operator_only(connection: Connection, _: BaseRouteHandler) -> None:
    caller_of(connection).check_operator()
