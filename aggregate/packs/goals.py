"""What an objective asks for, in words. Views show them, and so does an exported pack."""

from littletown.aggregate.packs.model import ROMAN, Objective
from littletown.aggregate.packs.tags import MEANINGS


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
