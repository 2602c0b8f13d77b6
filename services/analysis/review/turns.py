"""A game cut into turns, each with only what its player knew. A review reads nothing else."""

from collections.abc import Iterator
from random import Random

from msgspec import Struct

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import DECKS
from littletown.aggregate.position.state import State
from littletown.aggregate.views.view import View, view
from littletown.events.facts import Deck
from littletown.events.moves import Cycle, End, Feed
from littletown.events.notation import parse_move
from littletown.events.records import REFEREE, Moved
from littletown.services.analysis.review.report import TurnKind

Moves = tuple[str, ...]
"""A whole turn, in notation."""


class SeenTurn(Struct, frozen=True):
    """`view` is the player's as the turn began. It is `lost` if the referee finished it.

    `turned_up` has the cards that came to the top of each deck that the player cycled.
    """

    player: str
    view: View
    played: Moves
    turned_up: dict[Deck, tuple[str, ...]]
    lost: bool

    @property
    def at(self) -> int:
        return self.view.move

    @property
    def kind(self) -> TurnKind:
        phase = self.view.phase
        return "feeding" if phase == "feed" else "visit" if phase == "visit" else "turn"

    def guess(self, pack: Pack, chance: Random) -> State:
        """The position as the turn began, with a draw for all that the player could not see."""
        state = sample_state(self.view, pack, chance)
        # What was played after a `cycle` fits only the cards that really came up.
        for deck, seen in self.turned_up.items():
            cards = state.decks[deck]
            ranks = {card: rank for rank, card in enumerate(dict.fromkeys(seen))}
            ordered = sorted(cards, key=lambda card: ranks.get(card, len(ranks)))
            state.decks = {**state.decks, deck: tuple(ordered)}
        return state


def seen_turns(log: Log) -> Iterator[SeenTurn]:
    """Every turn, visit and feeding that was closed, but none of a player who had resigned."""
    steps: list[tuple[Table, str]] = []
    before = None
    for record, table in log.steps():
        if isinstance(record.body, Moved) and before and before.state:
            steps.append((before, record.body.move))
            if isinstance(parse_move(record.body.move), End | Feed):
                if before.state.seat not in before.state.withdrawn:
                    yield _seen(before.state.player.name, steps, lost=record.actor == REFEREE)
                steps = []
        before = table.copy()


def _seen(player: str, steps: list[tuple[Table, str]], *, lost: bool) -> SeenTurn:
    played = tuple(move for _, move in steps)
    states = [table.state for table, _ in steps if table.state]
    cycled = [DECKS[m.kind, m.level] for m in map(parse_move, played) if isinstance(m, Cycle)]
    tops = {deck: tuple(s.decks[deck][0] for s in states if s.decks[deck]) for deck in cycled}
    return SeenTurn(player, view(steps[0][0], player), played, tops, lost)
