"""Legal moves as products of choices, so that 2,000 of them cost little more than two."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, overload

from littletown.events.errors import InvalidMove
from littletown.events.moves import Move
from littletown.events.notation import parse_move

Choices = tuple[Callable[[Any, Any, Any], Move], Any, Sequence[Any], Sequence[Any]]
"""`(make, fixed, firsts, seconds)` stands for each `make(fixed, first, second)`."""


def _itself(_fixed: None, move: Move, _second: None) -> Move:
    return move


def just(moves: Sequence[Move]) -> Choices:
    return _itself, None, moves, (None,)


class LegalMoves(Sequence[Move]):
    """A sequence that makes each move only when it is asked for. Its order is deterministic."""

    __slots__ = ("_choices", "_length")

    def __init__(self, choices: list[Choices]) -> None:
        self._choices = choices
        length = 0
        for _, _, firsts, seconds in choices:
            length += len(firsts) * len(seconds)
        self._length = length

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> Move: ...

    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...

    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(self._length))]
        if index < 0:
            index += self._length
        if index >= 0:
            for make, fixed, firsts, seconds in self._choices:
                width = len(seconds)
                size = len(firsts) * width
                if index < size:
                    return make(fixed, firsts[index // width], seconds[index % width])
                index -= size
        raise IndexError(f"there are {self._length} legal moves")

    def __iter__(self) -> Iterator[Move]:
        for make, fixed, firsts, seconds in self._choices:
            for first in firsts:
                for second in seconds:
                    yield make(fixed, first, second)

    def __contains__(self, move: object) -> bool:
        try:
            return super().__contains__(parse_move(move) if isinstance(move, str) else move)
        except InvalidMove:
            return False

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """Like `in`, it takes a move or its notation."""
        if value in self:
            move = parse_move(value) if isinstance(value, str) else value
            return super().index(move, start, self._length if stop is None else stop)
        raise ValueError(f"{value} is not among the legal moves")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LegalMoves | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        more = f", … {self._length - 3} more" if self._length > 3 else ""
        return f"<LegalMoves: {', '.join(map(str, self[:3]))}{more}>"
