"""What a review finds. Every interval is at 95%."""

from typing import Literal

from msgspec import Struct

TurnKind = Literal["turn", "visit", "feeding"]


class Chance(Struct, frozen=True):
    """A player's chance of a win, as a mean over playouts. A shared win counts in equal parts."""

    chance: float
    interval: tuple[float, float]


class TurnChance(Chance, frozen=True):
    """A player's chance of winning after the turn that began at move `at`."""

    at: int
    round: int


class JudgedTurn(Struct, frozen=True):
    """`loss` is in points of lead, at first look. `bot_choice` says that the bot plays the same."""

    at: int
    round: int
    kind: TurnKind
    loss: float
    bot_choice: bool


class PlayerReview(Struct, frozen=True):
    """`lost_turns` counts those that the referee finished, after a time-out or a bot's fault."""

    name: str
    score: int
    place: int | None
    resigned: bool
    lost_turns: int
    chances: list[TurnChance]
    turns: list[JudgedTurn]


class RatedTurn(Chance, frozen=True):
    """A whole turn, with the chance that it gave, and the expected lead over the rivals' mean."""

    moves: tuple[str, ...]
    lead: float


class CostlyTurn(Struct, frozen=True):
    """`loss` is in points of lead. It is `clear` if its `interval` lies wholly above zero.

    `slip` is how many points better one of `greedy`'s turns is, as `slips.py` measures it, or 0.
    """

    player: str
    at: int
    round: int
    kind: TurnKind
    loss: float
    interval: tuple[float, float]
    clear: bool
    slip: float
    playouts: int
    played: RatedTurn
    better: RatedTurn

    @property
    def is_mistake(self) -> bool:
        """Otherwise its loss is within the noise."""
        return self.clear or self.slip > 0


class Review(Struct, frozen=True):
    """`seed` is text, as it may be too large for a JSON number. `playouts` is for each chance."""

    game: str
    status: Literal["waiting", "playing", "finished", "aborted"]
    policy: str
    seed: str
    playouts: int
    players: list[PlayerReview]
    costliest: list[CostlyTurn]
