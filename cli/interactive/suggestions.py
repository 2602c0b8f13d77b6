"""Completes a line word by word, offering only what leads to a legal move."""

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from littletown.aggregate.position.grid import AROUND, cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance, legal_moves
from littletown.aggregate.views.describe import describe_building
from littletown.cli.interactive.guide import COMMANDS, VERBS
from littletown.events.errors import LittleTownError
from littletown.events.goods import counted
from littletown.events.notation import parse_move


class MoveCompleter(Completer):
    """Takes a sampled state: playing a line's earlier moves on the real one could leak secrets."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._positions: dict[tuple[str, ...], tuple[State, list[list[str]]]] = {}

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *earlier, current = re.split("[,;]", document.text_before_cursor)
        *said, begun = re.split(r"\s+", current.lstrip().lower())
        state, moves = self._after(tuple(earlier))
        if said[:1] == ["moves"] and not earlier:
            said = said[1:]
        elif not said and not earlier:
            moves = [*moves, *([command] for command in COMMANDS)]
        following = dict.fromkeys(
            move[len(said)]
            for move in moves
            if len(move) > len(said) and [word.lower() for word in move[: len(said)]] == said
        )
        for word in following:
            if word.lower().startswith(begun):
                yield Completion(word, -len(begun), display_meta=_meaning(state, said, word))

    def _after(self, earlier: tuple[str, ...]) -> tuple[State, list[list[str]]]:
        if earlier not in self._positions:
            state = self._state.copy()
            moves = [move.split() for move in _moves_after(state, earlier)]
            self._positions[earlier] = state, moves
        return self._positions[earlier]


def _moves_after(state: State, earlier: Iterable[str]) -> list[str]:
    seat = state.seat
    try:
        for text in earlier:
            advance(state, parse_move(text))
    except LittleTownError:
        return []
    return [str(move) for move in legal_moves(state)] if state.seat == seat else []


def _meaning(state: State, said: list[str], word: str) -> str:
    box = state.box
    if not said:
        return COMMANDS.get(word) or VERBS.get(word, "")
    if said == ["gather"]:
        near = [state.lots[cell].tile for cell in cells_in(AROUND[word] & state.built)]
        usable = [tile for tile in near if box.tiles[tile].effect]
        return str(box.harvest[word]) + (f"; {', '.join(usable)}" if usable else "")
    if said == ["build"]:
        tile = box.tiles[word]
        points = counted(tile.building.vp, "point")
        return f"{tile.cost}; {points}; {describe_building(tile.building)}"
    if said == ["use"]:
        building = box.tiles[state.lots[word].tile].building
        return f"{building.id}: {describe_building(building)}"
    return ""
