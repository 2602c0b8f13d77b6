"""The best whole turns from a position. Limits count moves tried, so no clock changes a choice."""

from collections.abc import Iterator
from heapq import nlargest
from operator import attrgetter, itemgetter, mul
from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES, advance, decide, legal_moves
from littletown.events.facts import Scored
from littletown.events.moves import Build, Cycle, End, Gather, Move, Use
from littletown.services.bots.expert.features import holdings, stage
from littletown.services.bots.expert.judgement import (
    Weights,
    as_seen,
    expected_lead,
    fitted_weights,
)
from littletown.services.bots.expert.sites import ranked_sites, sites_for
from littletown.services.bots.expert.stock import outlook_of, stock_features
from littletown.services.bots.expert.town import haul, town_of
from littletown.services.bots.expert.worth import COIN, effect_worth, goods_worth
from littletown.services.bots.follow_ups import rate_move
from littletown.services.bots.prices import prices_for


class Breadth(NamedTuple):
    """How many placements are tried."""

    cells: int
    buildings: int
    sites: int
    deepened: int
    """The best placements, which are tried again with the other workers and more lines."""


WIDE = Breadth(cells=7, buildings=3, sites=5, deepened=2)
NARROW = Breadth(cells=3, buildings=1, sites=1, deepened=0)
FOLLOW_UPS = 16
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
    gathers = [Gather(cell, workers[0]) for cell in _cells(state, weights, breadth.cells)]
    placements = [*gathers, *_builds(state, weights, breadth)]
    lines = [_tried(state, move, weights, width=1) for move in placements]
    for line in nlargest(breadth.deepened, lines, key=_lead):
        first = line.moves[0]
        if isinstance(first, Gather):
            lines += [_tried(state, Gather(first.cell, w), weights, width=2) for w in workers[:3]]
    return sorted(lines, key=_lead, reverse=True)


def _after(state: State, move: Move) -> State:
    after = state.copy()
    advance(after, move)
    return after


def _tried(state: State, move: Move, weights: Weights, width: int) -> PlannedTurn:
    return _finished(_after(state, move), (move,), weights, width)


def _finished(state: State, moves: tuple[Move, ...], weights: Weights, width: int) -> PlannedTurn:
    """A beam search through the turn. It goes on past a loss, which may pay for a later gain.

    Steps are compared by the player's holdings alone, and only the best ends by the whole position.
    """
    seat, points = state.seat, weights[stage(state)]
    outlook = outlook_of(state, seat, town_of(state))
    rivals = [each for each in range(len(state.players)) if each != seat]

    def rough(after: State, played: tuple[Move, ...]) -> PlannedTurn:
        worth = after.player.score + sum(map(mul, points, holdings(after, seat, outlook)))
        tolls = sum([after.players[each].stock.coins for each in rivals]) * COIN / len(rivals)
        return PlannedTurn(worth - tolls, played, after)

    beam = [rough(state, moves)]
    ends = list(beam)
    while beam:
        reached: dict[object, PlannedTurn] = {}
        for line in beam:
            for move in _follow_ups(line.state):
                after = _after(line.state, move)
                turn, player = after.turn, after.player
                key = (turn.used, turn.card, player.stock, player.score, turn.recruited and move)
                if key not in reached:
                    reached[key] = rough(after, (*line.moves, move))
        # Of two ends that are as good, the longer comes first: a gift is never left lying.
        ends[:0] = reached.values()
        going_on = [line for line in reached.values() if not line.state.turn.upgrading]
        beam = nlargest(width, going_on, key=_lead)
    judged = [
        PlannedTurn(expected_lead(end.state, seat, weights), end.moves, end.state)
        for end in nlargest(width, ends, key=_lead)
    ]
    return max(judged, key=_lead)


def _follow_ups(state: State) -> list[Move]:
    """Cycling is left out: it pays for a card that nobody has seen."""
    moves = [move for move in legal_moves(state) if not isinstance(move, End | Cycle)]
    for move in moves:
        if isinstance(move, Use) and (lot := state.lots[move.cell]).owner == state.seat:
            effect = state.box.tiles[lot.tile].effect
            # What costs nothing and leaves no choice might as well come first.
            if effect and not (
                effect.pay or effect.pay_any or effect.gain_any or effect.gain.coins
            ):
                return [move]
    if len(moves) > FOLLOW_UPS:
        prices = prices_for(state)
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


def _cells(state: State, weights: Weights, most: int) -> list[str]:
    """The empty cells that promise most, with no two that reach the same things."""
    seat, town, points, placed = state.seat, town_of(state), weights[stage(state)], state.copy()
    placed.player.free = placed.player.free[1:]
    outlook, stock, supply = outlook_of(placed, seat, town), state.player.stock, state.supply
    rated: dict[object, tuple[float, int]] = {}
    for bit in town.ranked[seat]:
        spot = town.spots[bit]
        if bit & state.empty and (key := (spot.harvest, spot.uses)) not in rated:
            got = haul(spot, seat, stock)
            after = stock_features(outlook, stock + got.change.within(supply))
            # A building that the estimate passed over may yet serve a card or an objective.
            worth = got.points + sum(map(mul, points, after)) + len(spot.uses) / 4
            rated[key] = worth - len(got.paid) * COIN, bit
            if len(rated) == 3 * most:
                break
    return [cells_in(bit)[0] for _, bit in nlargest(most, rated.values())]


def _builds(state: State, weights: Weights, breadth: Breadth) -> Iterator[Build]:
    """The best few buildings, each paid for in the best way and on its best cell."""
    box, seat = state.box, state.seat
    ways: dict[str, list[Build]] = {}
    for make, by, offers, _ in RULES[state.rules].list_builds(state, ()):
        for offer in offers:
            build = make(by, offer, "")
            assert isinstance(build, Build)
            ways.setdefault(build.tile, []).append(build)
    if not ways:
        return
    sites, worths = ranked_sites(state), outlook_of(state, seat, town_of(state)).market.worths

    def promise(tile: str) -> float:
        bought = min(build.buy.cubes for build in ways[tile])
        return worths[tile] - goods_worth(box, box.tiles[tile].cost) / 2 - bought

    def rated(build: Build, cell: str) -> tuple[float, Build]:
        move = replace(build, cell=cell)
        return expected_lead(_after(state, move), seat, weights), move

    tried = []
    for tile in nlargest(2 * breadth.buildings, ways, key=promise):
        first, *others = sites_for(state, tile, sites, breadth.sites)
        paid = [rated(build, first) for build in _cheapest(state, ways[tile])]
        tried.append((*max(paid, key=itemgetter(0)), others))
    for lead, build, others in nlargest(breadth.buildings, tried, key=itemgetter(0)):
        yield max([(lead, build), *[rated(build, at) for at in others]], key=itemgetter(0))[1]


def _cheapest(state: State, builds: list[Build]) -> list[Build]:
    """Two ways to build one tile: buying least, with a card, and by the least useful worker."""
    order = _workers(state)[::-1]
    builds.sort(
        key=lambda b: (b.buy.cubes, not b.card, order.index(b.worker) if b.worker in order else 9)
    )
    return [build for build in builds[:2] if build.buy.cubes == builds[0].buy.cubes]


def best_feeding(state: State) -> Move:
    prices = prices_for(state)

    def worth(move: Move) -> float:
        scored = [fact for fact in decide(state, move) if isinstance(fact, Scored)]
        achieved = sum(f.points for f in scored if f.why == "objective" and f.seat == state.seat)
        return achieved + rate_move(state, prices, move)

    return max(legal_moves(state), key=worth)
