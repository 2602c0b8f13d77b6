"""Passes a connection that brings a move to the one worker that has its game in memory.

Any worker can take any move, but one that missed the last must first read it from the store.
"""

import asyncio
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from littletown.services.server.siblings import Siblings

_MOVE = re.compile(rb"POST /v1/games/([0-9a-f]{12})/moves ")
_MOST_BYTES = 16 * 1024


def hand_over(siblings: Siblings, transport: asyncio.Transport, request: bytes) -> bool:
    """Call it with a request's first bytes. If it returns True, the connection is another's."""
    if not (move := _MOVE.match(request)) or len(request) > _MOST_BYTES:
        return False
    owner = int(move[1], 16) % siblings.count
    if owner == siblings.number or not siblings.is_up(owner) or transport.get_write_buffer_size():
        return False
    try:
        file = transport.get_extra_info("socket").fileno()
        socket.send_fds(siblings.inboxes[owner].sending, [request], [file])
    except OSError:
        return False
    transport.abort()
    return True


@contextmanager
def taking_over(
    siblings: Siblings, protocol: Callable[[bytes], asyncio.Protocol]
) -> Iterator[None]:
    """Serves each connection that is handed to this worker, from the bytes that were read."""
    loop, inbox = asyncio.get_running_loop(), siblings.inboxes[siblings.number].receiving
    opening: set[asyncio.Task[object]] = set()

    def take(request: bytes, connection: socket.socket) -> None:
        connection.set_inheritable(False)
        task = loop.create_task(loop.connect_accepted_socket(lambda: protocol(request), connection))
        opening.add(task)
        task.add_done_callback(opening.discard)

    def take_all() -> None:
        with suppress(BlockingIOError):
            while True:
                request, files, *_ = socket.recv_fds(inbox, _MOST_BYTES, 1)
                for file in files:
                    take(request, socket.socket(fileno=file))

    loop.add_reader(inbox, take_all)
    try:
        yield
    finally:
        loop.remove_reader(inbox)
