"""The questions that players and designers ask, answered from finished games."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from littletown.services.analysis.estimates import Mean, Rate, Wins, mean, rate, wins
from littletown.services.analysis.schema import Database
from littletown.services.analysis.selection import Filters, Skipped, choose
from littletown.services.analysis.tables import Tables

NOTE = (
    "These are correlations, not causes: a building may do well because strong players choose it. "
    "Intervals are 95%, so about one in twenty misses by chance."
)
_WINS = "[sum(win), count(*), avg(1 / seats)]"


class SeatStats(Struct, frozen=True):
    table: int
    seat: int
    wins: Wins
    score: Mean


class PieceStats(Struct, frozen=True):
    """`taken` is over the games that offered it, and `wins` over the seats that took it.

    The rest is what one copy gave its owner. `coins` include tolls, and no price is taken off.
    """

    id: str
    taken: Rate
    wins: Wins | None
    points: Mean | None
    resources: Mean | None
    coins: Mean | None


class ObjectiveStats(Struct, frozen=True):
    """All over the seats that were dealt it."""

    id: str
    achieved: Rate
    wins: Wins
    points: Mean


class CellStats(Struct, frozen=True):
    """`taken` is over all seats, `wins` over those that gathered here, `points` over turns here."""

    cell: str
    taken: Rate
    wins: Wins
    points: Mean


class BoardStats(Struct, frozen=True):
    board: str
    terrain: list[str]
    games: int
    cells: list[CellStats]


class RoundStats(Struct, frozen=True):
    """The score as the round ended. The last one has the final scoring."""

    table: int
    round: int
    score: Mean
    winners: Mean | None


class PlayerStats(Struct, frozen=True):
    name: str
    wins: Wins
    score: Mean


class Meeting(Struct, frozen=True):
    """How often `name` finished ahead of `opponent`. A tie counts half."""

    name: str
    opponent: str
    ahead: Wins
    margin: Mean


class PackUse(Struct, frozen=True):
    name: str
    hash: str
    games: int


class Stats(Struct, frozen=True):
    """Buildings, cards, objectives, cells and players come best first."""

    games: int
    moves: int
    filters: Filters
    skipped: Skipped
    left_out: list[str]
    packs: list[PackUse]
    seats: list[SeatStats]
    buildings: list[PieceStats]
    cards: list[PieceStats]
    objectives: list[ObjectiveStats]
    boards: list[BoardStats]
    rounds: list[RoundStats]
    players: list[PlayerStats]
    head_to_head: list[Meeting]
    note: str


def statistics(tables: Tables, filters: Filters) -> Stats:
    database = tables.database
    skipped = choose(database, filters, len(tables.left_out))
    ((games, moves),) = _ask(database, "SELECT count(*), coalesce(sum(moves), 0) FROM chosen")
    packs = "SELECT pack, pack_hash, count(*) FROM chosen GROUP BY ALL ORDER BY 3 DESC, 1, 2"
    return Stats(
        games=games,
        moves=moves,
        filters=filters,
        skipped=skipped,
        left_out=tables.left_out,
        packs=[PackUse(*row) for row in _ask(database, packs)],
        seats=_seats(database),
        buildings=_pieces(database, "buildings", "building", "coins + tolls"),
        cards=_pieces(database, "artisans", "card", "coins"),
        objectives=_objectives(database),
        boards=_boards(database),
        rounds=_rounds(database),
        players=_players(database),
        head_to_head=_meetings(database, both_ways=filters.player is not None),
        note=NOTE,
    )


def _ask(database: Database, query: str) -> list[tuple[Any, ...]]:
    return database.execute(query).fetchall()


def _of(value: str) -> str:
    return f"[count({value}), avg({value}), stddev_samp({value})]"


def _wins(found: list[float]) -> Wins:
    return wins(found[0], int(found[1]), found[2])


def _mean(found: list[float]) -> Mean:
    return mean(int(found[0]), found[1], found[2])


def _seats(database: Database) -> list[SeatStats]:
    query = f"SELECT seats, seat, {_WINS}, {_of('score')} FROM sample GROUP BY ALL ORDER BY 1, 2"
    return [
        SeatStats(table, seat, _wins(won), _mean(score))
        for table, seat, won, score in _ask(database, query)
    ]


def _pieces(database: Database, table: str, piece: str, coins: str) -> list[PieceStats]:
    query = f"""
        WITH copies AS (
            SELECT game, seat, win, seats, {piece} AS what, points, resources, {coins} AS coins
            FROM {table} JOIN sample USING (game, seat)
        ), offered AS (
            SELECT what, count(*) AS offered FROM offers JOIN chosen USING (game)
            WHERE kind = '{piece}' GROUP BY what
        ), owners AS (
            SELECT what, count(DISTINCT game) AS taken, {_WINS} AS won
            FROM (SELECT DISTINCT game, seat, win, seats, what FROM copies) GROUP BY what
        ), earnings AS (
            SELECT what, [{_of("points")}, {_of("resources")}, {_of("coins")}] AS earned
            FROM copies GROUP BY what
        )
        SELECT what, taken, offered, won, earned
        FROM offered LEFT JOIN owners USING (what) LEFT JOIN earnings USING (what) ORDER BY what
    """
    pieces = [
        PieceStats(id, rate(taken, offered), _wins(won), *map(_mean, earned))
        if taken
        else PieceStats(id, rate(0, offered), None, None, None, None)
        for id, taken, offered, won, earned in _ask(database, query)
    ]
    return sorted(pieces, key=lambda each: each.wins.standing if each.wins else (2, 0))


def _objectives(database: Database) -> list[ObjectiveStats]:
    # Where only the achieved ones are shown, every objective would seem always to score.
    query = f"""
        SELECT objective, count_if(achieved), count(*), {_WINS}, {_of("points")}
        FROM objectives JOIN sample USING (game, seat) WHERE shown = 'all' GROUP BY 1 ORDER BY 1
    """
    found = [
        ObjectiveStats(id, rate(achieved, dealt), _wins(won), _mean(points))
        for id, achieved, dealt, won, points in _ask(database, query)
    ]
    return sorted(found, key=lambda each: each.wins.standing)


def _boards(database: Database) -> list[BoardStats]:
    # `end` is left out, as the last one of a round brings the round's own scoring with it.
    query = f"""
        WITH turns AS (
            SELECT game, seat, any_value(cell) FILTER (kind = 'gather') AS cell,
                sum(points) AS points
            FROM moves WHERE phase = 'work' AND kind != 'end' GROUP BY game, seat, turn
        ), gathers AS (
            FROM turns JOIN sample USING (game, seat) WHERE cell IS NOT NULL
        ), gatherers AS (
            SELECT board, terrain, cell, {_WINS} AS won
            FROM (SELECT DISTINCT board, terrain, cell, game, seat, win, seats FROM gathers)
            GROUP BY ALL
        ), earnings AS (
            SELECT board, terrain, cell, {_of("points")} AS earned FROM gathers GROUP BY ALL
        ), boards AS (
            SELECT board, terrain, count(DISTINCT game) AS games, count(*) AS everyone
            FROM sample GROUP BY ALL
        )
        SELECT board, terrain, games, everyone, cell, won, earned
        FROM boards JOIN gatherers USING (board, terrain) JOIN earnings USING (board, terrain, cell)
        ORDER BY games DESC, board, terrain, cell
    """
    boards = defaultdict[tuple[str, str, int], list[CellStats]](list)
    for board, terrain, games, everyone, cell, won, earned in _ask(database, query):
        boards[board, terrain, games].append(
            CellStats(cell, rate(won[1], everyone), _wins(won), _mean(earned))
        )
    return [
        BoardStats(board, terrain.split("/"), games, sorted(cells, key=lambda c: c.wins.standing))
        for (board, terrain, games), cells in boards.items()
    ]


def _rounds(database: Database) -> list[RoundStats]:
    query = f"""
        SELECT seats, round, {_of("r.score")}, {_of("CASE WHEN place = 1 THEN r.score END")}
        FROM rounds r JOIN sample USING (game, seat) GROUP BY ALL ORDER BY 1, 2
    """
    return [
        RoundStats(table, round, _mean(score), _mean(winners) if winners[0] else None)
        for table, round, score, winners in _ask(database, query)
    ]


def _players(database: Database) -> list[PlayerStats]:
    query = f"SELECT name, {_WINS}, {_of('score')} FROM sample GROUP BY 1 ORDER BY 1"
    found = [PlayerStats(name, _wins(w), _mean(score)) for name, w, score in _ask(database, query)]
    return sorted(found, key=lambda each: each.wins.standing)


def _meetings(database: Database, *, both_ways: bool) -> list[Meeting]:
    query = f"""
        SELECT a.name, b.name, sum((sign(b.place - a.place) + 1) / 2), count(*),
            {_of("a.score - b.score")}
        FROM sample a JOIN players b USING (game)
        WHERE a.name {"!=" if both_ways else "<"} b.name GROUP BY ALL ORDER BY 4 DESC, 1, 2
    """
    return [
        Meeting(name, opponent, wins(ahead, n, 0.5), _mean(margin))
        for name, opponent, ahead, n, margin in _ask(database, query)
    ]
