"""Which games and seats the statistics are about."""

from collections.abc import Iterable

from msgspec import Struct

from littletown.aggregate.tournament.decide import tournament_id
from littletown.events.errors import NotFound, did_you_mean, quoted
from littletown.events.text import name_key
from littletown.services.analysis.schema import Database


class Filters(Struct, frozen=True, omit_defaults=True):
    """`pack` is a name or the start of a hash, and `tournament` a name or an id."""

    variant: str | None = None
    table: int | None = None
    pack: str | None = None
    player: str | None = None
    against: str | None = None
    tournament: str | None = None
    forks: bool = False


class Skipped(Struct, frozen=True):
    """The games that were not counted, each under its first reason here."""

    filtered: int
    forks: int
    unfinished: int
    aborted: int
    damaged: int


def choose(database: Database, filters: Filters, damaged: int) -> Skipped:
    """Makes the temporary tables `chosen`, of games, and `sample`, of their seats that count.

    In `sample`, `who` is the player, and `deal` is alike for games that were dealt alike.
    """
    tests, values = ["true"], list[object]()

    def keep(test: str, value: object) -> None:
        tests.append(test)
        values.append(value)

    if filters.variant:
        keep("variant = ?", filters.variant)
    if filters.table:
        keep("seats = ?", filters.table)
    if filters.pack is not None:
        keep("list_contains(?, pack_hash)", _packs(database, filters.pack))
    if filters.tournament is not None:
        keep("tournament = ?", _tournament(database, filters.tournament))
    player, against = (_spellings(database, name) for name in (filters.player, filters.against))
    for names in filter(None, (player, against)):
        keep("game IN (SELECT game FROM players WHERE list_contains(?, name))", names)
    database.execute(
        f"""CREATE OR REPLACE TEMP TABLE sorted AS SELECT *, CASE
            WHEN ({" AND ".join(tests)}) IS NOT TRUE THEN 'filtered'
            WHEN fork AND NOT ? THEN 'forks'
            WHEN status = 'aborted' THEN 'aborted'
            WHEN status != 'finished' THEN 'unfinished' END AS skipped
        FROM games""",
        [*values, filters.forks],
    )
    database.execute("CREATE OR REPLACE TEMP TABLE chosen AS FROM sorted WHERE skipped IS NULL")
    database.execute(
        """CREATE OR REPLACE TEMP TABLE sample AS
        SELECT game, seat, name, score, place, win, seats, board, terrain, shown,
            coalesce(player, lower(name)) AS who, hash(coalesce(hands, game)) AS deal
        FROM players JOIN chosen USING (game) LEFT JOIN (
            SELECT game, string_agg(objective || seat ORDER BY seat, objective) AS hands
            FROM objectives JOIN chosen USING (game)
            WHERE shown = 'all' AND deal != 'stated' AND NOT fork GROUP BY game
        ) USING (game) WHERE ? OR list_contains(?::VARCHAR[], name)""",
        [not player, player],
    )
    counts = dict(database.execute("SELECT skipped, count(*) FROM sorted GROUP BY 1").fetchall())
    reasons = {reason: counts.get(reason, 0) for reason in Skipped.__struct_fields__}
    return Skipped(**{**reasons, "damaged": damaged})


def _spellings(database: Database, name: str | None) -> list[str]:
    if name is None:
        return []
    known = [row[0] for row in database.execute("SELECT DISTINCT name FROM players").fetchall()]
    found = [each for each in known if name_key(each) == name_key(name)]
    if known and not found:
        raise _unknown("player", name, known)
    return found


def _packs(database: Database, pack: str) -> list[str]:
    known = database.execute("SELECT DISTINCT pack, pack_hash FROM games").fetchall()
    found = [hash for name, hash in known if name_key(name) == name_key(pack)] or [
        hash for _, hash in known if len(pack) >= 4 and hash.startswith(pack.lower())
    ]
    if known and not found:
        raise _unknown("pack", pack, [name for name, _ in known])
    return found or [""]


def _tournament(database: Database, tournament: str) -> str:
    known = [row[0] for row in database.execute("SELECT DISTINCT tournament FROM games").fetchall()]
    found = [id for id in (tournament_id(tournament), tournament.lower()) if id in known]
    if known and not found:
        raise _unknown("tournament", tournament, [])
    return found[0] if found else ""


def _unknown(what: str, name: str, known: Iterable[str]) -> NotFound:
    hint = did_you_mean(name, known)
    return NotFound(f"no-such-{what}", f"none of these games has the {what} {quoted(name)}{hint}")
