"""What happens on the day, from the director's words to the record's body."""

from collections.abc import Collection, Mapping

from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events import tournament as stored
from littletown.events.errors import InvalidInput
from littletown.events.text import check_name, check_text


def late_entry(tournament: Tournament, name: str, bot: str | None = None) -> stored.Entered:
    """A returning entrant is found by name, and keeps the bot that they first entered with."""
    if known := tournament.find(check_name(name)):
        return stored.Entered(stored.Entrant(known.name, bot or known.bot))
    return stored.Entered(stored.Entrant(check_name(name), bot))


def withdrawal(tournament: Tournament, name: str, reason: str = "") -> stored.Left:
    return stored.Left(tournament.player(name).name, reason and _reason(reason))


def no_show(tournament: Tournament, name: str) -> stored.Missed:
    return stored.Missed(tournament.round().number, tournament.player(name).name)


def penalty(tournament: Tournament, name: str, points: int, reason: str) -> stored.Penalised:
    return stored.Penalised(tournament.player(name).name, points, _reason(reason))


def cardboard_result(
    tournament: Tournament, scores: Mapping[str, int], places: Mapping[str, int] | None = None
) -> stored.Reported:
    round = tournament.round().number
    table = _table_of(tournament, round, scores)
    return stored.Reported(round, table, results_from(tournament, scores, places))


def correction(
    tournament: Tournament,
    round: int,
    scores: Mapping[str, int],
    places: Mapping[str, int] | None,
    reason: str,
    absent: Collection[str] = (),
) -> stored.Corrected:
    """A stored correction omits absent players. The caller must name them, to catch slips."""
    table = tournament.table(round, _table_of(tournament, round, scores))
    results = results_from(tournament, scores, places)
    named = [result.name for result in results] + [tournament.player(n).name for n in absent]
    if sorted(named) != sorted(table.players):
        raise InvalidInput(
            "bad-result",
            f"{table} seats {', '.join(table.players)}: give each a score, or name them as absent",
        )
    return stored.Corrected(round, table.number, results, _reason(reason))


def early_end(reason: str) -> stored.Stopped:
    return stored.Stopped(_reason(reason))


def _table_of(tournament: Tournament, round: int, scores: Mapping[str, int]) -> int:
    """The names say which table it is, so nobody can put a result on the wrong one."""
    if not scores:
        raise InvalidInput("bad-result", "give the score of each player at the table")
    name = tournament.player(next(iter(scores))).name
    if table := tournament.round(round).table_of(name):
        return table.number
    raise InvalidInput("not-seated", f"{name} has no table in round {round}")


def _reason(reason: str) -> str:
    return check_text(reason, "the reason", limits.REASON_LENGTH)
