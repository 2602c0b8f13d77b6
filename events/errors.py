"""Every way in which littletown says no. Each error has a stable code and a message for people."""

from collections.abc import Iterable


class LittleTownError(Exception):
    """A refusal that a user can act on. `code` is for programs and never changes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InvalidInput(LittleTownError):
    """A name, setting, file or request that makes no sense or is past a limit."""


class InvalidMove(InvalidInput):
    """Text that is not a move in any position."""


class IllegalMove(LittleTownError):
    """A move that the rules forbid in this position."""


class DamagedLog(LittleTownError):
    """A log that can't be read whole. `seq` is the first bad record, where that is known."""

    seq: int | None = None

    def at(self, seq: int) -> "DamagedLog":
        self.seq = seq
        return self

    def in_record(self, seq: int) -> "DamagedLog":
        """The same error, with a message that names the record."""
        return type(self)(self.code, f"record {seq}: {self.message}").at(seq)


class NewerFormat(DamagedLog):
    """A log that only a later release can read."""


class NotFound(LittleTownError):
    """No such game, seat, tournament or file."""


class Conflict(LittleTownError):
    """A request that no longer fits what is stored: someone else wrote first."""


class Forbidden(LittleTownError):
    """A caller who may not do or see this."""


class Unreachable(LittleTownError):
    """A server that is away or can't store anything now. Trying again later may work."""


def quoted(text: str, most: int = 60) -> str:
    """Someone's text, cut short and without control characters, fit to stand in a message."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:most])
    return f"'{shown}…'" if len(text) > most else f"'{shown}'"


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.5) -> str:
    """The end of a message that offers the nearest choice, or nothing if none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word[:80].casefold(), by_folded, n=1, cutoff=cutoff)
    return f"; did you mean {by_folded[nearest[0]]}?" if nearest else ""
