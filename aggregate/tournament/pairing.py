"""The next round. It follows from the log alone, down to the ids of its games."""

from collections.abc import Sequence
from typing import Literal

from littletown.aggregate.tournament.model import Group
from littletown.aggregate.tournament.state import Tournament
from littletown.events.canonical import digest
from littletown.events.errors import Conflict
from littletown.events.tournament import Paired, Seating

Status = Literal["waiting", "playing", "finished"]


def status(tournament: Tournament) -> Status:
    """It is `waiting` when the next round can be paired."""
    if tournament.open_tables:
        return "playing"
    return "finished" if tournament.finished else "waiting"


def pair_round(tournament: Tournament) -> Paired:
    check_pairable(tournament)
    return seated(tournament, tournament.regulations.pair(tournament))


def check_pairable(tournament: Tournament) -> None:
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


def seated(tournament: Tournament, groups: Sequence[Group]) -> Paired:
    """The next round with these tables. Whoever is left over has a bye."""
    tables = (
        Seating(tuple(player.name for player in group), _games(tournament, number, len(group)))
        for number, group in enumerate(groups, 1)
    )
    byes = (player.name for player in tournament.regulations.byes(tournament, list(groups)))
    return Paired(len(tournament.rounds) + 1, tuple(tables), tuple(byes))


def _games(tournament: Tournament, table: int, size: int) -> tuple[str, ...]:
    """The ids of a table's games. They follow from the log, so a retry makes no second game."""
    count = 0 if tournament.terms.cardboard else size if tournament.terms.mirrored else 1
    return tuple(digest(f"{tournament.head} {table} {k}".encode())[:12] for k in range(count))
