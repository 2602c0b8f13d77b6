"""A game cut into turns, each with only what its player knew. A review reads nothing else."""

from collections import Counter
from collections.abc import Iterator
from random import Random

from msgspec import Struct

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.views.view import View, view
from littletown.events.facts import Cycled, Deck, TurnedUp
from littletown.events.moves import End, Feed
from littletown.events.notation import parse_move
from littletown.events.records import REFEREE, Moved
from littletown.services.analysis.review.report import TurnKind

Moves = tuple[str, ...]
"""A whole turn, in notation."""


class SeenTurn(Struct, frozen=True):
    """`view` is the player's as the turn began. It is `lost` if the referee finished it.

    `turned_up` has the top cards of each deck that the player cycled, as far down as they saw.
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

    def luck(self, seed: int, playout: int) -> Random:
        """The same for every way to play this turn.

        It leaves out the game's id, which may be derived from its secrets.
        """
        return Random(f"{seed}:{self.at}:{playout}")

    def guess(self, pack: Pack, chance: Random) -> State:
        """The position as the turn began, with a draw for all that the player could not see."""
        state = sample_state(self.view, pack, chance)
        # What was played after a `cycle` fits only the cards that really came up.
        for deck, seen in self.turned_up.items():
            below = list(state.decks[deck])
            for card in seen:
                below.remove(card)
            # Taking out a card's first copies has left its others too far down.
            if len(set(below)) > 1 and not set(below).isdisjoint(seen):
                chance.shuffle(below)
            state.decks = {**state.decks, deck: (*seen, *below)}
        return state


def seen_turns(log: Log) -> Iterator[SeenTurn]:
    """Every turn, visit and feeding that was closed, but none of a player who had resigned."""
    steps: list[tuple[Table, Moved]] = []
    before = None
    for record, table in log.steps():
        if isinstance(record.body, Moved) and before and before.state:
            steps.append((before, record.body))
            if isinstance(parse_move(record.body.move), End | Feed):
                if before.state.seat not in before.state.withdrawn:
                    yield _seen(before.state.player.name, steps, lost=record.actor == REFEREE)
                steps = []
        before = table.copy()


def _seen(player: str, steps: list[tuple[Table, Moved]], *, lost: bool) -> SeenTurn:
    start, facts = steps[0][0], [fact for _, moved in steps for fact in moved.facts]
    assert start.state
    shown = Counter(fact.deck for fact in facts if isinstance(fact, TurnedUp))
    cycled = [fact.deck for fact in facts if isinstance(fact, Cycled)]
    tops = {deck: start.state.decks[deck][: 1 + shown[deck]] for deck in cycled}
    played = tuple(moved.move for _, moved in steps)
    return SeenTurn(player, view(start, player), played, tops, lost)
