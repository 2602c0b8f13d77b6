"""What happens on the day, from the director's words to the record's body."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import check_pairable, seated
from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events import tournament as stored
from littletown.events.errors import InvalidInput
from littletown.events.text import check_name, check_text


def late_entry(
    tournament: Tournament, name: str, bot: str | None = None, player: str | None = None
) -> stored.Entered:
    """A returning entrant is found by name, and keeps their bot and their player's id."""
    if known := tournament.find(check_name(name)):
        return stored.Entered(stored.Entrant(known.name, bot or known.bot, known.player))
    return stored.Entered(stored.Entrant(check_name(name), bot, player))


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


def renaming(tournament: Tournament, name: str, to: str) -> stored.Renamed:
    return stored.Renamed(tournament.player(name).name, check_name(to))


def hand_pairing(
    tournament: Tournament, tables: Sequence[Sequence[str]], byes: Collection[str], reason: str
) -> stored.Paired:
    """Each table is in turn order. The byes must be named, so that nobody gets one by a slip."""
    check_pairable(tournament)
    paired = seated(tournament, [[tournament.player(name) for name in table] for table in tables])
    named = {tournament.player(name).name for name in byes}
    if forgotten := [name for name in paired.byes if name not in named]:
        more = f" and {len(forgotten) - 5} more" if forgotten[5:] else ""
        who = ", ".join(forgotten[:5]) + more
        raise InvalidInput("bad-pairing", f"give a table or a bye to {who}")
    if extra := sorted(named - set(paired.byes)):
        cause = "they have a table, or are no longer in the tournament"
        raise InvalidInput("bad-pairing", f"{extra[0]} can't have a bye: {cause}")
    return replace(paired, by_hand=True, reason=_reason(reason))


def taking_back(tournament: Tournament, reason: str) -> stored.Unpaired:
    """`Director.take_back` also checks that no game of the round has a move."""
    return stored.Unpaired(tournament.round().number, _reason(reason))


def pause(tournament: Tournament, reason: str = "") -> stored.RoundPaused:
    return stored.RoundPaused(tournament.round().number, reason and _reason(reason))


def resumption(tournament: Tournament) -> stored.RoundResumed:
    return stored.RoundResumed(tournament.round().number)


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
