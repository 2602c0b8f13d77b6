"""What buildings and cards score at the end of a round and of the game, and who wins."""

from littletown.aggregate.packs.model import Bonus
from littletown.aggregate.position.grid import AROUND
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.model import Facts
from littletown.events.facts import Ended, Scored
from littletown.events.goods import Goods


def round_scores(state: State) -> Facts:
    for cell, lot in state.lots.items():
        bonus = state.box.tiles[lot.tile].building.round_end
        if bonus and (points := bonus_points(state, bonus, lot.owner, AROUND[cell])):
            yield Scored(lot.owner, points, "round_end", lot.tile)


def final_scores(state: State) -> Facts:
    for cell, lot in state.lots.items():
        bonus = state.box.tiles[lot.tile].building.game_end
        if bonus and (points := bonus_points(state, bonus, lot.owner, AROUND[cell])):
            yield Scored(lot.owner, points, "building_end", lot.tile)
    for seat, player in enumerate(state.players):
        for artisan in filter(None, player.row):
            bonus = artisan.card.game_end
            if bonus and (points := bonus_points(state, bonus, seat, 0)):
                yield Scored(seat, points, "card_end", artisan.card.id)
        if points := player.stock.coins // state.box.pack.coins_per_point:
            yield Scored(seat, points, "coins")


def bonus_points(state: State, bonus: Bonus, owner: int, around: int) -> int:
    player = state.players[owner]
    artisans = [artisan for artisan in player.row if artisan is not None]
    match bonus.per:
        case "adjacent_worker":
            count = sum((around & anyone.working).bit_count() for anyone in state.players)
        case "adjacent_own_building":
            count = (around & player.built).bit_count()
        case "adjacent_empty_cell":
            count = (around & state.empty).bit_count()
        case "artisan":
            count = len(artisans)
        case "gather_artisan":
            count = sum(artisan.card.kind == "gather" for artisan in artisans)
        case "build_artisan":
            count = sum(artisan.card.kind == "build" for artisan in artisans)
        case "commonest_cube":
            count = max(Goods.of(cube for artisan in artisans for cube in artisan.cubes).counts)
    return count * bonus.vp


def ending(state: State) -> Ended:
    """Ties share a place. Those who resigned come last, and the first to do so last of all."""
    standing = [
        (0, state.withdrawn.index(seat)) if seat in state.withdrawn else (1, player.score)
        for seat, player in enumerate(state.players)
    ]
    return Ended(tuple(1 + sum(other > own for other in standing) for own in standing))
