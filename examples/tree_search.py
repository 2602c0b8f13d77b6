"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Each descent guesses the hidden objectives and decks afresh, and all the guesses share one tree.

littletown simulate --bots examples/tree_search.py:TreeSearch,random
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log, sqrt, tanh
from random import Random
from typing import Any

from littletown.aggregate import Game
from littletown.events import Move
from littletown.projections import View


@dataclass
class Node:
    """A move by `player`. `chances` counts the descents in which it was legal."""

    player: str
    visits: int = 0
    chances: int = 0
    reward: float = 0.0
    children: dict[Move, "Node"] = field(default_factory=dict)

    def promise(self) -> float:
        return self.reward / self.visits + 0.5 * sqrt(log(self.chances) / self.visits)


class TreeSearch:
    def __init__(self, pack: Any = None, seed: int = 0, descents: int = 100) -> None:
        self.pack, self.chance, self.descents = pack, Random(seed), descents

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        if len(moves) == 1:
            return moves[0]
        root = Node("")
        for _ in range(self.descents):
            guess = Game.from_view(view, seed=self.chance.getrandbits(32), pack=self.pack)
            self.descend(root, guess)
            root.visits += 1
        tried = root.children
        return max(tried, key=lambda move: (tried[move].visits, tried[move].reward))

    def descend(self, node: Node, game: Game) -> None:
        path, last_round = [], game.round
        while game.to_move and (not path or node.visits):
            legal = set(game.legal_moves) if node.children else set()
            known = {move: child for move, child in node.children.items() if move in legal}
            move = self.chance.choice(game.legal_moves)
            # There can be thousands of moves, so a node takes on more only as it is visited more.
            if move not in known and len(known) <= 2 * sqrt(node.visits):
                known[move] = node.children[move] = Node(game.to_move)
            else:
                move = max(known, key=lambda move: known[move].promise())
            for child in known.values():
                child.chances += 1
            node, game = known[move], game.play(move)
            path.append(node)
        # Random play says little about later rounds, so the playout stops with this one.
        while not game.finished and game.round == last_round:
            game = game.play(self.chance.choice(game.legal_moves))
        for node in path:
            scores = game.scores
            node.reward += tanh((scores.pop(node.player) - max(scores.values())) / 10)
            node.visits += 1
