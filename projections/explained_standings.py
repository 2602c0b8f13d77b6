"""The standings as people see them: rated, with what lies behind each total and rank."""

from collections.abc import Iterator
from itertools import zip_longest

from msgspec.structs import asdict

from littletown.aggregate.tournament.model import Competitor, Totals
from littletown.aggregate.tournament.state import Tournament
from littletown.events.goods import counted
from littletown.projections.ratings import ratings
from littletown.projections.standings import Standing, standings

_AHEAD_BY = {
    "round": "went further",
    "withdrawal": "did not withdraw",
    "opposition": "had stronger opponents",
    "wins": "won more games",
    "score": "scored more in games",
}


class RatedStanding(Standing, frozen=True):
    """`tie_break` is what puts this row above the next, if that has as many points or more.

    `explanation` says in words where points came from without a game, and how a tie was broken.
    """

    rating: float
    uncertainty: float
    bot: bool
    forfeit_wins: int = 0
    no_shows: int = 0
    faults: int = 0
    tie_break: str | None = None
    explanation: str = ""


def rated_standings(tournament: Tournament) -> tuple[RatedStanding, ...]:
    rated = ratings(tournament)
    tallies = tournament.regulations.tallies(tournament)
    rows = standings(tournament, tallies)
    explained = []
    for row, below in zip_longest(rows, rows[1:]):
        player = tournament.players[row.name]
        tables = player.tables.values()
        forfeit_wins = sum(len(t.results) == 1 and t.results[0].name == row.name for t in tables)
        no_shows = sum(row.name in table.absent for table in tables)
        faults = sum(each.faults for table in tables for each in table.conduct(row.name))
        sentences = list(_sentences(tournament, player, forfeit_wins, no_shows, faults))
        tie_break = (
            _tie_break(tournament, tallies[row.name], tallies[below.name]) if below else None
        )
        if tie_break:
            sentences.append(f"Ahead of {below.name}: {_AHEAD_BY[tie_break]}.")
        explained.append(
            RatedStanding(
                **asdict(row),
                **rated[row.name]._asdict(),
                bot=bool(player.bot),
                forfeit_wins=forfeit_wins,
                no_shows=no_shows,
                faults=faults,
                tie_break=tie_break,
                explanation=" ".join(sentences),
            )
        )
    return tuple(explained)


def _tie_break(tournament: Tournament, upper: Totals, lower: Totals) -> str | None:
    if upper.points > lower.points:
        return None
    parts = zip(tournament.regulations.criteria, upper.merit, lower.merit, strict=True)
    differing = [name for name, one, other in parts if one != other]
    # Leading a knockout comes from going further, unless a withdrawal overturned that.
    if "round" in differing:
        index = tournament.regulations.criteria.index("round")
        if upper.merit[index] > lower.merit[index]:
            return "round"
    return differing[0] if differing else None


def _sentences(
    tournament: Tournament, player: Competitor, forfeit_wins: int, no_shows: int, faults: int
) -> Iterator[str]:
    if player.annulled:
        yield "Withdrew, so their results count for nobody."
    elif player.withdrawn:
        yield "Withdrew."
    if player.byes:
        worth = "no points" if tournament.terms.system == "round-robin" else "a win"
        yield f"{counted(player.byes, 'bye')}, worth {worth}{' each' * (player.byes > 1)}."
    if forfeit_wins:
        yield f"{counted(forfeit_wins, 'win')} by forfeit."
    if no_shows:
        yield f"{counted(no_shows, 'table')} forfeited."
    if faults:
        yield f"{counted(faults, 'turn')} lost to the bot's faults."
    for penalty in player.penalties:
        change = "taken off" if penalty.points > 0 else "given back"
        yield f"{counted(abs(penalty.points), 'point')} {change}: {penalty.reason.rstrip('.')}."
