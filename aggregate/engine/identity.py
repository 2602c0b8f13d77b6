"""What makes two positions the same: all that bears on the rest of the game, and nothing else."""

from collections.abc import Hashable

from msgspec.structs import astuple, replace

from littletown.aggregate.position.state import Player, State


def position_key(state: State) -> Hashable:
    """It leaves out the number of moves, their order, and what each point was scored for."""
    box, lots = state.box, state.lots
    # The order of building counts only for this: an owner's visits follow it.
    visits = [cell for cell, lot in lots.items() if box.tiles[lot.tile].building.visit]
    over = state.phase == "over"
    return (
        (box.pack.hash, box.variant, box.board, state.rules),
        (state.round, state.phase, None if over else state.seat, state.moves > 0),
        tuple(map(_player_key, state.players)),
        (state.supply.counts, frozenset(state.market.items()), frozenset(state.decks.items())),
        (frozenset(lots.items()), tuple(sorted(visits, key=lambda cell: lots[cell].owner))),
        astuple(replace(state.turn, lost=False)),
        (state.withdrawn, state.places),
    )


def _player_key(player: Player) -> Hashable:
    return (
        (player.name, player.score, player.stock, player.free, player.working, player.feasts),
        (frozenset(player.hand), frozenset(player.achieved)),
        tuple([artisan and (artisan.card.id, artisan.cubes) for artisan in player.row]),
    )
