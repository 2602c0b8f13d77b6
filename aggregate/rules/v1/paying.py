"""Paying, buying and gaining."""

from functools import lru_cache
from itertools import combinations_with_replacement, product

from littletown.aggregate.position.box import Effect
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.model import Facts
from littletown.events.errors import IllegalMove
from littletown.events.facts import Gained, GainedFrom, Paid, PaidFor, Scored
from littletown.events.goods import NOTHING, RESOURCES, Goods, counted, listed

Payment = tuple[Goods, Goods]
"""What a move says under `pay`, and under `buy`."""

_FOR_FREE: tuple[Payment, ...] = ((NOTHING, NOTHING),)


def pay(
    state: State, price: Goods, buy: Goods, why: PaidFor, what: str, toll: int = 0
) -> tuple[Paid, ...]:
    """The payment of `price`, if the player can afford it with `toll` on top."""
    due, bought = price, None
    if buy != NOTHING:
        check_resources("buy", buy)
        if not price.covers(buy):
            raise IllegalMove(
                "nothing-to-buy",
                f"`buy` replaces part of a payment, but {_subject(why, what)} costs {price}, "
                f"so {buy} can't be bought",
            )
        due, bought = price - buy + Goods(coins=buy.cubes * state.box.pack.resource_price), buy
    stock = state.players[state.seat].stock
    if not stock.covers(due) or stock.coins < due.coins + toll:
        raise _cannot_afford(state, _subject(why, what), price, buy, toll)
    return (Paid(state.seat, due, why, what, bought),) if due != NOTHING else ()


def gain(state: State, goods: Goods, why: GainedFrom, what: str = "") -> tuple[Gained, ...]:
    if goods == NOTHING:
        return ()
    if state.supply.covers(goods):
        return (Gained(state.seat, goods, why, what),)
    left = goods.within(state.supply)
    return (Gained(state.seat, left, why, what, short=goods - left),)


def reward(state: State, effect: Effect, take: Goods, times: int, card: bool, what: str) -> Facts:
    goods = effect.gain if times == 1 else effect.gain * times
    if take != NOTHING:
        goods += take
    yield from gain(state, goods, "card" if card else "building", what)
    if effect.vp:
        yield Scored(state.seat, effect.vp * times, "card" if card else "building", what)


def check_resources(clause: str, goods: Goods) -> None:
    """Notation can't say otherwise, but a `Move` that a program made can."""
    if goods.coins or not goods.covers(NOTHING):
        raise IllegalMove("not-resources", f"`{clause}` lists only resources")


def check_choice(clause: str, chosen: Goods, count: int, subject: str) -> None:
    """That a move names exactly `count` resources for the `any` of an effect."""
    if chosen == NOTHING and not count:
        return
    check_resources(clause, chosen)
    if not count:
        raise IllegalMove(
            "no-choice", f"{subject} leaves no choice of resources here: leave out `{clause}`"
        )
    if chosen.cubes != count:
        example = Goods(wood=count).notation()
        raise IllegalMove(
            "wrong-choice",
            f"{subject} needs `{clause}` with {counted(count, 'resource')} of your choice, "
            f"as in `{clause} {example}`, and this move names {chosen.cubes}",
        )


@lru_cache(maxsize=128)
def handfuls(count: int) -> tuple[Goods, ...]:
    """Every way to choose `count` resources."""
    return tuple(map(Goods.of, combinations_with_replacement(RESOURCES, count)))


def payments(state: State, price: Goods, any: int = 0, toll: int = 0) -> tuple[Payment, ...]:
    """Every way in which the player can pay `price` and `any` resources more."""
    stock = state.players[state.seat].stock
    spare = stock.coins - price.coins - toll
    if spare < 0:
        return ()
    units = price.cubes + any
    if not units:
        return _FOR_FREE
    # Stock above `most` can't change the answer, and capping it makes most calls hit the cache.
    most = price + Goods(any, any, any, any) if any else price
    can_buy = spare // state.box.pack.resource_price
    return _payments(price, any, stock.within(most), can_buy if can_buy < units else units)


@lru_cache(maxsize=8192)
def _payments(price: Goods, any: int, stock: Goods, can_buy: int) -> tuple[Payment, ...]:
    return tuple(
        (chosen, buy)
        for chosen in handfuls(any)
        for buy in purchases(price + chosen, stock, can_buy)
    )


def purchases(price: Goods, stock: Goods, can_buy: int) -> tuple[Goods, ...]:
    """Every `buy` of at most `can_buy` resources that lets `stock` pay the rest of `price`."""
    lacking = price.beyond(stock).without_coins()
    if lacking.cubes > can_buy:
        return ()
    return _purchases(price, lacking, min(can_buy, price.cubes))


@lru_cache(maxsize=8192)
def _purchases(price: Goods, lacking: Goods, can_buy: int) -> tuple[Goods, ...]:
    spare = can_buy - lacking.cubes
    ranges = [
        range(least, min(most, least + spare) + 1)
        for least, most in zip(lacking.counts, price.counts, strict=True)
    ]
    return tuple(Goods(*counts) for counts in product(*ranges) if sum(counts) <= can_buy)


def _subject(why: PaidFor, what: str) -> str:
    return {
        "build": what,
        "building": f"using the {what}",
        "card": f"using card {what}",
        "artisan": f"card {what}",
        "cycle": "cycling a deck",
        "feed": "this feeding",
    }[why]


def _cannot_afford(state: State, subject: str, price: Goods, buy: Goods, toll: int) -> IllegalMove:
    name, stock, rate = state.player.name, state.player.stock, state.box.pack.resource_price
    costs = [str(price)] if price else []
    costs += [f"a toll of {counted(toll, 'coin')}"] if toll else []
    kinds = [kind for kind in RESOURCES if price[kind]]
    has = [f"{stock[kind]} {kind}" for kind in kinds]
    if price.coins or toll or buy:
        has.append(counted(stock.coins, "coin"))
    elif len(kinds) == 1:
        has = [str(stock[kinds[0]])]
    message = f"{subject} costs {' plus '.join(costs)} and {name} has {listed(has)}"

    lacking = price.beyond(stock).without_coins()
    coins = lacking.cubes * rate
    if lacking and stock.coins >= price.coins + toll + coins:
        verb = "say" if buy else "add"
        message += f"; {verb} `buy {lacking.notation()}` to pay {counted(coins, 'coin')}"
    elif wanted := lacking or buy:
        needed = counted(price.coins + toll + wanted.cubes * rate, "coin")
        message += f"; buying {wanted} would take {needed} in all, and {name} has {stock.coins}"
    return IllegalMove("cannot-afford", message)
