"""How often `stats` marks something that is only chance.

The games are really played, and then their places are drawn by lot, so that no choice can matter.
"""

import asyncio
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import Figure, report
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import set_up
from littletown.events.records import Variant
from littletown.services.analysis.selection import Filters
from littletown.services.analysis.stats import Stats, statistics
from littletown.services.analysis.tables import Tables, reserve_tables
from littletown.services.bots.match import Plan, play_match
from littletown.services.runtime.settings import load_settings

# The bots, the variant, whether deals are mirrored, and each bot's chance in the lot.
_CASES: dict[str, tuple[tuple[str, ...], Variant, bool, list[float]]] = {
    "three equal bots": (("random",) * 3, "standard", False, [1, 1, 1]),
    "two equal bots on mirrored deals": (("greedy",) * 2, "base", True, [1, 1]),
    "unequal bots": (("greedy", "greedy", "random"), "base", False, [12, 7, 1]),
}


@contextmanager
def played(
    folder: Path,
    bots: tuple[str, ...],
    pack: Pack,
    variant: Variant,
    mirror: bool,
    seed: int,
    games: int,
) -> Iterator[Tables]:
    """The bots are named 1, 2 and so on."""
    setup = set_up(pack, [str(n) for n in range(1, len(bots) + 1)], variant, fixed_order=True)
    (folder / "games").mkdir()
    for number in range(games):
        match = play_match(Plan(bots, setup, pack, seed, mirror, logs=True), number)
        (folder / "games" / f"{match.game}.jsonl").write_bytes(match.export or b"")
    with reserve_tables(load_settings(folder / "data"), folder / "games") as load:
        yield asyncio.run(load())


def by_lot(tables: Tables, chances: list[float], seed: int) -> Stats:
    """A seat's luck goes with its objectives, so it is the same in a deal's mirrored games."""
    tables.database.execute(
        """CREATE TEMP TABLE players AS
        SELECT p.* REPLACE (rank() OVER race AS place, (rank() OVER race = 1)::DOUBLE AS win)
        FROM memory.players p JOIN (
            SELECT game, seat, md5_number_upper(concat($seed, hands, seat)) / 2 ** 64 AS lot
            FROM memory.players JOIN (
                SELECT game, string_agg(objective ORDER BY seat, objective) AS hands
                FROM objectives GROUP BY game
            ) USING (game)
        ) USING (game, seat)
        WINDOW race AS (PARTITION BY game ORDER BY -ln(lot) / $chances[name::INT])""",
        {"chances": chances, "seed": seed},
    )
    try:
        return statistics(tables, Filters())
    finally:
        tables.database.execute("DROP TABLE temp.players")


def marks(stats: Stats, *, of_players: bool) -> int:
    cells = [cell for board in stats.boards for cell in board.cells]
    lists = (stats.seats, stats.buildings, stats.cards, stats.objectives, cells, stats.openings)
    found = [each.wins for rows in (*lists, stats.time.paces) for each in rows]
    if of_players:
        found += [each.wins for each in stats.players] + [each.ahead for each in stats.head_to_head]
    return sum(bool(wins and wins.verdict) for wins in found)


def measure(quick: bool) -> Iterator[Figure]:
    games, reports = (6, 2) if quick else (120, 100)
    for case, (bots, variant, mirror, chances) in _CASES.items():
        seed, equal = secrets.randbits(30), len(set(chances)) == 1
        with (
            tempfile.TemporaryDirectory() as scratch,
            played(
                Path(scratch), bots, default_pack(variant), variant, mirror, seed, games
            ) as tables,
        ):
            alarms = sum(
                marks(by_lot(tables, chances, seed + n), of_players=equal) > 0
                for n in range(reports)
            )
        detail = f"{alarms} of {reports} reports on {games} games, seed {seed}"
        name = f"Reports with a false mark, {case}"
        yield Figure(name, 100 * alarms / reports, detail, at_most=10, unit="%")


if __name__ == "__main__":
    report(measure)
