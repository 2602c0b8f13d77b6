"""What goods are worth to the player to move, in points, by rule of thumb.

`greedy` and `search` keep their choices for a seed, and a tie can turn on a sum's last bit. So the
order of the arithmetic here, in `follow_ups.py` and `placement.py` must stay as it is.
"""

from functools import lru_cache

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Effect
from littletown.aggregate.position.state import State
from littletown.events.goods import Goods

MATERIAL = 1.2
SPARE = 0.3
"""A material that there is no house, time or need to build with."""
PLENTY = 6
STORED_FOOD = 1.2
COIN = 0.55
URGENCY = 0.25
"""How much less missing food matters for each worker who could still fetch it."""


class PriceList:
    """`short` is the food that the player lacks, and `meal` what each cube of that is worth."""

    __slots__ = ("any", "coin", "food", "meal", "of_effect", "short", "stone", "wood")

    def __init__(
        self, wood: float, stone: float, food: float, meal: float, short: int, coin: float
    ) -> None:
        self.wood, self.stone, self.food, self.coin = wood, stone, food, coin
        self.meal, self.short = meal, short
        self.any = max(wood, stone, meal if short > 0 else food)
        self.of_effect = _Effects(self)

    def of(self, change: Goods) -> float:
        """`change` may be below zero in any kind."""
        worth = change.wood * self.wood + change.stone * self.stone + change.coins * self.coin
        if food := change.fish + change.wheat:
            short = self.short
            meals = (short if short > 0 else 0) - (short - food if short > food else 0)
            return worth + (meals * self.meal + (food - meals) * self.food)
        return worth


class _Effects(dict[Effect, float]):
    """What one use of a building or card is worth before anything is chosen, worked out once."""

    def __init__(self, prices: PriceList) -> None:
        self._prices = prices

    def __missing__(self, effect: Effect) -> float:
        prices = self._prices
        choices = effect.gain_any * prices.any - effect.pay_any * min(prices.wood, prices.stone)
        worth = self[effect] = effect.vp + prices.of(effect.gain - effect.pay) + choices
        return worth


def prices_for(state: State) -> PriceList:
    player, pack, seating = state.players[state.seat], state.box.pack, state.box.seating
    stock, has_house = player.stock, len(player.tiles) < seating.houses
    short = seating.workers - stock.fish - stock.wheat
    return _price_list(
        pack,
        # A worker who is about to be placed can't also spend what that placing brings.
        len(player.free) - (state.turn.action is None and state.phase == "work"),
        state.round == pack.rounds,
        has_house and stock.wood < PLENTY,
        has_house and stock.stone < PLENTY,
        short > -seating.workers,
        short,
    )


@lru_cache(maxsize=4096)
def _price_list(
    pack: Pack,
    free: int,
    last_round: bool,
    needs_wood: bool,
    needs_stone: bool,
    needs_food: bool,
    short: int,
) -> PriceList:
    has_turns = free > 0 or not last_round
    spare = SPARE if has_turns else 0.0
    food = STORED_FOOD if needs_food and not last_round else spare
    return PriceList(
        wood=MATERIAL if has_turns and needs_wood else spare,
        stone=MATERIAL if has_turns and needs_stone else spare,
        food=food,
        meal=max(pack.hunger_penalty - URGENCY * free, food),
        short=short,
        coin=max(COIN if has_turns else 0.0, 1 / pack.coins_per_point),
    )


def toll_price(state: State, prices: PriceList) -> float:
    """A toll is coins lost, and coins that one of the rivals gains."""
    return state.box.pack.toll * (prices.coin * (1 + 1 / (len(state.players) - 1)))


def turns_left(state: State) -> int:
    """How many workers the player has yet to place, after the one of this turn."""
    placing = state.turn.action is None and state.phase == "work"
    later = (state.box.pack.rounds - state.round) * state.box.seating.workers
    return len(state.players[state.seat].free) - placing + later
