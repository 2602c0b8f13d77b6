"""The Action phase of Artisans: using a card beside the worker."""

from littletown.aggregate.position.box import Effect
from littletown.aggregate.position.grid import AROUND, BIT, cells_in
from littletown.aggregate.position.state import Artisan, State, cards_beside
from littletown.aggregate.rules.choices import Choices, just
from littletown.aggregate.rules.model import Facts
from littletown.aggregate.rules.v1.gathering import (
    check_gathering,
    check_reach,
    exchanges,
    use_building,
)
from littletown.aggregate.rules.v1.paying import (
    Payment,
    check_choice,
    gain,
    handfuls,
    pay,
    payments,
    reward,
)
from littletown.events.errors import IllegalMove
from littletown.events.facts import CardUsed
from littletown.events.goods import Goods
from littletown.events.moves import Kind, UseCard


def check_artisans(state: State) -> None:
    if not state.box.cards:
        raise IllegalMove("not-artisans", "the base game has no artisan cards")
    if state.phase == "visit":
        raise IllegalMove("visit", "no artisan takes part in a visit")


def card_beside(state: State, slot: int) -> Artisan | None:
    worker = state.turn.worker
    if slot not in (worker, worker + 1):
        raise IllegalMove(
            "not-beside",
            f"worker {worker} stands between cards {worker} and {worker + 1}, "
            f"not beside card {slot}",
        )
    return state.players[state.seat].row[slot - 1]


def matching_card(state: State, slot: int, action: Kind) -> Artisan:
    artisan = card_beside(state, slot)
    if artisan is None:
        raise IllegalMove("blank-card", f"card {slot} is a blank")
    if artisan.card.kind != action:
        raise IllegalMove(
            "wrong-kind",
            f"card {slot} is a {artisan.card.kind.title()} card, "
            f"and this turn's action is {action.title()}",
        )
    return artisan


def chosen_option(state: State, slot: int, option: int, action: Kind) -> tuple[str, Effect]:
    """The card's id, and the effect that the move picks."""
    check_artisans(state)
    artisan = matching_card(state, slot, action)
    count = len(artisan.effects)
    if count == 1 and option:
        raise IllegalMove("wrong-option", f"card {slot} has one option: leave out `option`")
    if count > 1 and not 1 <= option <= count:
        raise IllegalMove(
            "wrong-option",
            f"card {slot} has {count} options: say `option 1` to `option {count}`",
        )
    return artisan.card.id, artisan.effects[(option or 1) - 1]


def decide_card(state: State, move: UseCard) -> Facts:
    check_artisans(state)
    if state.turn.action == "build":
        raise IllegalMove("not-gathering", "a Build card is named in the `build` move itself")
    check_gathering(state, "use a card")
    if state.turn.card:
        raise IllegalMove("already-used", f"card {state.turn.card} was already used this turn")
    card, effect = chosen_option(state, move.card, move.option, "gather")
    yield CardUsed(state.seat, move.card, card)
    if effect.again:
        yield from _repeat(state, move, card)
        return
    if move.again:
        raise IllegalMove("no-choice", f"this option of card {move.card} repeats no space")

    times = 1 if effect.times == 1 else min(max(move.pay.cubes, 1), effect.times)
    if effect.times > 1 and times != move.pay.cubes:
        raise IllegalMove(
            "wrong-choice",
            f"card {move.card} needs `pay` with 1 to {effect.times} resources of your choice, "
            f"and this move names {move.pay.cubes}",
        )
    subject = f"card {move.card}"
    check_choice("pay", move.pay, effect.pay_any * times, subject)
    check_choice("take", move.take, effect.gain_any * times, subject)
    yield from pay(state, effect.pay + move.pay, move.buy, "card", card)
    yield from reward(state, effect, move.take, times, True, card)


def _repeat(state: State, move: UseCard, card: str) -> Facts:
    cell = move.again
    if not cell:
        raise IllegalMove("wrong-choice", f"card {move.card} repeats a space: say `again CELL`")
    check_reach(state, cell)
    if cell in state.box.terrain:
        if move.pay or move.take or move.buy:
            raise IllegalMove("no-choice", f"{cell} gives its resource with nothing to choose")
        yield from gain(state, state.box.terrain[cell], "card", card)
    elif state.turn.used & BIT[cell]:
        yield from use_building(state, cell, move)
    else:
        raise IllegalMove(
            "not-used", f"`again` takes terrain or a building used this turn, and {cell} is neither"
        )


def list_cards(state: State, around: str) -> list[Choices]:
    turn = state.turn
    choices: list[Choices] = []
    for slot, option, effect in cards_beside(state.players[state.seat], turn.worker, "gather"):
        if effect.again:
            terrain = cells_in(AROUND[around] & ~state.box.grass)
            choices.append(just([UseCard(slot, option, cell) for cell in terrain]))
            for cell in cells_in(turn.used):
                choices.append((_card, (slot, option, cell), *exchanges(state, cell)))
            continue
        for times in range(1, effect.times + 1):
            ways = payments(state, effect.pay, effect.pay_any * times)
            takes = handfuls(effect.gain_any * times)
            choices.append((_card, (slot, option, None), ways, takes))
    return choices


def _card(named: tuple[int, int, str | None], payment: Payment, take: Goods) -> UseCard:
    return UseCard(*named, payment[0], take, payment[1])
