"""Whole games between bots, each with one blunder that is known without a review."""

from collections.abc import Callable, Iterator
from itertools import count
from random import Random

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import End, Gather, Move
from littletown.events.notation import parse_move
from littletown.events.records import VARIANTS
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.match import play_table

NAMES = ["Red", "Blue", "Green", "Gold"]

Blunder = Callable[[State, State, Move], Move | None]
"""From the states before and after a bot's turn, and its placing: a placing to end the turn on."""


def _idle(before: State, after: State, placing: Move) -> Move | None:
    """Any turn at all is spent on the poorest cell."""
    return Gather(min(cells_in(before.empty), key=lambda cell: before.box.harvest[cell].cubes))


def _forgetful(before: State, after: State, placing: Move) -> Move | None:
    """The worker goes where the bot's went, and leaves five points or more unclaimed."""
    placed = before.copy()
    advance(placed, placing)
    return placing if after.players[before.seat].score - placed.player.score >= 5 else None


def _hungry(before: State, after: State, placing: Move) -> Move | None:
    """The round's last worker fetches materials, where the bot's fed two more workers."""
    player, harvest = before.player, before.box.harvest
    fed = min(after.players[before.seat].stock.food, before.box.seating.workers)
    if len(player.free) > 1 or fed - player.stock.food < 2:
        return None
    return Gather(max(cells_in(before.empty), key=lambda c: (-harvest[c].food, harvest[c].cubes)))


KINDS: dict[str, Blunder] = {
    "a wasted turn": _idle,
    "points left unclaimed": _forgetful,
    "workers left hungry": _hungry,
}


def planted(kind: str, number: int, series: str, bot: str) -> tuple[Log, int]:
    """A game, and the moves before its blunder. Nine numbers cover each variant and table size."""
    variant, players = VARIANTS[number % 3], NAMES[: 2 + (number + number // 3) % 3]
    pack = default_pack(variant)
    setup = set_up(pack, players, variant, board=1 + number % 2)
    for attempt in count():
        chance = Random(f"{series}:{kind}:{number}:{attempt}")
        log = Log.create("0" * 12, setup, pack, "0" * 64, seed=chance.getrandbits(32))
        _play_on(log, bot, chance)
        if chances := list(_chances(log, KINDS[kind])):
            break
    at, placing = chance.choice(chances)
    log = log.prefix(log.length_at(at))
    log.play(placing)
    log.play(End())
    _play_on(log, bot, chance)
    return log, at


def _play_on(log: Log, spec: str, chance: Random) -> None:
    bot = built_in(spec, log.pack, chance.getrandbits(32))
    for move in play_table(log.table.copy(), [bot] * len(NAMES)):
        assert not isinstance(move, tuple), move
        log.play(move)


def _chances(log: Log, blunder: Blunder) -> Iterator[tuple[int, Move]]:
    states = {table.moves: table.state.copy() for _, table in log.steps() if table.state}
    for turn in seen_turns(log):
        if turn.kind == "turn":
            # Up to `end`, which may score the round as well.
            before, after = states[turn.at], states[turn.at + len(turn.played) - 1]
            if placing := blunder(before, after, parse_move(turn.played[0])):
                yield turn.at, placing
