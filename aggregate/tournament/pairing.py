"""The next round. It follows from the log alone, down to the ids of its games."""

from typing import Literal

from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest
from littletown.events.errors import Conflict
from littletown.events.tournament import Paired, Seating

Status = Literal["waiting", "playing", "finished"]


def status(tournament: Tournament) -> Status:
    """It is `waiting` when the next round can be paired."""
    if tournament.open_tables:
        return "playing"
    over = tournament.stopped or len(tournament.rounds) == tournament.terms.rounds
    return (
        "finished" if over or len(tournament.regulations.remaining(tournament)) < 2 else "waiting"
    )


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
    groups = tournament.regulations.pair(tournament)
    tables = (
        Seating(tuple(player.name for player in group), _games(tournament, number, len(group)))
        for number, group in enumerate(groups, 1)
    )
    byes = (player.name for player in tournament.regulations.byes(tournament, groups))
    return Paired(len(tournament.rounds) + 1, tuple(tables), tuple(byes))


def _games(tournament: Tournament, table: int, size: int) -> tuple[str, ...]:
    """The ids of a table's games. They follow from the log, so a retry makes no second game."""
    count = 0 if tournament.terms.cardboard else size if tournament.terms.mirrored else 1
    return tuple(digest(f"{tournament.head} {table} {k}".encode())[:12] for k in range(count))
