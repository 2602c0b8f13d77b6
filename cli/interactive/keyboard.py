"""Lines from a person at a terminal, or from a pipe. None is the end of the input."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future

from littletown.aggregate.position.state import State
from littletown.cli.session import say
from littletown.cli.streams import harmless

LONGEST_LINE = 4096


class Terminal:
    """With completion, history and a status line."""

    def __init__(self) -> None:
        from prompt_toolkit import PromptSession

        self._session = PromptSession[str](complete_while_typing=True, reserve_space_for_menu=6)

    async def read(
        self, prompt: str, state: State | None = None, status: str = "", typed: str = ""
    ) -> str | None:
        """Moves are completed from `state`, and `typed` stands on the line already."""
        from prompt_toolkit.completion import DummyCompleter

        from littletown.cli.interactive.suggestions import MoveCompleter

        self._session.bottom_toolbar = harmless(status) or None
        while True:
            try:
                return await self._session.prompt_async(
                    [("bold", harmless(prompt))],
                    completer=MoveCompleter(state) if state else DummyCompleter(),
                    default=typed,
                )
            except EOFError:
                return None
            except KeyboardInterrupt:
                # As in a shell, Ctrl-C drops a half-typed line. On an empty one it leaves.
                if not self._session.default_buffer.text:
                    return None
                typed = ""


class Pipe:
    """Each line is echoed after its prompt, so that the output reads like a game at a terminal."""

    def __init__(self) -> None:
        self._unread = b""

    async def read(
        self, prompt: str, state: State | None = None, status: str = "", typed: str = ""
    ) -> str | None:
        line: Future[str | None] = Future()
        line.set_running_or_notify_cancel()
        # A daemon, because a read can't be broken off and must not keep us from exiting.
        threading.Thread(target=lambda: line.set_result(self._next_line()), daemon=True).start()
        text = await asyncio.wrap_future(line)
        if text is not None:
            say(prompt + text[:200])
        return text

    def _next_line(self) -> str | None:
        while b"\n" not in self._unread:
            try:
                # If the process started without stdin, descriptor 0 is now some other file.
                more = os.read(0, LONGEST_LINE) if sys.stdin else b""
            except OSError:
                more = b""
            if not more:
                if not self._unread:
                    return None
                break
            # An overlong line is cut to bound memory, and stays too long to be a move.
            self._unread = self._unread[: LONGEST_LINE + 1] + more
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode("utf-8-sig", errors="replace").rstrip("\r")


def open_keyboard() -> Terminal | Pipe:
    return Terminal() if os.isatty(0) and sys.stdout.isatty() else Pipe()
