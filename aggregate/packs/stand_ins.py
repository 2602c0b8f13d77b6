"""The entries of a pack whose values were made up, for want of the printed ones."""

from littletown.aggregate.packs.model import Building, Card, Objective, Pack
from littletown.events.records import Variant


def stand_ins(pack: Pack, variant: Variant | None = None) -> list[str]:
    """Those that a game of `variant` can use, or all. Each is named like `buildings.mill`."""
    sections: dict[str, tuple[Building | Objective | Card, ...]] = {
        "buildings": tuple(b for b in pack.buildings if variant != "base" or not b.expansion),
        "objectives": tuple(o for o in pack.objectives if variant != "base" or not o.expansion),
    }
    for name, artisans in (("standard", pack.standard), ("advanced", pack.advanced)):
        if artisans and variant in (None, name):
            sections[f"{name}.cards"] = artisans.cards
    return [
        f"{section}.{entry.id}"
        for section, entries in sections.items()
        for entry in entries
        if entry.stand_in
    ]
