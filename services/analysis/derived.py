"""Tables that are views over the stored ones, so that they cost nothing until they are asked for.

The ledger counts back from each seat's last holdings. That needs no pack, and is right for a fork,
which has no rows from before it parted.
"""

from littletown.services.analysis.schema import Database

_GOODS = ("coins", "wood", "stone", "fish", "wheat")


def _each(template: str) -> str:
    return ", ".join(template.format(name) for name in _GOODS)


_LEDGER = f"""
    WITH changes AS NOT MATERIALIZED (
        SELECT game, fact, move, round, seat, kind, why, what, points, {_each("{}")}
        FROM facts WHERE points != 0 OR {" OR ".join(f"{name} != 0" for name in _GOODS)}
        UNION ALL
        SELECT game, fact, move, round, to_seat, 'toll_received', why, what, 0, -coins, 0, 0, 0, 0
        FROM facts WHERE kind = 'toll_paid'
    ), totals AS (
        SELECT game, seat, sum(points) AS points, {_each("sum({0}) AS {0}")}
        FROM changes GROUP BY game, seat
    )
    FROM changes
    UNION ALL
    SELECT game, 0, coalesce(forked_at, 0), NULL, seat, 'start', NULL, NULL,
        (p.score - coalesce(t.points, 0))::BIGINT, {_each("(p.{0} - coalesce(t.{0}, 0))::BIGINT")}
    FROM players p JOIN games USING (game) LEFT JOIN totals t USING (game, seat)
    WHERE seat IS NOT NULL
"""

_POSITIONS = f"""
    WITH steps AS (
        SELECT game, move, round, turn, seat AS mover FROM moves
        UNION ALL
        SELECT game, coalesce(forked_at, 0), CASE WHEN NOT fork THEN 1 END, NULL, NULL FROM games
    ), changes AS (
        SELECT game, move, seat, sum(points) AS points, {_each("sum({0}) AS {0}")}
        FROM ledger GROUP BY game, move, seat
    )
    SELECT game, move, seat, name, (sum(c.points) OVER so_far)::BIGINT AS score,
        {_each("(sum(c.{0}) OVER so_far)::BIGINT AS {0}")}, round, turn, mover
    FROM steps JOIN players USING (game) LEFT JOIN changes c USING (game, move, seat)
    WHERE seat IS NOT NULL
    WINDOW so_far AS (PARTITION BY game, seat ORDER BY move ROWS UNBOUNDED PRECEDING)
"""

_REVIEW_MEANS = """
    SELECT player, max(p.name) AS name, count(DISTINCT game) AS games, count(*) AS turns,
        avg(loss) AS loss, stddev_samp(loss) / sqrt(count(*)) AS loss_error,
        avg(bot_choice::INT) AS bot_choice
    FROM reviews JOIN players p USING (game, seat) WHERE kind = 'turn'
    GROUP BY player, coalesce(player, lower(p.name))
"""

REVIEW_MEANS = "review_means"
DERIVED = {"ledger": _LEDGER, "positions": _POSITIONS, REVIEW_MEANS: _REVIEW_MEANS}


def create_derived(database: Database) -> None:
    for table, query in DERIVED.items():
        database.execute(f"CREATE VIEW {table} AS {query}")
