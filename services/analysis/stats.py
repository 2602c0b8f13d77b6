"""The questions that players and designers ask, answered from finished games."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from littletown.services.analysis.comparisons import Compared, compare
from littletown.services.analysis.estimates import Mean, Rate, Wins, mean_from, mean_of, rate
from littletown.services.analysis.schema import Database
from littletown.services.analysis.selection import Filters, Skipped, choose
from littletown.services.analysis.tables import Tables
from littletown.services.analysis.time_use import TimeStats, time_stats, time_turns

NOTE = (
    "A mark is a correlation, not a cause. A choice may merely go with being ahead: whoever can "
    "afford a dear building, or achieves an objective, may have been winning already. "
    "Intervals are 95%, so about one in twenty misses by chance."
)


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
    name: str | None = None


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


class OpeningStats(Struct, frozen=True):
    """What a seat's first worker did. `taken` is over the seats that opened on this board."""

    board: str
    opening: str
    taken: Rate
    wins: Wins
    score: Mean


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
    """Buildings, cards, objectives, cells, openings and players come best first."""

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
    openings: list[OpeningStats]
    time: TimeStats
    comparisons: int


def statistics(tables: Tables, filters: Filters) -> Stats:
    database = tables.database
    skipped = choose(database, filters, len(tables.left_out))
    ((games, moves),) = _ask(database, "SELECT count(*), coalesce(sum(moves), 0) FROM chosen")
    packs = "SELECT pack, pack_hash, count(*) FROM chosen GROUP BY ALL ORDER BY 3 DESC, 1, 2"
    _find_openings(database)
    time_turns(database)
    won, comparisons = compare(database, both_ways=filters.player is not None)
    return Stats(
        games=games,
        moves=moves,
        filters=filters,
        skipped=skipped,
        left_out=tables.left_out,
        packs=[PackUse(*row) for row in _ask(database, packs)],
        seats=_seats(database, won["seats"]),
        buildings=_pieces(database, won["buildings"], "buildings", "building", "coins + tolls"),
        cards=_pieces(database, won["cards"], "artisans", "card", "coins"),
        objectives=_objectives(database, won["objectives"]),
        boards=_boards(database, won["cells"]),
        rounds=_rounds(database),
        players=_players(database, won["players"]),
        head_to_head=_meetings(database, won["head_to_head"]),
        note=NOTE,
        openings=_openings(database, won["openings"]),
        time=time_stats(database, won["paces"]),
        comparisons=comparisons,
    )


def _ask(database: Database, query: str) -> list[tuple[Any, ...]]:
    return database.execute(query).fetchall()


def _seats(database: Database, won: Compared) -> list[SeatStats]:
    query = f"SELECT seats, seat, {mean_of('score')} FROM sample GROUP BY ALL ORDER BY 1, 2"
    return [
        SeatStats(table, seat, won[table, seat], mean_from(score))
        for table, seat, score in _ask(database, query)
    ]


def _pieces(
    database: Database, won: Compared, table: str, piece: str, coins: str
) -> list[PieceStats]:
    query = f"""
        WITH copies AS (
            SELECT game, {piece} AS what, points, resources, {coins} AS coins
            FROM {table} JOIN sample USING (game, seat)
        ), offered AS (
            SELECT what, count(*) AS offered, string_agg(DISTINCT name, ' / ' ORDER BY name) AS name
            FROM offers JOIN chosen USING (game)
            WHERE kind = '{piece}' GROUP BY what
        ), earnings AS (
            SELECT what, count(DISTINCT game) AS taken,
                [{mean_of("points")}, {mean_of("resources")}, {mean_of("coins")}] AS earned
            FROM copies GROUP BY what
        )
        SELECT what, name, taken, offered, earned
        FROM offered LEFT JOIN earnings USING (what) ORDER BY what
    """
    pieces = []
    for id, name, taken, offered, earned in _ask(database, query):
        points, resources, income = map(mean_from, earned) if taken else (None, None, None)
        often = rate(taken or 0, offered)
        pieces.append(PieceStats(id, often, won.get((id,)), points, resources, income, name))
    return sorted(pieces, key=lambda each: each.wins.standing if each.wins else (2, 0, 0))


def _objectives(database: Database, won: Compared) -> list[ObjectiveStats]:
    # Where only the achieved ones are shown, every objective would seem always to score.
    query = f"""
        SELECT objective, count_if(achieved), count(*), {mean_of("points")}
        FROM objectives JOIN sample USING (game, seat) WHERE shown = 'all' GROUP BY 1 ORDER BY 1
    """
    found = [
        ObjectiveStats(id, rate(achieved, dealt), won[(id,)], mean_from(points))
        for id, achieved, dealt, points in _ask(database, query)
    ]
    # An objective that never scored won no game, however its holders did.
    return sorted(found, key=lambda each: (not each.achieved.count, each.wins.standing))


def _boards(database: Database, won: Compared) -> list[BoardStats]:
    # `end` is left out, as the last one of a round brings the round's own scoring with it.
    query = f"""
        WITH turns AS (
            SELECT game, seat, any_value(cell) FILTER (kind = 'gather') AS cell,
                sum(points) AS points
            FROM moves WHERE phase = 'work' AND kind != 'end' GROUP BY game, seat, turn
        ), gathers AS (
            FROM turns JOIN sample USING (game, seat) WHERE cell IS NOT NULL
        ), earnings AS (
            SELECT board, terrain, cell, {mean_of("points")} AS earned FROM gathers GROUP BY ALL
        ), boards AS (
            SELECT board, terrain, count(DISTINCT game) AS games, count(*) AS everyone
            FROM sample GROUP BY ALL
        )
        SELECT board, terrain, games, everyone, cell, earned
        FROM boards JOIN earnings USING (board, terrain)
        ORDER BY games DESC, board, terrain, cell
    """
    boards = defaultdict[tuple[str, str, int], list[CellStats]](list)
    for board, terrain, games, everyone, cell, earned in _ask(database, query):
        wins = won[board, terrain, cell]
        boards[board, terrain, games].append(
            CellStats(cell, rate(wins.n, everyone), wins, mean_from(earned))
        )
    return [
        BoardStats(board, terrain.split("/"), games, sorted(cells, key=lambda c: c.wins.standing))
        for (board, terrain, games), cells in boards.items()
    ]


def _find_openings(database: Database) -> None:
    """Makes the temporary table `openings`. A fork's belong to its parent."""
    database.execute(
        """CREATE OR REPLACE TEMP TABLE openings AS
        SELECT game, seat, board, kind || ' ' || if(kind = 'build', building, cell) AS opening
        FROM moves JOIN chosen USING (game)
        WHERE round = 1 AND kind IN ('gather', 'build') AND NOT fork
        QUALIFY move = min(move) OVER (PARTITION BY game, seat) AND NOT by_referee"""
    )


def _openings(database: Database, won: Compared) -> list[OpeningStats]:
    query = f"""
        SELECT board, opening, count(*), sum(count(*)) OVER (PARTITION BY board), {mean_of("score")}
        FROM openings JOIN sample USING (game, seat, board) GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2
    """
    found = [
        OpeningStats(board, opening, rate(n, everyone), won[board, opening], mean_from(score))
        for board, opening, n, everyone, score in _ask(database, query)
    ]
    return sorted(found, key=lambda each: each.wins.standing)


def _rounds(database: Database) -> list[RoundStats]:
    query = f"""
        SELECT seats, round, {mean_of("r.score")}, {mean_of("CASE WHEN place = 1 THEN r.score END")}
        FROM rounds r JOIN sample USING (game, seat) GROUP BY ALL ORDER BY 1, 2
    """
    return [
        RoundStats(table, round, mean_from(score), mean_from(winners) if winners[0] else None)
        for table, round, score, winners in _ask(database, query)
    ]


def _players(database: Database, won: Compared) -> list[PlayerStats]:
    query = f"SELECT name, {mean_of('score')} FROM sample GROUP BY 1 ORDER BY 1"
    found = [
        PlayerStats(name, won[(name,)], mean_from(score)) for name, score in _ask(database, query)
    ]
    return sorted(found, key=lambda each: each.wins.standing)


def _meetings(database: Database, won: Compared) -> list[Meeting]:
    query = f"""
        SELECT a.name, b.name, {mean_of("a.score - b.score")}
        FROM sample a JOIN players b USING (game) GROUP BY 1, 2 ORDER BY count(*) DESC, 1, 2
    """
    return [
        Meeting(name, opponent, won[name, opponent], mean_from(margin))
        for name, opponent, margin in _ask(database, query)
        if (name, opponent) in won
    ]
