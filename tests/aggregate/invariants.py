"""What must hold at every position. `python -m tests.aggregate.invariants N` plays N games."""

import random
import sys
from collections import Counter

from littletown.aggregate import Game
from littletown.aggregate.position.box import fresh_decks
from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.state import BANK
from littletown.aggregate.rules import decide
from littletown.events import parse_move
from littletown.events.goods import Goods
from littletown.events.records import VARIANTS
from tests.games import NAMES


def check(state):
    box, players = state.box, state.players
    artisans = [artisan for player in players for artisan in player.row if artisan]
    on_cards = Goods.of(cube for artisan in artisans for cube in artisan.cubes)
    everything = sum((player.stock for player in players), state.supply + on_cards)
    assert everything == Goods(
        *[box.pack.supply] * 4, BANK + box.pack.starting_coins * len(players)
    )
    assert all(goods.covers(Goods()) for goods in [state.supply, *(p.stock for p in players)])

    cards = [card for deck in state.decks.values() for card in deck]
    cards += [artisan.card.id for artisan in artisans]
    assert Counter(cards) == Counter(card for deck in fresh_decks(box).values() for card in deck)

    taken = [mask for player in players for mask in (player.built, player.working)]
    assert sum(taken) + state.empty == box.grass
    assert sum(mask.bit_count() for mask in [*taken, state.empty]) == box.grass.bit_count()
    always = sum(tile.building.always for tile in box.tiles.values())
    assert sum(state.market.values()) + len(state.lots) == box.pack.market_size + always
    for player in players:
        assert len(player.tiles) <= box.seating.houses
        assert len(player.hand + player.achieved) == box.seating.objectives
        assert player.score == sum(fact.points for fact in player.points)


def busy_move(game, chance):
    """Any legal move, but each kind as often as another and `end` last, to reach rich positions."""
    moves = game.legal_moves
    sample = [chance.choice(moves) for _ in range(6)]
    kinds = {type(move): move for move in sample if str(move).split()[0] not in ("end", "cycle")}
    return chance.choice(list(kinds.values())) if kinds and chance.random() < 0.8 else sample[0]


def positions(variant, players, seed):
    """Each position of a random game, with the move that was made there."""
    chance = random.Random(seed)
    game = Game.new(NAMES[:players], variant, seed=seed, board=1 + seed % 2)
    while not game.finished:
        move = busy_move(game, chance)
        yield game, move
        game = game.play(move)


def check_game(variant, players, seed):
    folded = None
    for game, move in positions(variant, players, seed):
        folded = folded or game._state.copy()
        assert folded == game._state
        assert parse_move(str(move)) == move
        apply(folded, decide(game._state, move))
        folded.moves += 1
        check(folded)
    assert folded.phase == "over"
    assert min(folded.places) == 1
    return folded.moves


if __name__ == "__main__":
    games = int(sys.argv[1])
    moves = sum(check_game(VARIANTS[n % 3], 2 + n // 3 % 3, n) for n in range(games))
    print(f"{games:,} games and {moves:,} moves broke no invariant")
