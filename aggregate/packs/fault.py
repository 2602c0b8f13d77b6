"""What is wrong with a pack, and where in it."""

import re

from littletown.events.errors import quoted

Place = tuple[str, ...]
"""The keys that lead to a value, as a pack's file spells them: `("buildings", "mill", "cost")`."""

_PLAIN_KEY = re.compile(r"[A-Za-z0-9_-]{1,40}")


class PackFault(Exception):
    """The caller catches this, and adds the name of the file or log that held the pack."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    def __str__(self) -> str:
        keys = (key if _PLAIN_KEY.fullmatch(key) else quoted(key) for key in self.place)
        return f"{'.'.join(keys)}: {self.cause}" if self.place else self.cause
