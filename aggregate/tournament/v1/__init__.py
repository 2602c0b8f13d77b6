"""Pairing and scoring, version 1. Audits recompute both, so no result here may ever change."""

from littletown.aggregate.tournament.model import Competition, Competitor, Group, Regulations
from littletown.aggregate.tournament.v1 import knockout, round_robin, scoring, seating, swiss

_REMAINING = {
    "swiss": swiss.remaining,
    "round-robin": round_robin.remaining,
    "knockout": knockout.remaining,
}
_PAIR = {"swiss": swiss.pair, "round-robin": round_robin.pair, "knockout": knockout.pair}


def _remaining(tournament: Competition) -> list[Competitor]:
    return _REMAINING[tournament.terms.system](tournament)


def _pair(tournament: Competition) -> list[Group]:
    return _PAIR[tournament.terms.system](tournament)


def _byes(tournament: Competition, groups: list[Group]) -> list[Competitor]:
    seated = {player for group in groups for player in group}
    return [p for p in tournament.regulations.remaining(tournament) if p not in seated]


V1 = Regulations(
    remaining=_remaining,
    pair=_pair,
    byes=_byes,
    note_seats=seating.note_seats,
    forfeit=scoring.forfeit,
    withdraw=scoring.withdraw,
    match_results=scoring.match_results,
    table_points=scoring.points_for,
    awards=scoring.awards,
    points=scoring.total_points,
    winner=knockout.winner,
    tallies=scoring.tallies,
    criteria=("round", "points", "opposition", "wins", "score"),
    records_conduct=False,
)
