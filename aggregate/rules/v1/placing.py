"""What gathering and building share: a free worker and an empty cell."""

from littletown.aggregate.position.grid import BIT
from littletown.aggregate.position.state import State
from littletown.events.errors import IllegalMove, quoted
from littletown.events.goods import listed

TERRAIN_NAMES = {"wood": "forest", "stone": "mountain", "fish": "lake"}


def free_worker(state: State, number: int) -> int:
    """The worker that `from` names, or the lowest free one."""
    player = state.players[state.seat]
    if state.turn.action:
        raise IllegalMove(
            "already-placed", f"{player.name} has placed a worker in this turn; `end` closes it"
        )
    if not number:
        return player.free[0]
    if not player.row:
        raise IllegalMove("not-artisans", "`from` is only for games with Artisans: leave it out")
    if number not in player.free:
        raise IllegalMove(
            "worker-not-free",
            f"{player.name} has no free worker {number}, only {listed(map(str, player.free))}",
        )
    return number


def bit_of(cell: str) -> int:
    if cell not in BIT:
        raise IllegalMove("no-such-cell", f"cells run from A1 to I6, and {quoted(cell)} is not one")
    return BIT[cell]


def check_empty(state: State, cell: str) -> None:
    if not state.empty & bit_of(cell):
        raise IllegalMove("not-empty", f"{cell} is not empty grass: {occupant(state, cell)}")


def occupant(state: State, cell: str) -> str:
    if cell in state.box.terrain:
        return f"it is a {TERRAIN_NAMES[state.box.terrain[cell].notation()]}"
    if lot := state.lots.get(cell):
        return f"{state.players[lot.owner].name}'s {lot.tile} stands there"
    for player in state.players:
        if player.working & BIT[cell]:
            return f"{player.name}'s worker stands there"
    return "it is empty grass"
