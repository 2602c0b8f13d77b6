"""Players who resign or lose a turn, and what the referee plays for them."""

from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.model import Facts, Rules
from littletown.events.errors import IllegalMove
from littletown.events.facts import Withdrew
from littletown.events.moves import End, Feed, Gather, Move


def decide_resignation(rules: Rules, state: State, seat: int) -> Facts:
    if seat in state.withdrawn:
        raise IllegalMove("resigned", f"{state.players[seat].name} has already resigned")
    yield Withdrew(seat)
    if len(state.withdrawn) == len(state.players) - 1:
        yield rules.ending(state)


def default_move(state: State) -> Move:
    """Gather on the first empty cell that borders the most terrain, use nothing, feed plainly."""
    if state.phase == "feed":
        return Feed()
    if state.phase == "visit" or state.turn.action:
        return End()
    return Gather(max(cells_in(state.empty), key=lambda cell: state.box.harvest[cell].cubes))
