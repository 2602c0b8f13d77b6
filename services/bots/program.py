"""A bot in a process of its own, spoken to in JSON lines. docs/bots.md is the contract."""

import sys
from collections.abc import Sequence

import msgspec

from littletown.aggregate.packs.model import Pack
from littletown.events.canonical import UNREADABLE
from littletown.events.errors import quoted
from littletown.events.moves import Move
from littletown.projections.view import View
from littletown.services.bots.bot import BotFault, fault
from littletown.services.bots.child import Child

START_SECONDS = 60.0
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
    """It starts the program when a move is needed, and again after a fault that spoilt it.

    A program that `greets` writes a line once it has started, and its time runs only from then.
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

    def _ask(self, question: Question) -> Answer:
        if self._child is None:
            self._child = Child(self.command, self._show)
            if self._interrupted:
                self._child.kill()
            if self.greets:
                self._child.ask(b"", START_SECONDS)
            question.seed, question.pack = self.seed, self.pack
        line = self._child.ask(msgspec.json.encode(question) + b"\n", self.seconds)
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
