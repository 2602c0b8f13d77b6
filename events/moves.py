"""What a player asks. `str(move)` is its notation, in which a 0 or empty clause is unsaid."""

from typing import Literal

from msgspec import Struct

from littletown.events.goods import NOTHING, Goods, Resource

Kind = Literal["gather", "build"]
KINDS: tuple[Kind, ...] = ("gather", "build")


class Move(Struct, frozen=True, gc=False):
    """Any of the moves below."""


class Gather(Move, frozen=True):
    cell: str
    worker: int = 0

    def __str__(self) -> str:
        return f"gather {self.cell}{_clause('from', self.worker)}"


class Use(Move, frozen=True):
    cell: str
    pay: Goods = NOTHING
    take: Goods = NOTHING
    buy: Goods = NOTHING

    def __str__(self) -> str:
        return f"use {self.cell}{_exchange(self.pay, self.take, self.buy)}"


class Build(Move, frozen=True):
    tile: str
    cell: str
    worker: int = 0
    card: int = 0
    option: int = 0
    less: Goods = NOTHING
    buy: Goods = NOTHING

    def __str__(self) -> str:
        return (
            f"build {self.tile} {self.cell}{_clause('from', self.worker)}"
            f"{_clause('card', self.card)}{_clause('option', self.option)}"
            f"{_resources('less', self.less)}{_resources('buy', self.buy)}"
        )


class UseCard(Move, frozen=True):
    card: int
    option: int = 0
    again: str | None = None
    pay: Goods = NOTHING
    take: Goods = NOTHING
    buy: Goods = NOTHING

    def __str__(self) -> str:
        return (
            f"card {self.card}{_clause('option', self.option)}{_clause('again', self.again)}"
            f"{_exchange(self.pay, self.take, self.buy)}"
        )


class Hire(Move, frozen=True):
    card: int
    cube: Resource | None = None
    buy: Goods = NOTHING

    def __str__(self) -> str:
        return f"hire {self.card}{_clause('cube', self.cube)}{_resources('buy', self.buy)}"


class Upgrade(Move, frozen=True):
    card: int
    cube: Resource | None = None
    buy: Goods = NOTHING

    def __str__(self) -> str:
        return f"upgrade {self.card}{_clause('cube', self.cube)}{_resources('buy', self.buy)}"


class Cycle(Move, frozen=True):
    kind: Kind
    level: int

    def __str__(self) -> str:
        return f"cycle {self.kind} {self.level}"


class Feed(Move, frozen=True):
    """`food` is None in a bare `feed`, which leaves the choice to the rules."""

    food: Goods | None = None
    buy: Goods = NOTHING

    def __str__(self) -> str:
        if self.food is None:
            return "feed"
        return f"feed {self.food.notation() or 'nothing'}{_resources('buy', self.buy)}"


class End(Move, frozen=True):
    def __str__(self) -> str:
        return "end"


def _clause(word: str, value: int | str | None) -> str:
    return f" {word} {value}" if value else ""


def _resources(word: str, goods: Goods) -> str:
    return "" if goods == NOTHING else f" {word} {goods.notation()}"


def _exchange(pay: Goods, take: Goods, buy: Goods) -> str:
    return _resources("pay", pay) + _resources("take", take) + _resources("buy", buy)
