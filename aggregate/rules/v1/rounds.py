"""How play moves on: turns, then visits, then feedings, then the next round or the end."""

from littletown.aggregate.position.state import State
from littletown.aggregate.rules.model import Facts, Rules
from littletown.aggregate.rules.v1.paying import gain
from littletown.events.errors import IllegalMove
from littletown.events.facts import RoundBegan, TurnPassed
from littletown.events.moves import End


def decide_end(state: State, move: End) -> Facts:
    if state.phase == "work" and state.turn.action is None:
        raise IllegalMove("not-placed", f"{state.player.name} must first `gather` or `build`")
    return iter(())


def move_on(rules: Rules, state: State) -> Facts:
    following = (state.seat + 1) % len(state.players)
    if state.phase == "work" and state.players[following].free:
        yield TurnPassed(following)
    elif state.phase == "work":
        yield from rules.round_scores(state)
        yield from _next_visit(state, None)
    elif state.phase == "visit":
        yield from _next_visit(state, state.turn.cell)
    elif following != state.first:
        yield TurnPassed(following, "feed")
    elif state.round < state.box.pack.rounds:
        first = (state.first + 1) % len(state.players)
        yield RoundBegan(state.round + 1, first)
        yield TurnPassed(first)
    else:
        yield from rules.final_scores(state)
        yield rules.ending(state)


def _next_visit(state: State, after: str | None) -> Facts:
    tiles, lots = state.box.tiles, state.lots
    visits = [cell for cell, lot in lots.items() if tiles[lot.tile].building.visit]
    visits.sort(key=lambda cell: (lots[cell].owner - state.first) % len(state.players))
    waiting = visits[visits.index(after) + 1 :] if after else visits
    if not waiting:
        yield TurnPassed(state.first, "feed")
        return
    cell = waiting[0]
    yield TurnPassed(lots[cell].owner, "visit", cell)
    if tiles[lots[cell].tile].building.visit == "everything":
        yield from gain(state, state.box.harvest[cell], "terrain")
