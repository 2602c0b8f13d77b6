"""Resources and coins, counted."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import astuple

Resource = Literal["wood", "stone", "fish", "wheat"]
RESOURCES: tuple[Resource, ...] = ("wood", "stone", "fish", "wheat")
Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]


class Goods(
    Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False, cache_hash=True
):
    """A stock, a price or a gain."""

    wood: Count = 0
    stone: Count = 0
    fish: Count = 0
    wheat: Count = 0
    coins: Count = 0

    @staticmethod
    def of(resources: Iterable[str]) -> "Goods":
        """One cube for each time that a resource is named."""
        named = list(resources)
        return Goods(*(named.count(resource) for resource in RESOURCES))

    def __add__(self, other: "Goods") -> "Goods":
        return Goods(
            self.wood + other.wood,
            self.stone + other.stone,
            self.fish + other.fish,
            self.wheat + other.wheat,
            self.coins + other.coins,
        )

    def __sub__(self, other: "Goods") -> "Goods":
        return Goods(
            self.wood - other.wood,
            self.stone - other.stone,
            self.fish - other.fish,
            self.wheat - other.wheat,
            self.coins - other.coins,
        )

    def __mul__(self, times: int) -> "Goods":
        return Goods(*(count * times for count in astuple(self)))

    def __bool__(self) -> bool:
        return self != NOTHING

    def __getitem__(self, kind: str) -> int:
        count: int = getattr(self, kind)
        return count

    @property
    def counts(self) -> tuple[int, int, int, int]:
        """The resources, in the order of `RESOURCES`."""
        return self.wood, self.stone, self.fish, self.wheat

    @property
    def cubes(self) -> int:
        return self.wood + self.stone + self.fish + self.wheat

    @property
    def food(self) -> int:
        return self.fish + self.wheat

    def covers(self, other: "Goods") -> bool:
        return (
            self.wood >= other.wood
            and self.stone >= other.stone
            and self.fish >= other.fish
            and self.wheat >= other.wheat
            and self.coins >= other.coins
        )

    def within(self, most: "Goods") -> "Goods":
        """Each kind cut down to what `most` has of it."""
        return Goods(
            self.wood if self.wood < most.wood else most.wood,
            self.stone if self.stone < most.stone else most.stone,
            self.fish if self.fish < most.fish else most.fish,
            self.wheat if self.wheat < most.wheat else most.wheat,
            self.coins if self.coins < most.coins else most.coins,
        )

    def beyond(self, other: "Goods") -> "Goods":
        """What is left once `other` is taken away, never below zero."""
        return self - self.within(other)

    def without_coins(self) -> "Goods":
        return Goods(self.wood, self.stone, self.fish, self.wheat)

    def notation(self) -> str:
        """As a move lists resources: `2 wood stone`."""
        return " ".join(
            resource if count == 1 else f"{count} {resource}"
            for resource, count in zip(RESOURCES, self.counts, strict=True)
            if count
        )

    def __str__(self) -> str:
        """As a sentence does: `2 wood, 1 stone and 3 coins`."""
        parts = [f"{self[resource]} {resource}" for resource in RESOURCES if self[resource]]
        if self.coins:
            parts.append(counted(self.coins, "coin"))
        return listed(parts) or "nothing"


NOTHING = Goods()


def counted(count: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(parts: Iterable[str], last: str = "and") -> str:
    """`a, b and c`."""
    *first, final = list(parts) or [""]
    return f"{', '.join(first)} {last} {final}" if first else final
