"""Pairing and scoring, version 2: what differs from version 1. No result here may ever change."""

from msgspec.structs import replace

from littletown.aggregate.tournament.v1 import V1
from littletown.aggregate.tournament.v2 import pairing, scoring

V2 = replace(
    V1,
    pair=pairing.pair,
    byes=pairing.byes,
    withdraw=scoring.withdraw,
    match_results=scoring.match_results,
    awards=scoring.awards,
    tallies=scoring.tallies,
    criteria=("withdrawal", "round", "withdrawal", "points", "opposition", "wins", "score"),
    records_conduct=True,
    keeps_final_ranks=True,
)
