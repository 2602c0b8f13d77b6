"""Packs: all the numbers of a game, how they are read and merged, and what they may be."""
