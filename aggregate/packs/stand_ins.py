"""The entries of a pack whose values were made up, for want of the printed ones."""

from collections.abc import Collection

from littletown.aggregate.packs.model import Building, Card, Objective, Pack
from littletown.events.goods import counted, listed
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


def stand_ins_in_play(
    pack: Pack, variant: Variant, market: Collection[str] | None, hands: Collection[str] | None
) -> str:
    """Such as `2 buildings and 72 cards`, or empty. `None` stands for whatever can be dealt.

    Give `hands` only if they are public: the words would tell which objectives were dealt.
    """
    offered = [b for b in pack.buildings if market is None or b.always or b.id in market]
    tags = [tag for building in offered for tag in building.tags * (building.always or 1)]
    if hands is None:
        hands = [
            o.id for o in pack.objectives if all(tags.count(t) >= n for t, n in o.needs.items())
        ]
    entries = [entry.rpartition(".") for entry in stand_ins(pack, variant)]
    offered_ids = {building.id for building in offered}
    found = {
        "building": [id for part, _, id in entries if part == "buildings" and id in offered_ids],
        "objective": [id for part, _, id in entries if part == "objectives" and id in hands],
        "card": [id for part, _, id in entries if part.endswith(".cards")],
    }
    return listed(
        f"the {noun} {ids[0]}" if len(ids) == 1 and noun != "card" else counted(len(ids), noun)
        for noun, ids in found.items()
        if ids
    )
