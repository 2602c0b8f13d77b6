"""A bot in a process of its own, spoken to in JSON lines. docs/bots.md is the contract."""

import sys
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.canonical import UNREADABLE
from littletown.events.errors import quoted
from littletown.events.moves import Move
from littletown.services.bots.bot import BotFault, fault
from littletown.services.bots.child import Child

START_SECONDS = 60.0
"""How long a bot may take to load."""
LEAVE_SECONDS = 0.5
REMARK_BYTES = 64 * 1024
"""How much of a bot's stderr is shown in one game."""


class Question(msgspec.Struct, omit_defaults=True):
    """A request for a move. Only a process's first request has the `seed` and the `pack`."""

    view: View
    moves: list[str]
    seed: int | None = None
    pack: Pack | None = None


class Answer(msgspec.Struct, omit_defaults=True):
    """With an `error`, the bot gives up this turn and says why."""

    move: str | None = None
    error: str | None = None


class ProgramBot:
    """It starts the program when a move is needed, and again after a fault that ended it.

    Starting has an allowance of its own. It ends when the program reads its first request. One
    that `greets` is first sent a request with no moves, and has started when it answers that.
    """

    def __init__(
        self,
        command: Sequence[str],
        name: str,
        pack: Pack,
        seed: int,
        seconds: float,
        *,
        greets: bool = False,
    ) -> None:
        self.command, self.name, self.pack, self.seed = command, name, pack, seed
        self.seconds, self.greets = seconds, greets
        self._child: Child | None = None
        self._start_seconds = START_SECONDS
        self._interrupted = False
        self._shown = 0
        self._unshown = b""

    def choose(self, view: View, moves: Sequence[Move]) -> str:
        try:
            answer = self._ask(Question(view, [str(move) for move in moves]))
        except BotFault:
            self.close(0)
            raise
        if answer.move is None:
            raise fault("bot-failed", f"the bot failed: {(answer.error or 'no move')[:100]}")
        return answer.move

    def interrupt(self) -> None:
        """From another thread: makes `choose` give up now, and for good."""
        self._interrupted = True
        if child := self._child:
            child.kill()

    def close(self, grace: float = LEAVE_SECONDS) -> None:
        child, self._child = self._child, None
        if child:
            child.close(grace)
            self._show(b"\n" if self._unshown else b"")

    def _start(self, question: Question) -> bytes:
        """Starts the program, and gives its answer to this first question."""
        child = self._child = Child(self.command, self._show)
        if self._interrupted:
            child.kill()
        first = replace(question, seed=self.seed, pack=self.pack)
        # A program that never gets started is waited for only once in a game.
        allowance, self._start_seconds = self._start_seconds, 0
        if self.greets:
            child.ask(_line(replace(first, moves=[])), max(allowance, self.seconds))
            self._start_seconds = START_SECONDS
            return child.ask(_line(question), self.seconds)
        try:
            return child.ask(_line(first), self.seconds, allowance)
        finally:
            self._start_seconds = START_SECONDS if child.has_read else 0

    def _ask(self, question: Question) -> Answer:
        child = self._child
        line = child.ask(_line(question), self.seconds) if child else self._start(question)
        try:
            return msgspec.json.decode(line, type=Answer)
        except UNREADABLE:
            # The line may be a print of the bot's view, so it stays out of the public log.
            self._show(f"wrote {quoted(line.decode(errors='replace'), 200)}\n".encode())
            raise fault("bot-garbled", 'the bot\'s answer was not {"move": "…"}') from None

    def _show(self, written: bytes) -> None:
        """Passes whole lines on to our stderr, under the bot's name and with no control codes."""
        room = REMARK_BYTES - self._shown
        if room < 0:
            return
        self._shown += len(written)
        if len(written) > room:
            written = written[:room] + b"\n(no more is shown in this game)\n"
        *lines, self._unshown = (self._unshown + written).split(b"\n")
        for line in lines:
            text = line.decode(errors="replace").rstrip().expandtabs()
            safe = "".join(char if char.isprintable() else "?" for char in text)
            sys.stderr.write(f"[{self.name}] {safe}\n")


def _line(question: Question) -> bytes:
    return msgspec.json.encode(question) + b"\n"
