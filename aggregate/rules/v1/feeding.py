"""Feeding the workers at the end of a round."""

from functools import lru_cache

from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import Choices, just
from littletown.aggregate.rules.model import Facts
from littletown.aggregate.rules.v1.paying import check_resources, pay, purchases
from littletown.events.errors import IllegalMove
from littletown.events.facts import Fed, Scored
from littletown.events.goods import Goods, counted
from littletown.events.moves import Feed


def plain_feeding(state: State) -> Goods:
    """What a bare `feed` means: fish first, then wheat, and nothing bought."""
    stock, workers = state.players[state.seat].stock, state.box.seating.workers
    fish = min(stock.fish, workers)
    return Goods(fish=fish, wheat=min(stock.wheat, workers - fish))


def decide_feed(state: State, move: Feed) -> Facts:
    player, workers = state.players[state.seat], state.box.seating.workers
    food = plain_feeding(state) if move.food is None else move.food
    check_resources("feed", food)
    if food.wood or food.stone:
        raise IllegalMove("not-food", "workers eat only fish and wheat")
    unfed = workers - food.food
    if unfed < 0:
        raise IllegalMove(
            "too-much-food", f"{player.name} has {workers} workers, and this feeds {food.food}"
        )
    yield from pay(state, food, move.buy, "feed", "")
    if unfed and player.stock.food:
        kept = Goods(fish=player.stock.fish, wheat=player.stock.wheat)
        raise IllegalMove(
            "keeps-food",
            f"{player.name} can't leave {counted(unfed, 'worker')} unfed while keeping {kept}",
        )
    yield Fed(state.seat, food, unfed, food.fish == workers)
    if penalty := unfed * state.box.pack.hunger_penalty:
        yield Scored(state.seat, -penalty, "hunger")


def list_feedings(state: State) -> Choices:
    stock, workers = state.players[state.seat].stock, state.box.seating.workers
    can_buy = min(stock.coins // state.box.pack.resource_price, workers)
    return just(_feedings(workers, stock.within(Goods(fish=workers, wheat=workers)), can_buy))


@lru_cache(maxsize=1024)
def _feedings(workers: int, stock: Goods, can_buy: int) -> tuple[Feed, ...]:
    meals = [
        Goods(fish=fish, wheat=wheat)
        for fish in range(workers, -1, -1)
        for wheat in range(workers - fish, -1, -1)
    ]
    feedings = [
        Feed(food, buy)
        for food in meals
        for buy in purchases(food, stock, can_buy)
        if food.food == workers or food - buy == stock
    ]
    return tuple(sorted(feedings, key=lambda feed: feed.buy.cubes))
