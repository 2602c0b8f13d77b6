"""Who asks the directory, which decides the hidden games that they are shown."""

from typing import NamedTuple


class Reader(NamedTuple):
    """`player` is a player's id, and `game` the id of the game in which the reader has a seat."""

    operator: bool = False
    player: str | None = None
    game: str | None = None


STRANGER = Reader()
OPERATOR = Reader(operator=True)
