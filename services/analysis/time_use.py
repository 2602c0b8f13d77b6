"""How players use their time, from the games whose logs have times."""

from msgspec import Struct

from littletown.services.analysis.comparisons import Compared
from littletown.services.analysis.estimates import Mean, Wins, mean_from, mean_of
from littletown.services.analysis.schema import Database


class PlayerTime(Struct, frozen=True):
    """`turns_lost` are those that the referee played after a time-out or a bot's fault."""

    name: str
    turn_seconds: Mean
    median_seconds: float
    longest_seconds: float
    turns_lost: int


class RoundTime(Struct, frozen=True):
    round: int
    turn_seconds: Mean


class PaceStats(Struct, frozen=True):
    """The seats that were the `fastest` or the `slowest` of their table, by their mean turn."""

    pace: str
    wins: Wins
    turn_seconds: Mean


class TimeStats(Struct, frozen=True):
    """A turn is one worker's. Players with the most turns come first."""

    games: int
    players: list[PlayerTime]
    rounds: list[RoundTime]
    paces: list[PaceStats]


def time_turns(database: Database) -> None:
    """Makes the temporary tables `timed`, of turns, and `paces`, of seats."""
    # The referee plays at once for a seat that has resigned, so those turns are nobody's.
    database.execute(
        """CREATE OR REPLACE TEMP TABLE timed AS
        SELECT game, seat, round, sum(thinking_ms) / 1000 AS seconds
        FROM moves m SEMI JOIN chosen USING (game) JOIN players p USING (game, seat)
        WHERE phase = 'work' AND NOT (by_referee AND resigned)
        GROUP BY game, seat, round, turn HAVING count(thinking_ms) = count(*)"""
    )
    database.execute(
        """CREATE OR REPLACE TEMP TABLE paces AS
        SELECT game, seat, seconds, CASE
            WHEN min(seconds) OVER game = max(seconds) OVER game THEN NULL
            WHEN seconds = min(seconds) OVER game THEN 'fastest'
            WHEN seconds = max(seconds) OVER game THEN 'slowest'
        END AS pace
        FROM (SELECT game, seat, round(avg(seconds), 6) AS seconds FROM timed GROUP BY ALL)
        WINDOW game AS (PARTITION BY game) QUALIFY pace IS NOT NULL"""
    )


def time_stats(database: Database, paces: Compared) -> TimeStats:
    turns, seconds = "timed JOIN sample USING (game, seat)", mean_of("seconds")
    ((games,),) = database.execute(f"SELECT count(DISTINCT game) FROM {turns}").fetchall()
    players = database.execute(
        f"""SELECT name, {seconds}, round(median(seconds), 4), max(seconds), coalesce(lost, 0)
        FROM {turns} LEFT JOIN (
            SELECT name, count(*) AS lost FROM facts JOIN sample USING (game, seat)
            WHERE kind = 'turn_lost' AND game IN (SELECT game FROM timed) GROUP BY name
        ) USING (name) GROUP BY name, lost ORDER BY count(*) DESC, name"""
    ).fetchall()
    rounds = database.execute(
        f"SELECT round, {seconds} FROM {turns} GROUP BY 1 ORDER BY 1"
    ).fetchall()
    paced = database.execute(
        f"SELECT pace, {seconds} FROM paces JOIN sample USING (game, seat) GROUP BY 1 ORDER BY 1"
    ).fetchall()
    return TimeStats(
        games,
        [PlayerTime(name, mean_from(turn), *rest) for name, turn, *rest in players],
        [RoundTime(round, mean_from(turn)) for round, turn in rounds],
        [PaceStats(pace, paces[(pace,)], mean_from(turn)) for pace, turn in paced],
    )
