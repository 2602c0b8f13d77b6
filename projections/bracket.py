"""A knockout's rounds by name, and any tournament's champion."""

from collections.abc import Sequence

from msgspec import Struct

from littletown.aggregate.tournament.state import Tournament
from littletown.projections.standings import Standing
from littletown.projections.table_view import TableView, table_view

_LAST_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")


class BracketRound(Struct, frozen=True):
    """A round that is still to come has no tables, since each is seeded when it is paired."""

    round: int
    name: str
    tables: tuple[TableView, ...] = ()
    byes: tuple[str, ...] = ()


class Champion(Struct, frozen=True):
    """`walkover` says that the last opponent did not play."""

    name: str
    walkover: bool = False


def bracket(tournament: Tournament) -> tuple[BracketRound, ...]:
    if tournament.terms.system != "knockout":
        return ()
    size = tournament.terms.table
    rounds = []
    for round in tournament.rounds:
        field = len(round.byes) + sum(len(table.players) for table in round.tables)
        tables = tuple(table_view(tournament, table) for table in round.tables)
        name = _name(round.number, field, size)
        rounds.append(BracketRound(round.number, name, tables, round.byes))
    field = len(tournament.regulations.remaining(tournament)) + len(tournament.open_tables)
    while field > 1 and not tournament.stopped and len(rounds) != tournament.terms.rounds:
        rounds.append(BracketRound(len(rounds) + 1, _name(len(rounds) + 1, field, size)))
        field = -(-field // size)
    return tuple(rounds)


def champion(tournament: Tournament, standings: Sequence[Standing]) -> Champion | None:
    """The one winner of a finished tournament. A knockout that was cut short has none."""
    first, second = standings[:2]
    if not tournament.finished or first.rank == second.rank:
        return None
    if tournament.terms.system != "knockout":
        return Champion(first.name) if tournament.rounds else None
    if [player.name for player in tournament.regulations.remaining(tournament)] != [first.name]:
        return None
    last = tournament.rounds[-1] if tournament.rounds else None
    final = last.tables[0] if last and len(last.tables) == 1 and not last.byes else None
    return Champion(first.name, walkover=final is None or len(final.results) < 2)


def _name(number: int, field: int, size: int) -> str:
    to_go = 1
    while size**to_go < field:
        to_go += 1
    if to_go <= len(_LAST_ROUNDS):
        return _LAST_ROUNDS[to_go - 1]
    return f"Round of {size**to_go}" if size == 2 else f"Round {number}"
