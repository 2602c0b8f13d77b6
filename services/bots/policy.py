"""Rates moves by rule of thumb, without making them. `greedy` and the playouts choose by it.

It reads only what is public, so it can't act on a secret even when it is given a real state.
"""

from operator import itemgetter
from random import Random

from littletown.aggregate.position.box import DECKS, Effect
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Cycle, Feed, Hire, Move, Upgrade, Use, UseCard
from littletown.services.bots.placement import Rated, rated_placings
from littletown.services.bots.prices import Prices

CARD_USE = 0.12
"""The points that one more level on a card is taken to bring in each turn that is left."""


def greedy_move(state: State, chance: Random) -> Move:
    """The best-rated move. `chance` only breaks ties."""
    if state.phase == "work" and state.turn.action is None:
        return rated_placings(state, chance, 1)[0][1]
    moves = legal_moves(state)
    if len(moves) == 1:
        return moves[0]
    prices = Prices(state)
    return max(moves, key=lambda move: rate_move(state, prices, move))


def promising_moves(state: State, chance: Random, most: int) -> list[Rated]:
    """Up to `most` of the best-rated legal moves, with their ratings, best first."""
    if state.phase == "work" and state.turn.action is None:
        return rated_placings(state, chance, most)
    prices = Prices(state)
    rated = [(rate_move(state, prices, move), move) for move in legal_moves(state)]
    return sorted(rated, key=itemgetter(0), reverse=True)[:most]


def rate_move(state: State, prices: Prices, move: Move) -> float:
    """Roughly the points that the move gains over `end`."""
    if isinstance(move, Use):
        return _building(state, prices, move.cell, move)
    if isinstance(move, UseCard):
        return _card(state, prices, move)
    if isinstance(move, Hire | Upgrade):
        return _recruit(state, prices, move)
    if isinstance(move, Feed):
        pack, food = state.box.pack, move.food or NOTHING
        bought = move.buy.cubes * (pack.resource_price * prices.coin - prices.food)
        # Fish goes first, because more buildings take wheat.
        return food.food * pack.hunger_penalty - max(bought, move.buy.cubes / 10) + food.fish / 100
    return -1.0 if isinstance(move, Cycle) else 0.0


def _exchange(state: State, prices: Prices, effect: Effect, move: Use | UseCard) -> float:
    times = max(move.pay.cubes, 1) if effect.times > 1 else 1
    change = (effect.gain if times == 1 else effect.gain * times) - effect.pay
    if effect.pay_any or effect.gain_any:
        change += move.take - move.pay
    return effect.vp * times + _buying(state, prices, change, move.buy)


def _buying(state: State, prices: Prices, change: Goods, buy: Goods) -> float:
    if buy == NOTHING:
        return prices.of(change)
    return prices.of(change + buy) - buy.cubes * state.box.pack.resource_price * prices.coin


def _building(state: State, prices: Prices, cell: str, move: Use | UseCard) -> float:
    lot = state.lots[cell]
    effect = state.box.tiles[lot.tile].effect
    assert effect
    toll = 0 if lot.owner == state.seat else state.box.pack.toll
    return _exchange(state, prices, effect, move) - toll * prices.toll


def _card(state: State, prices: Prices, move: UseCard) -> float:
    if move.again in state.box.terrain:
        return prices.of(state.box.terrain[move.again])
    if move.again:
        return _building(state, prices, move.again, move)
    artisan = state.player.row[move.card - 1]
    assert artisan
    return _exchange(state, prices, artisan.effects[max(move.option, 1) - 1], move)


def _recruit(state: State, prices: Prices, move: Hire | Upgrade) -> float:
    old, action = state.player.row[move.card - 1], state.turn.action
    assert action
    had = old.card.level if old else 0
    level = had + 1 if isinstance(move, Upgrade) else 1
    card = state.box.cards[state.decks[DECKS[action, level]][0]]
    cost = card.cost.goods + Goods.of([move.cube]) if move.cube else card.cost.goods
    later = (level - had) * prices.turns * CARD_USE + (2 * card.game_end.vp if card.game_end else 0)
    worth = card.vp + later + _buying(state, prices, NOTHING - cost, move.buy)
    # A new card ends the Action phase, so whatever is still worth using has to come first.
    return worth / 1000 if worth > 0 else worth
