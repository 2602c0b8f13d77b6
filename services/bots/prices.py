"""What goods are worth to the player to move, in points, by rule of thumb."""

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


class Prices:
    """`turns` is how many workers the player has yet to place, and `short` the food they lack."""

    __slots__ = ("any", "coin", "food", "meal", "short", "stone", "toll", "turns", "wood")

    def __init__(self, state: State) -> None:
        player, pack, seating = state.players[state.seat], state.box.pack, state.box.seating
        stock, rounds = player.stock, pack.rounds - state.round
        # A worker who is about to be placed can't also spend what that placing brings.
        free = len(player.free) - (state.phase == "work" and state.turn.action is None)
        self.turns = free + rounds * seating.workers
        spare = SPARE if self.turns else 0.0
        material = MATERIAL if self.turns and len(player.tiles) < seating.houses else spare
        self.wood = material if stock.wood < PLENTY else spare
        self.stone = material if stock.stone < PLENTY else spare
        self.short = seating.workers - stock.fish - stock.wheat
        self.food = STORED_FOOD if rounds and self.short > -seating.workers else spare
        self.meal = max(pack.hunger_penalty - URGENCY * free, self.food)
        self.coin = max(COIN if self.turns else 0.0, 1 / pack.coins_per_point)
        # A toll is a coin lost, and a coin that one of the rivals gains.
        self.toll = self.coin * (1 + 1 / (len(state.players) - 1))
        self.any = max(self.wood, self.stone, self.meal if self.short > 0 else self.food)

    def of_food(self, change: int) -> float:
        """What it is worth to have that much more food, or less."""
        meals = max(self.short, 0) - max(self.short - change, 0)
        return meals * self.meal + (change - meals) * self.food

    def of(self, change: Goods) -> float:
        """`change` may be below zero in any kind."""
        worth = change.wood * self.wood + change.stone * self.stone + change.coins * self.coin
        food = change.fish + change.wheat
        return worth + self.of_food(food) if food else worth

    def of_effect(self, effect: Effect) -> float:
        """One use of a building or card, before anything is chosen."""
        cheapest = min(self.wood, self.stone)
        choices = effect.gain_any * self.any - effect.pay_any * cheapest
        return effect.vp + self.of(effect.gain - effect.pay) + choices
