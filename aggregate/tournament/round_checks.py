"""When a round may be paired, by rule or by hand, taken back, and paused."""

from collections import Counter

from msgspec.structs import replace

from littletown.aggregate.tournament.model import Group
from littletown.aggregate.tournament.pairing import check_pairable, pair_round, seated
from littletown.aggregate.tournament.state import Tournament
from littletown.events import tournament as stored
from littletown.events.errors import Conflict, InvalidInput, quoted


def check_pairing(tournament: Tournament, paired: stored.Paired) -> None:
    if not paired.by_hand:
        return _check_same(paired, pair_round(tournament))
    check_pairable(tournament)
    groups = [[tournament.player(name) for name in table.players] for table in paired.tables]
    _check_groups(tournament, groups)
    if paired != replace(seated(tournament, groups), by_hand=True, reason=paired.reason):
        raise Conflict("wrong-pairing", "the round's number, byes or games don't fit its tables")
    return None


def check_taking_back(tournament: Tournament, number: int) -> None:
    """Only the games know of moves at an open table, so the director checks for those."""
    round = tournament.round(number)
    if number < len(tournament.rounds):
        raise Conflict("round-paired", f"round {number + 1} has been paired since")
    for table in round.tables:
        moved = any(each.moves for name in table.players for each in table.conduct(name))
        if moved or table.source not in (None, "forfeit"):
            raise Conflict("round-begun", f"{table} has been played, so the pairing stands")


def check_pause(tournament: Tournament, number: int, *, pausing: bool) -> None:
    if not tournament.round(number).open_tables:
        raise Conflict("round-over", f"round {number} is over")
    if pausing and tournament.paused:
        raise Conflict("paused", f"round {number} is already paused")
    if not pausing and not tournament.paused:
        raise Conflict("not-paused", f"round {number} is not paused")


def _check_groups(tournament: Tournament, groups: list[Group]) -> None:
    terms = tournament.terms
    if not groups or not all(2 <= len(group) <= terms.table for group in groups):
        sizes = "2" if terms.table == 2 else f"2 to {terms.table}"
        raise InvalidInput("bad-pairing", f"a round needs tables, each with {sizes} players")
    knockout = terms.system == "knockout"
    still_in = set(tournament.regulations.remaining(tournament) if knockout else tournament.active)
    for player, count in Counter(player for group in groups for player in group).items():
        if count > 1:
            raise InvalidInput("bad-pairing", f"{player.name} is seated twice")
        if player not in still_in:
            why = "has withdrawn" if player.withdrawn else "is knocked out"
            raise InvalidInput("bad-pairing", f"{player.name} {why}")
    if terms.system == "round-robin" and terms.table == 2:
        for one, other in groups:
            if other.seed in one.met:
                raise InvalidInput("bad-pairing", f"{one.name} and {other.name} have already met")


def _check_same(found: stored.Paired, expected: stored.Paired) -> None:
    if found == expected:
        return
    difference = "its number, byes, games or count of tables differ"
    for number, (one, other) in enumerate(zip(expected.tables, found.tables, strict=False), 1):
        if one.players != other.players:
            seated = ", ".join(map(quoted, other.players[:5]))
            difference = f"table {number} should seat {', '.join(one.players)}, and seats {seated}"
            break
    raise Conflict("wrong-pairing", f"round {expected.round} is not paired by rule: {difference}")
