"""What a position promises each player, in points, by rule of thumb.

The weights are rounded from a regression of final scores on positions of bots' games, with the
built-in packs. The greedy bot's own prices did worse: they make too little of coins and tolls.
"""

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES
from littletown.events.facts import Scored

SPENT = 3
"""How many materials, or coins, a player can put to good use in one turn."""
PLENTY = 6
"""More of one material than this is spare."""
SPARE = 0.4
FOOD = 1.3
MATERIAL, MATERIAL_A_TURN = 0.3, 0.07
"""What a material that can be built with is worth over a spare one."""
COIN, COIN_A_TURN = 0.55, 0.1
"""What a coin that can be spent is worth over its points. Only the first few gain by the turn."""
EFFECT_A_TURN, HOUSE_A_TURN, LEVEL_A_TURN = 0.42, 0.06, 0.17
"""For a building that can be used, against a house that is gone, and for a level of a card."""
ROUND_END = 1.5
"""How much a building that scores in each round is taken to count, or a visit to bring."""
GAME_END = 0.75
"""The share that counts of what the end of the game would score now."""


def lead(state: State, seat: int) -> float:
    """By how much a seat can expect to beat the mean of the rivals who have not resigned."""
    points = outlook(state)
    rivals = [p for other, p in enumerate(points) if other not in (seat, *state.withdrawn)]
    return points[seat] - sum(rivals) / len(rivals)


def outlook(state: State) -> list[float]:
    """Each seat's score, and what its goods, buildings and cards have yet to bring.

    What the workers at home will earn is left out: it is the same however a turn is played.
    """
    points = [float(player.score) for player in state.players]
    if state.phase == "over":
        return points
    for fact in RULES[state.rules].final_scores(state):
        if isinstance(fact, Scored) and fact.why != "coins":
            points[fact.seat] += GAME_END * fact.points
    for seat, player in enumerate(state.players):
        turns = len(player.free) + (state.box.pack.rounds - state.round) * state.box.seating.workers
        points[seat] += _goods(state, seat, turns) + _works(state, seat, turns)
    return points


def _goods(state: State, seat: int, turns: int) -> float:
    player, pack, seating = state.players[seat], state.box.pack, state.box.seating
    stock, rounds = player.stock, pack.rounds - state.round
    builds = min(turns, seating.houses - len(player.tiles))
    useful = min(min(stock.wood, PLENTY) + min(stock.stone, PLENTY), SPENT * builds)
    materials = (MATERIAL + MATERIAL_A_TURN * turns) * useful
    extra = stock.food - seating.workers
    stored = min(extra, rounds * seating.workers)
    food = stored * (pack.hunger_penalty if extra < 0 and not player.free else FOOD)
    spare = SPARE * (stock.wood + stock.stone + extra - stored) if turns else 0.0
    coins = stock.coins / pack.coins_per_point + COIN * min(stock.coins, SPENT * turns)
    return materials + food + spare + coins + COIN_A_TURN * turns * min(stock.coins, SPENT)


def _works(state: State, seat: int, turns: int) -> float:
    player, rounds = state.players[seat], state.box.pack.rounds - state.round + 1
    worth = -HOUSE_A_TURN * turns * len(player.tiles)
    for id in player.tiles:
        building = state.box.tiles[id].building
        if building.effect:
            worth += EFFECT_A_TURN * turns
        if building.round_end:
            worth += building.round_end.vp * ROUND_END * rounds
        if building.visit:
            worth += ROUND_END * rounds
    # A card at an end of the row has one worker beside it, and any other has two.
    shares = (2 / 3, *[4 / 3] * (len(player.row) - 2), 2 / 3)
    levels = sum(a.card.level * share for a, share in zip(player.row, shares, strict=False) if a)
    return worth + levels * turns * LEVEL_A_TURN
