"""The `expert` bot: it tries whole turns, and judges the positions that they leave.

`features.py` says what counts in a position, and `weights.json` how much. `scripts/fit-expert`
fits the weights by self-play. No code here names a building, card or objective.
"""
