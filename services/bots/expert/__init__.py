"""The `expert` bot: it tries whole turns, and judges the positions that they leave.

`lookahead.py` chooses among the turns that `planning.py` finds. `features.py` says what counts in a
position, and `weights.json` how much. No code here names a building, card or objective.

`scripts/fit-expert` fits the weights by self-play. Run it after any change outside `lookahead.py`.
"""
