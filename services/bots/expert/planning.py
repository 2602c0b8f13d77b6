"""The best whole turns from a position. Limits count moves tried, so no clock changes a choice."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.position.grid import AROUND, BESIDE, BIT, cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES, advance, decide, legal_moves
from littletown.events.facts import Scored
from littletown.events.goods import NOTHING, RESOURCES
from littletown.events.moves import Build, Cycle, End, Gather, Move
from littletown.services.bots.expert.judgement import (
    Weights,
    as_seen,
    expected_lead,
    fitted_weights,
    prospects,
    town_of,
)
from littletown.services.bots.expert.worth import COIN, effect_worth
from littletown.services.bots.policy import rate_move
from littletown.services.bots.prices import Prices


class Breadth(NamedTuple):
    """How many placements are tried."""

    cells: int
    """The best cells to gather on, beside the best for each resource."""
    buildings: int
    sites: int
    deepened: int
    """The best placements, which are tried again with the other workers and more lines."""


WIDE = Breadth(cells=9, buildings=3, sites=7, deepened=3)
NARROW = Breadth(cells=4, buildings=1, sites=2, deepened=0)
FOLLOW_UPS = 24
"""The most moves that are tried at one step of a turn."""


class PlannedTurn(NamedTuple):
    """Moves of one turn, the position before its `end`, and the lead that this promises."""

    lead: float
    moves: tuple[Move, ...]
    state: State


_lead = attrgetter("lead")


def best_lines(
    state: State, weights: Weights | None = None, breadth: Breadth = WIDE
) -> list[PlannedTurn]:
    """Ways to play the rest of a turn or visit, best first. It reads no rival's hand."""
    weights, state = weights or fitted_weights(), as_seen(state)
    if state.phase != "work" or state.turn.action:
        return [_finished(state, (), weights, width=3)]
    workers = _workers(state)
    gathers = [Gather(cell, workers[0]) for cell in _cells(state, breadth.cells)]
    placements = [*gathers, *_builds(state, weights, breadth)]
    lines = [_tried(state, move, weights, width=1) for move in placements]
    for line in nlargest(breadth.deepened, lines, key=_lead):
        first = line.moves[0]
        if isinstance(first, Gather):
            lines += [_tried(state, Gather(first.cell, w), weights, width=2) for w in workers]
    return sorted(lines, key=_lead, reverse=True)


def _after(state: State, move: Move) -> State:
    after = state.copy()
    advance(after, move)
    return after


def _tried(state: State, move: Move, weights: Weights, width: int) -> PlannedTurn:
    return _finished(_after(state, move), (move,), weights, width)


def _finished(state: State, moves: tuple[Move, ...], weights: Weights, width: int) -> PlannedTurn:
    """A beam search through the turn. It goes on past a loss, which may pay for a later gain."""
    seat, town = state.seat, town_of(state)
    rivals = [each for each in range(len(state.players)) if each != seat]

    def own_line(after: State, played: tuple[Move, ...]) -> PlannedTurn:
        # Within a turn, rivals gain nothing but tolls.
        tolls = sum([after.players[each].stock.coins for each in rivals]) * COIN / len(rivals)
        return PlannedTurn(prospects(after, seat, town, weights) - tolls, played, after)

    best = own_line(state, moves)
    beam = [best]
    while beam:
        reached: dict[object, PlannedTurn] = {}
        for line in beam:
            for move in _follow_ups(line.state):
                after = _after(line.state, move)
                turn, player = after.turn, after.player
                key = (turn.used, turn.card, player.stock, player.score, turn.recruited and move)
                if key not in reached:
                    reached[key] = own_line(after, (*line.moves, move))
        best = max([best, *reached.values()], key=_lead)
        going_on = [line for line in reached.values() if not line.state.turn.upgrading]
        beam = nlargest(width, going_on, key=_lead)
    return best._replace(lead=expected_lead(best.state, seat, weights))


def _follow_ups(state: State) -> list[Move]:
    """Cycling is left out: it pays for a card that nobody has seen."""
    moves = [move for move in legal_moves(state) if not isinstance(move, End | Cycle)]
    if len(moves) > FOLLOW_UPS:
        prices = Prices(state)
        return nlargest(FOLLOW_UPS, moves, key=lambda move: rate_move(state, prices, move))
    return moves


def _workers(state: State) -> list[int]:
    """The free workers that differ in their cards, the one with the best Gather card first."""
    player = state.player
    if not player.row:
        return [0]

    def worth(worker: int) -> float:
        cards = filter(None, player.row[worker - 1 : worker + 1])
        effects = [e for card in cards if card.card.kind == "gather" for e in card.effects]
        return max([effect_worth(state.box, effect) for effect in effects], default=0)

    by_cards = {player.row[worker - 1 : worker + 1]: worker for worker in reversed(player.free)}
    return sorted(by_cards.values(), key=worth, reverse=True)


def _cells(state: State, most: int) -> list[str]:
    """The best empty cells that differ in what they reach, and the best for each resource."""
    harvests, distinct = state.box.harvest, dict[object, str]()
    for _, bit in town_of(state).cells:
        if bit & state.empty:
            cell = cells_in(bit)[0]
            distinct.setdefault((harvests[cell], AROUND[cell] & state.built), cell)
    cells = list(distinct.values())
    richest = [max(cells, key=lambda cell: harvests[cell][kind]) for kind in RESOURCES[:3]]
    return list(dict.fromkeys([*cells[:most], *richest]))


def _builds(state: State, weights: Weights, breadth: Breadth) -> Iterator[Build]:
    """The best few buildings, each paid for in the best way and on its best cell."""
    seat, sites = state.seat, _sites(state)

    def rated(move: Build) -> tuple[float, Build]:
        after = _after(state, move)
        return prospects(after, seat, town_of(after), weights), move

    ways: dict[str, list[Build]] = {}
    for make, by, offers, _ in RULES[state.rules].list_builds(state, ()):
        for offer in offers:
            build = make(by, offer, sites[0])
            assert isinstance(build, Build)
            ways.setdefault(build.tile, []).append(build)
    best = [max(map(rated, _cheapest(state, each)), key=itemgetter(0)) for each in ways.values()]
    for _, build in nlargest(breadth.buildings, best, key=itemgetter(0)):
        sited = [
            replace(build, cell=cell)
            for cell in _sites_for(state, build.tile, sites, breadth.sites)
        ]
        yield max(sited, key=lambda move: expected_lead(_after(state, move), seat, weights))


def _cheapest(state: State, builds: list[Build]) -> Iterator[Build]:
    """A few ways to build one tile: buying least, with a card, and by the least useful worker."""
    order = _workers(state)[::-1]
    builds.sort(
        key=lambda b: (b.buy.cubes, not b.card, order.index(b.worker) if b.worker in order else 9)
    )
    return islice((b for b in builds if b.buy == NOTHING or b.buy.cubes == builds[0].buy.cubes), 3)


def _sites(state: State) -> list[str]:
    """The empty cells, first those with the best cells and the player's own buildings around."""
    own, best = state.player.built, town_of(state).cells[: 2 * state.box.seating.workers]
    busy = sum(bit for _, bit in best)

    def appeal(cell: str) -> float:
        company = (AROUND[cell] & own).bit_count() + (BESIDE[cell] & own).bit_count()
        return (AROUND[cell] & busy).bit_count() + company / 3 - bool(BIT[cell] & busy) / 2

    return sorted(cells_in(state.empty), key=appeal, reverse=True)


def _sites_for(state: State, tile: str, sites: list[str], most: int) -> list[str]:
    """The best sites in general, and the best for a bonus of this building or of an earlier one."""
    box, own = state.box, state.player.built
    bonus = box.tiles[tile].building.game_end
    wanted = state.empty if bonus and bonus.per == "adjacent_empty_cell" else own
    halls = sum(
        BIT[cell] for cell, lot in state.lots.items() if box.tiles[lot.tile].building.game_end
    )
    special = [max(sites, key=lambda cell: (AROUND[cell] & wanted).bit_count())]
    special += [cell for cell in sites if AROUND[cell] & halls & own][:2]
    return list(dict.fromkeys([*sites[:most], *special]))


def best_feeding(state: State) -> Move:
    prices = Prices(state)

    def worth(move: Move) -> float:
        scored = [fact for fact in decide(state, move) if isinstance(fact, Scored)]
        achieved = sum(f.points for f in scored if f.why == "objective" and f.seat == state.seat)
        return achieved + rate_move(state, prices, move)

    return max(legal_moves(state), key=worth)
