"""The position after moves that have not been made. Nothing here is stored."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.game.table import Table
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance, default_move, legal_moves
from littletown.aggregate.views.view import View, view
from littletown.events.errors import Forbidden, IllegalMove, InvalidInput, LittleTownError, quoted
from littletown.events.facts import Deck, TurnedUp
from littletown.events.moves import Cycle, Hire, Move, Upgrade
from littletown.events.notation import parse_move
from littletown.services.client.wire import PREVIEW_MOVES


class Previewed(NamedTuple):
    """`state` is for working out what `moves` cost. Only `view` and `moves` may be shown."""

    view: View
    moves: list[Move]
    state: State


def seat_preview(table: Table, name: str, notations: Sequence[str]) -> Previewed:
    """For the seat to move while the deal is secret. It is played on what that seat sees."""
    seen = view(table, name)
    state = _blind_state(table, seen)
    face_down: set[Deck] = set()
    for number, notation in _numbered(notations):
        with _explained(number, notations):
            _check_mover(state, name)
            move = parse_move(notation)
            if not _can_follow(move, face_down):
                raise IllegalMove(
                    "face-down", "a deck's next card is turned up only by a move that is made"
                )
            face_down |= {fact.deck for fact in advance(state, move) if type(fact) is TurnedUp}
    after = _view_of(table, state, name, released=False)
    players = [
        replace(player, hidden_objectives=before.hidden_objectives)
        for player, before in zip(after.players, seen.players, strict=True)
    ]
    decks = [replace(pile, top=None) if pile.deck in face_down else pile for pile in after.decks]
    moves = [move for move in legal_moves(state) if _can_follow(move, face_down)]
    return Previewed(replace(after, players=players, decks=decks), moves, state)


def open_preview(
    table: Table, viewer: str | None, notations: Sequence[str], *, released: bool, as_mover: bool
) -> Previewed:
    """For a public deal: any seat's moves, with the real cards, as a fork would play them."""
    state = _dealt(table).copy()
    for number, notation in _numbered(notations):
        with _explained(number, notations):
            if table.aborted is not None:
                raise IllegalMove("game-over", "the game was aborted")
            advance(state, parse_move(notation))
        while state.phase != "over" and state.absent:
            advance(state, default_move(state))
    after = _view_of(table, state, state.player.name if as_mover else viewer, released=released)
    return Previewed(after, list(legal_moves(state)) if after.to_move else [], state)


def _blind_state(table: Table, seen: View) -> State:
    """A state made from the view, in which rivals hold no objectives that a toll could score."""
    real = _dealt(table)
    _check_mover(real, seen.viewer)
    state = sample_state(seen, table.box.pack, Random(0))
    # The order of resignations is public and decides places, but a view doesn't give it.
    state.withdrawn = real.withdrawn
    for player in state.players:
        if player.name != seen.viewer:
            player.hand = ()
    return state


def _dealt(table: Table) -> State:
    if table.state is None:
        raise InvalidInput("bad-position", "the game has not been dealt")
    return table.state


def _check_mover(state: State, name: str | None) -> None:
    if state.phase != "over" and state.player.name != name:
        raise Forbidden("not-your-turn", f"it is {state.player.name}'s turn, not {name}'s")


def _can_follow(move: Move, face_down: set[Deck]) -> bool:
    return not (face_down and isinstance(move, Hire | Upgrade | Cycle))


def _numbered(notations: Sequence[str]) -> Iterable[tuple[int, str]]:
    if len(notations) > PREVIEW_MOVES:
        raise InvalidInput(
            "too-long", f"a preview has at most {PREVIEW_MOVES} moves, not {len(notations)}"
        )
    return enumerate(notations, 1)


@contextmanager
def _explained(number: int, notations: Sequence[str]) -> Iterator[None]:
    """A refusal says which of several moves it is about."""
    try:
        yield
    except LittleTownError as error:
        if len(notations) > 1:
            error.message = f"move {number}, {quoted(notations[number - 1])}: {error}"
        raise


def _view_of(table: Table, state: State, viewer: str | None, *, released: bool) -> View:
    after = view(replace(table, state=state), viewer, released=released)
    # Another seat's clock has not started, so it has no deadline.
    return after if state.seat == _dealt(table).seat else replace(after, deadline=None)
