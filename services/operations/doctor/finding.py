"""One thing that the doctor found."""

from typing import Literal

from msgspec import Struct

from littletown.events.errors import LittleTownError, Unreachable

Level = Literal["ok", "warning", "problem", "unreachable"]


class Finding(Struct, frozen=True):
    """A problem stops play or has lost data, and a warning could. `code` is for programs."""

    level: Level
    code: str
    text: str


def finding_of(error: LittleTownError) -> Finding:
    level: Level = "unreachable" if isinstance(error, Unreachable) else "problem"
    return Finding(level, error.code, str(error))


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
