"""The rules, version 1: one file for each part of the rulebook.

A `decide_` function yields the facts of one move or raises `IllegalMove`. Each fact is applied
before the function goes on, so it always reads the state as it now stands. Beside it, a `list_`
function gives the same moves as `Choices`.
"""

from littletown.aggregate.rules.model import Rules
from littletown.aggregate.rules.v1 import (
    absence,
    building,
    deal,
    decide,
    feeding,
    objectives,
    scoring,
    upgrading,
)

V1 = Rules(
    version=1,
    deal=deal.deal,
    check_deal=deal.check_deal,
    first_state=deal.first_state,
    moves=decide.MOVES,
    advance=decide.advance,
    legal_moves=decide.legal_moves,
    list_builds=building.list_builds,
    list_actions=decide.list_actions,
    list_recruits=upgrading.list_recruits,
    list_feedings=feeding.list_feedings,
    spelled_out=decide.spelled_out,
    default_move=absence.default_move,
    resignation=absence.decide_resignation,
    achievements=objectives.achievements,
    measure=objectives.measure,
    round_scores=scoring.round_scores,
    final_scores=scoring.final_scores,
    ending=scoring.ending,
)
