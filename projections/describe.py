"""Buildings, cards and objectives in a few words, worked out from their numbers."""

from littletown.aggregate.packs.model import Amounts, Bonus, Building, Card, Objective, Option
from littletown.aggregate.packs.tags import MEANINGS
from littletown.events.goods import RESOURCES, Resource, counted

ROMAN = ("", "I", "II", "III", "IV")

_PER = {
    "adjacent_worker": "adjacent worker",
    "adjacent_own_building": "own adjacent building",
    "adjacent_empty_cell": "adjacent empty cell",
    "artisan": "artisan",
    "gather_artisan": "Gather artisan",
    "build_artisan": "Build artisan",
    "commonest_cube": "cube of your commonest kind",
}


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
        return "use a space again"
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


def describe_tag(tag: str) -> str:
    """The words after "buildings" that pick out those with this tag."""
    if tag not in MEANINGS:
        return f"of the {tag.replace('-', ' ')} kind"
    return f"that {MEANINGS[tag]}{' (not fields)' if tag == 'wheat' else ''}"


def describe_objective(objective: Objective) -> str:
    least, most = objective.at_least, objective.at_most
    if least is None:
        number = f"at most {most}" if most else "no"
    elif most is None:
        number = f"{least}+"
    else:
        number = f"exactly {most}" if least == most else f"{least} to {most}"
    kind = f"{objective.kind.title()} " if objective.kind else ""
    level = f" of level {ROMAN[objective.level]} or above" if objective.level > 1 else ""
    tag = f" {describe_tag(objective.tag)}" if objective.tag else ""
    return {
        "coins": f"hold {number} coins",
        "buildings": f"own {number} buildings{tag}",
        "connected_buildings": f"own {number} buildings joined by their sides",
        "buildings_over_workers": f"own {number} more buildings than workers",
        "food_per_worker": f"hold {number} food for each worker",
        "terrains_bordered": f"border {number} kinds of terrain, each with its own building",
        "fish_feasts": f"feed every worker fish in {number} rounds",
        "turn_buildings_used": f"use {number} buildings in one turn",
        "turn_scoring_buildings": f"use {number} buildings that give points in one turn",
        "turn_resources_gained": f"gain {number} resources in one turn",
        "turn_mixed_payments": f"pay {number} buildings with different resources in one turn",
        "turn_fresh_payments": f"pay {number} buildings with a resource gained in that turn",
        "artisans": f"have {number} {kind}artisans{level}",
    }[objective.measure]


def _bonus(when: str, bonus: Bonus) -> str:
    return f"{when}: {counted(bonus.vp, 'point')} per {_PER[bonus.per]}"
