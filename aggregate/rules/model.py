"""What a version of the rules decides."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from littletown.aggregate.packs.model import Objective
from littletown.aggregate.position.box import Box
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import Choices, LegalMoves
from littletown.events.facts import Ended, Fact
from littletown.events.moves import Kind, Move
from littletown.events.records import Deal, Setup

Facts = Iterator[Fact]


class Rules(Struct, frozen=True, kw_only=True):
    """A later version states only its differences: `replace(V1, version=2, ending=...)`.

    A part that needs other parts is passed the `Rules`, so it calls the replaced ones.
    """

    version: int
    deal: Callable[[Box, Setup, str], Deal]
    check_deal: Callable[[Box, Setup, Deal], None]
    first_state: Callable[["Rules", Box, Deal], State]
    moves: Mapping[str, Mapping[type, Callable[[State, Any], Facts]]]
    """For each phase, the kinds of move that it allows and the function that decides each."""
    advance: Callable[["Rules", State, Move], list[Fact]]
    legal_moves: Callable[["Rules", State], LegalMoves]
    list_builds: Callable[[State, tuple[str, ...]], list[Choices]]
    """Every way to build on the given cells."""
    list_actions: Callable[[State], list[Choices]]
    """Every use of a building or a card that is open now."""
    list_recruits: Callable[[State, Kind], list[Choices]]
    """Every way to hire or upgrade after that action."""
    list_feedings: Callable[[State], Choices]
    spelled_out: Callable[[State, Move], Move]
    default_move: Callable[[State], Move]
    resignation: Callable[["Rules", State, int], Facts]
    achievements: Callable[[State, int], list[Fact]]
    """The objectives that a seat would score now."""
    measure: Callable[[State, int, Objective], int]
    """How much a seat has of what an objective counts."""
    round_scores: Callable[[State], Facts]
    final_scores: Callable[[State], Facts]
    ending: Callable[[State], Ended]
