"""The referee over NATS request and reply. Each request goes to one referee of a queue group."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import structlog
from nats import errors

from littletown.events import limits
from littletown.events.errors import LittleTownError, NotFound, Unreachable, quoted
from littletown.events.records import is_game_id
from littletown.services.client import wire
from littletown.services.server.bodies import misshapen, read_json, shaped
from littletown.services.server.caller import NATS_ADDRESS
from littletown.services.server.nats_operations import OPERATIONS, Request
from littletown.services.server.packs import UPLOAD_BYTES
from littletown.services.server.requests import INTERNAL, request_id
from littletown.services.server.service import Service
from littletown.services.store.broker import Journal
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.link import NoAnswer, NoListener

ASK = "littletown.ask."
QUEUE = "littletown"
_MOST_PENDING = 4096
_BUSY = wire.problem(503, "busy", "this referee has too much to do; try again later")
_STOP_SECONDS = 5
# NATS lets a sender name any reply subject, and we would publish there with a referee's rights.
# `_R_` is what the server puts in place of the reply subject of a sender in another account.
_INBOX = re.compile(r"(_INBOX[._]|_R_\.)[\w.-]{0,200}[\w-]", re.ASCII)

logger = structlog.get_logger()


@asynccontextmanager
async def answering(service: Service) -> AsyncIterator[None]:
    """On leaving, it finishes the requests that it has taken."""
    client = service.referee.journal.connection
    pending: set[asyncio.Task[None]] = set()

    loop = asyncio.get_running_loop()

    def receive(message: Delivery) -> None:
        if not _INBOX.fullmatch(message.reply):
            service.metrics.answered("nats", "unanswerable", 400, 0)
            return
        # A request that waits for a feed's next event is no work in hand.
        if len(pending) >= _MOST_PENDING + service.quotas.open_feeds:
            service.metrics.answered("nats", "unread", 503, 0)
            task = loop.create_task(_refuse(service, message, _BUSY))
        else:
            task = loop.create_task(_answer(service, message))
        pending.add(task)
        task.add_done_callback(pending.discard)

    subscription = await client.listen(f"{ASK}*", receive, QUEUE)
    await client.flush()
    try:
        yield
    finally:
        with suppress(errors.Error, TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                if client.is_connected:
                    await subscription.drain()  # type: ignore[no-untyped-call]
                await asyncio.gather(*pending)


async def is_answered(journal: Journal) -> bool:
    """Whether any referee is listening, even one that is too busy to answer."""
    try:
        with suppress(NoAnswer):
            await journal.link.request(f"{ASK}key", b"")
    except NoListener:
        return False
    return True


async def _answer(service: Service, message: Delivery) -> None:
    began, operation = time.perf_counter(), message.subject.removeprefix(ASK)
    client, game = service.referee.journal.connection, ""
    refusal = None
    try:
        if operation not in OPERATIONS:
            unknown, operation = operation, "unknown"
            raise NotFound("no-such-route", f"there is no request {quoted(unknown)}")
        most_bytes = 2 * UPLOAD_BYTES if operation == "new_pack" else limits.REQUEST_BYTES
        fields = read_json(message.data or b"{}", most_bytes)
        if not isinstance(fields, dict):
            raise misshapen("a request is a JSON object")
        caller = await service.access.admit(_text(fields, "token"), NATS_ADDRESS)
        shape, answer, of_a_game = OPERATIONS[operation]
        if of_a_game:
            game = _text(fields, "game") or caller.game or ""
        key = None if shape is wire.NewKey else _text(fields, "key")
        reply = await answer(service, Request(caller, game, shaped(fields, shape), key))
        data = reply if isinstance(reply, bytes) else msgspec.json.encode(reply)
        if len(data) > client.max_payload:
            raise wire.Malformed("too-large", "the answer is too large for NATS; ask over HTTP")
        await client.publish(message.reply, data)
    except errors.Error:
        refusal = wire.problem_of(Unreachable("outcome-unknown", ""))
    except LittleTownError as error:
        refusal = wire.problem_of(error)
    except Exception:
        logger.exception("request failed", route=operation)
        refusal = INTERNAL
    seconds = time.perf_counter() - began
    service.metrics.answered("nats", operation, refusal.status if refusal else 200, seconds)
    if refusal:
        await _refuse(service, message, refusal)
    elif operation == "move":
        # Its record says all that a line would, and writing one would slow every move.
        return
    logger.info(
        "request",
        request=request_id(),
        front="nats",
        route=operation,
        game=game if is_game_id(game) else None,
        status=refusal.status if refusal else 200,
        code=refusal.code if refusal else None,
        ms=round(seconds * 1000, 1),
    )


async def _refuse(service: Service, message: Delivery, problem: wire.Problem) -> None:
    # The headers are those by which NATS's own tools know an error from an answer.
    headers = {"Nats-Service-Error": problem.code, "Nats-Service-Error-Code": str(problem.status)}
    with suppress(errors.Error):
        await service.referee.journal.connection.publish(
            message.reply, msgspec.json.encode(problem), headers=headers
        )


def _text(fields: dict[str, Any], name: str) -> str | None:
    value = fields.pop(name, None)
    if value is not None and not isinstance(value, str):
        raise misshapen(f"`{name}` must be a string")
    return value
