import asyncio

import duckdb

from littletown.services.analysis.parquet import write_parquet
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.referee.players import Players
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal
from tests.games import random_log
from tests.services.analysis.asking import dump, open_tables, rows, save
from tests.services.store.directory.rows import seated_game
from tests.services.tables import play

SEATS = "SELECT s.name, p.name, games FROM players s JOIN profiles p USING (player) ORDER BY ALL"


def test_seats_join_their_players_and_no_ref_is_written(tmp_path):
    settings, out = load_settings(tmp_path / "data"), tmp_path / "out"

    async def fill():
        async with open_journal(settings) as journal:
            referee, players = Referee(journal, Key()), Players(journal)
            made = [await players.create(name, ref=f"ref-{name}") for name in ("Ada", "Bob", "Cy")]
            seats = {"Red": made[0].player.id, "Blue": made[1].player.id}
            log = await play(referee, await seated_game(referee, seats))
            await referee.fork(log, 3)
            return log.id

    game = asyncio.run(fill())
    with open_tables(settings) as tables:
        assert rows(tables, SEATS) == [("Blue", "Bob", 1), ("Red", "Ada", 1)]
        assert len(profiles := rows(tables, "FROM profiles")) == 3
        assert "ref-" not in repr(profiles)
        write_parquet(tables.database, out, game)
    with open_tables(settings, out) as tables:
        assert rows(tables, SEATS) == [("Blue", "Bob", 1), ("Red", "Ada", 1)]
        assert rows(tables, "SELECT count(*) FROM profiles") == [(2,)]


def test_parquet_from_before_there_were_players_still_opens(tmp_path):
    settings, out = load_settings(tmp_path / "data"), tmp_path / "out"
    with open_tables(settings, save(tmp_path, random_log())) as tables:
        write_parquet(tables.database, out)
        whole = dump(tables)
    (out / "profiles.parquet").unlink()
    for table, column in (("games", "private"), ("players", "player")):
        path, older = out / f"{table}.parquet", tmp_path / "older.parquet"
        duckdb.execute(f"COPY (SELECT * EXCLUDE ({column}) FROM '{path}') TO '{older}'")
        older.replace(path)
    with open_tables(settings, out) as tables:
        assert (dump(tables), rows(tables, "FROM profiles")) == (whole, [])
