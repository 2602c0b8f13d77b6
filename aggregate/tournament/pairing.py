"""The next round. It follows from the log alone, down to the ids of its games.

Audits recompute it. A change that seats anyone differently needs a new `PAIRING` version, with
this one kept for the logs that pin it.
"""

from typing import Literal

from littletown.aggregate.tournament import knockout, round_robin, swiss
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest
from littletown.events.errors import Conflict
from littletown.events.tournament import Paired, Seating

Status = Literal["waiting", "playing", "finished"]

_SYSTEMS = {
    "swiss": (swiss.remaining, swiss.pair),
    "round-robin": (round_robin.remaining, round_robin.pair),
    "knockout": (knockout.remaining, knockout.pair),
}


def status(tournament: Tournament) -> Status:
    """It is `waiting` when the next round can be paired."""
    if tournament.open_tables:
        return "playing"
    remaining, _ = _SYSTEMS[tournament.terms.system]
    over = tournament.stopped or len(tournament.rounds) == tournament.terms.rounds
    return "finished" if over or len(remaining(tournament)) < 2 else "waiting"


def pair_round(tournament: Tournament) -> Paired:
    if waiting := tournament.open_tables:
        numbers = ", ".join(str(table.number) for table in waiting[:20])
        more = f" and {len(waiting) - 20} more" if len(waiting) > 20 else ""
        noun = "tables" if waiting[1:] else "table"
        raise Conflict(
            "round-unfinished",
            f"round {len(tournament.rounds)} still has no result at {noun} {numbers}{more}",
        )
    if status(tournament) == "finished":
        raise Conflict("tournament-finished", f"{tournament.name} has finished")
    remaining, pair = _SYSTEMS[tournament.terms.system]
    groups = pair(tournament)
    seated = {player for group in groups for player in group}
    tables = (
        Seating(tuple(player.name for player in group), _games(tournament, number, len(group)))
        for number, group in enumerate(groups, 1)
    )
    byes = (player.name for player in remaining(tournament) if player not in seated)
    return Paired(len(tournament.rounds) + 1, tuple(tables), tuple(byes))


def _games(tournament: Tournament, table: int, size: int) -> tuple[str, ...]:
    """Whoever makes these games, and however often, they are the same ones."""
    count = 0 if tournament.terms.cardboard else size if tournament.terms.mirrored else 1
    return tuple(digest(f"{tournament.head} {table} {k}".encode())[:12] for k in range(count))
