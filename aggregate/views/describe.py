"""Buildings, cards and objectives in a few words, worked out from their numbers."""

from littletown.aggregate.packs.goals import describe_objective as describe_objective
from littletown.aggregate.packs.model import ROMAN as ROMAN
from littletown.aggregate.packs.model import Amounts, Bonus, Building, Card, Option
from littletown.aggregate.packs.words import AGAIN, PER
from littletown.events.goods import RESOURCES, Resource, counted


def deck_name(deck: str) -> str:
    kind, level = deck.split()
    return f"{kind.title()} {ROMAN[int(level)]}"


def describe_amounts(amounts: Amounts | None, cubes: tuple[Resource, ...] = ()) -> str:
    """`cubes` are those on the card, where it is in someone's row."""
    if amounts is None:
        return ""
    counts = {kind: getattr(amounts, kind) for kind in RESOURCES}
    unknown = []
    for index, count in enumerate((amounts.cube1, amounts.cube2)):
        if index < len(cubes):
            counts[cubes[index]] += count
        elif count:
            unknown.append(f"{count} as cube {index + 1}")
    parts = [f"{count} {kind}" for kind, count in counts.items() if count] + unknown
    parts += [f"{amounts.any} any"] if amounts.any else []
    parts += [counted(amounts.coins, "coin")] if amounts.coins else []
    parts += [counted(amounts.vp, "point")] if amounts.vp else []
    return ", ".join(parts)


def describe_cost(cost: Amounts) -> str:
    return describe_amounts(cost) or "free"


def describe_option(option: Option, cubes: tuple[Resource, ...] = ()) -> str:
    if option.again:
        return AGAIN
    pay, gain, discount = (
        describe_amounts(part, cubes) for part in (option.pay, option.gain, option.discount)
    )
    parts = [f"save {discount}"] if discount else []
    if pay:
        parts.append(f"{pay} → {gain or 'nothing'}")
    elif gain:
        parts.append(f"gain {gain}")
    if option.times > 1:
        parts.append(f"up to {option.times} times")
    return ", ".join(parts) or "nothing"


def describe_building(building: Building) -> str:
    parts = [describe_option(building.effect)] if building.effect else []
    if building.round_end:
        parts.append(_bonus("each round", building.round_end))
    if building.visit:
        also = " and terrain" if building.visit == "everything" else ""
        parts.append(f"each round: use adjacent buildings{also}")
    if building.game_end:
        parts.append(_bonus("at the end", building.game_end))
    return "; ".join(parts)


def describe_card(card: Card, cubes: tuple[Resource, ...] = ()) -> str:
    options = " or ".join(describe_option(option, cubes) for option in card.options)
    return f"{options}; {_bonus('at the end', card.game_end)}" if card.game_end else options


def _bonus(when: str, bonus: Bonus) -> str:
    return f"{when}: {counted(bonus.vp, 'point')} per {PER[bonus.per]}"
