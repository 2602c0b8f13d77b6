"""The few cells on which a building is worth trying."""

from heapq import nlargest

from littletown.aggregate.position.grid import AROUND, BESIDE, BIT, cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES
from littletown.services.bots.expert.town import town_of


def ranked_sites(state: State) -> list[str]:
    """The empty cells, first those with busy cells and the player's own buildings around."""
    own, ranked = state.player.built, town_of(state).ranked[state.seat]
    best, good = sum(ranked[:3]), sum(ranked[:7])

    def appeal(cell: str) -> float:
        around = AROUND[cell]
        company = (around & own).bit_count() + (BESIDE[cell] & own).bit_count()
        busy = (around & best).bit_count() + (around & good).bit_count()
        still_open = (around & best & state.empty).bit_count()
        return busy + still_open / 2 + company / 3 - bool(BIT[cell] & best)

    return sorted(cells_in(state.empty), key=appeal, reverse=True)


def sites_for(state: State, tile: str, sites: list[str], most: int) -> list[str]:
    """The best of the ranked `sites` for a bonus or an objective, and the first `most` of them."""
    box, own, chosen = state.box, state.player.built, []
    building = box.tiles[tile].building
    if building.game_end and building.game_end.per == "adjacent_empty_cell":
        quiet = state.empty & ~sum(town_of(state).traffic)
        chosen = nlargest(most, sites, key=lambda cell: (AROUND[cell] & quiet).bit_count())
    elif building.game_end or building.visit:
        chosen = nlargest(most, sites, key=lambda cell: (AROUND[cell] & own).bit_count())
    for cell, lot in state.lots.items():
        built = box.tiles[lot.tile].building
        if built.game_end or built.visit:
            # A neighbour may add to the player's own bonus, or spoil a rival's.
            near = [site for site in sites if BIT[site] & AROUND[cell]]
            chosen += near[: most // 3 + (lot.owner == state.seat)]
    if most > 1:
        chosen += _sites_for_objectives(state, sites)
    return list(dict.fromkeys([*chosen, *sites[:most]]))


def _sites_for_objectives(state: State, sites: list[str]) -> list[str]:
    """For each objective, the best of the sites where a building would bring it nearest."""
    measure, trial, chosen = RULES[state.rules].measure, state.copy(), []
    for objective in map(state.box.objectives.__getitem__, state.player.hand):
        if objective.measure in ("connected_buildings", "terrains_bordered"):
            reached = {}
            for cell in sites:
                trial.player.built = state.player.built | BIT[cell]
                reached[cell] = measure(trial, state.seat, objective)
            chosen.append(max(sites, key=reached.__getitem__))
    return chosen
