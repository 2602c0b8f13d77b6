"""The tags that follow from a building's cost and effect. Objectives look for them."""

from collections.abc import Iterator

from littletown.aggregate.packs.model import Amounts, Building, Option, Pack
from littletown.events.goods import listed

MEANINGS = {
    "wheat": "take or give wheat",
    "fish": "take or give fish",
    "coins": "take or give coins",
    "materials": "take or give wood or stone",
    "earns": "give coins",
    "scores": "give points",
    "consumes": "take resources",
    "mixed": "take different resources",
    "stone-built": "cost 3+ stone",
    "timber-built": "cost 3+ wood",
}
"""What the buildings with each tag do. The order is part of a pack's hash."""


def automatic_tags(building: Building) -> tuple[str, ...]:
    """A building that is `always` on offer, as the wheat field is, has none."""
    return () if building.always else _fitting(building)


def tag_warnings(pack: Pack) -> Iterator[str]:
    """Where tags that were typed by hand disagree with their building."""
    sought = {tag for goal in pack.objectives for tag in (goal.tag, *goal.needs)}
    for building in pack.buildings:
        place, fitting = f"buildings.{building.id}", _fitting(building)
        for tag in building.tags:
            if tag in MEANINGS and tag not in fitting:
                yield f"{place} has the tag {tag}, but doesn't {MEANINGS[tag]}"
        if lacking := [t for t in automatic_tags(building) if t in sought - {*building.tags}]:
            yield f"{place} lacks the tag {listed(lacking)}, so objectives overlook it"


def _fitting(building: Building) -> tuple[str, ...]:
    effect = building.effect or Option()
    pay, gain = effect.pay or Amounts(), effect.gain or Amounts()
    both = pay.goods + gain.goods
    fits = {
        "wheat": both.wheat,
        "fish": both.fish,
        "coins": both.coins,
        "materials": both.wood + both.stone,
        "earns": gain.coins,
        "scores": gain.vp,
        "consumes": pay.goods.cubes + pay.any,
        "mixed": sum(map(bool, pay.goods.counts)) + pay.any > 1,
        "stone-built": building.cost.stone >= 3,
        "timber-built": building.cost.wood >= 3,
    }
    return tuple(tag for tag in MEANINGS if fits[tag])
