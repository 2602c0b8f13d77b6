"""What a bot is, and what it means for one to fail."""

from collections.abc import Sequence
from typing import Protocol

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import decide
from littletown.aggregate.views.view import View
from littletown.events import limits
from littletown.events.canonical import digest, encode
from littletown.events.errors import IllegalMove, InvalidInput, LittleTownError, quoted
from littletown.events.moves import Move
from littletown.events.notation import parse_move

SECONDS = 10.0
"""How long someone else's bot may take over one move, unless the operator says otherwise."""


class Bot(Protocol):
    def choose(self, view: View, moves: Sequence[Move]) -> Move | str:
        """One of the legal `moves`, or its notation."""


class BotFault(LittleTownError):
    """A bot gave no legal move. The message goes into the game's log, which anyone may read."""


def fault(code: str, reason: str) -> BotFault:
    line = "".join(char if char.isprintable() else " " for char in reason)
    return BotFault(code, line[: limits.REASON_LENGTH])


def legal_answer(state: State, answer: Move | str) -> Move:
    """The move that a bot answered, or `BotFault`."""
    try:
        move = parse_move(answer) if isinstance(answer, str) else answer
        decide(state, move)
    except (InvalidInput, IllegalMove) as error:
        raise fault("bot-illegal", f"the bot played {quoted(str(answer))}: {error}") from None
    return move


def seed_from(*parts: str | int) -> int:
    """A seed that is small enough for any language's JSON to read exactly."""
    return int(digest(encode([str(part) for part in parts]))[:12], 16)
