"""The rules: packs, the deal, state, legal moves, `decide` and `evolve`."""

from littletown.aggregate.engine.game import Game

__all__ = ["Game"]
