import asyncio
import os
import shutil
import subprocess
import time
import zipfile

import pytest

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.export import pack_text
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.scores import SOURCES
from littletown.events.errors import InvalidInput
from littletown.services.analysis import cache, prefetch
from littletown.services.analysis.parquet import write_parquet
from littletown.services.analysis.schema import TABLES
from littletown.services.files.disk import Span
from littletown.services.files.exports import write_export
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import load_settings
from tests.commands import LITTLETOWN
from tests.games import DATA, REFERENCE, expected, random_log
from tests.services.analysis.asking import dump, open_tables, rebuilt, rows, save


@pytest.fixture
def folder(tmp_path):
    """Its name means something to a glob, to SQL and to Hive."""
    path = tmp_path / "game=it's [a]*"
    path.mkdir()
    return path


def store(settings, *logs):
    async def put():
        async with open_referee(settings) as referee:
            for log in logs:
                await referee.put(log)

    asyncio.run(put())


def finish(log):
    while log.table.status == "playing":
        log.play(legal_moves(log.table.state)[-1])
    return log


def test_the_reference_games_add_up_to_their_expected_results(settings):
    with open_tables(settings, DATA / "games") as tables:
        assert (tables.games, tables.left_out) == (20, [])
        found = rows(
            tables,
            """SELECT
                (SELECT list([name, notation] ORDER BY move) FROM moves WHERE game = g.game),
                list([score, coins, wood, stone, fish, wheat] ORDER BY seat),
                list(name ORDER BY seat) FILTER (place = 1)
            FROM games g JOIN players USING (game) GROUP BY g.game""",
        )
        assert sorted(found) == sorted(
            ([[m["player"], m["move"]] for m in e["moves"]], e["moves"][-1]["after"], e["winners"])
            for e in map(expected, REFERENCE)
        )

        def agree(left, right):
            found = rows(tables, f"SELECT {left}, {right} FROM players p")
            assert [a for a, _ in found] == [b for _, b in found]

        def own(total, table, seat="seat"):
            where = f"game = p.game AND {seat} = p.seat"
            return f"(SELECT coalesce(sum({total}), 0) FROM {table} WHERE {where})"

        agree("score", " + ".join(f"points_{source}" for source in SOURCES))
        agree(
            own("points", "buildings"),
            "points_build + points_building + points_round_end + points_building_end"
            " - (SELECT coalesce(sum(f.points), 0) FROM facts f JOIN moves m USING (game, move)"
            "    JOIN buildings b ON b.game = m.game AND b.cell = m.cell"
            "    WHERE f.game = p.game AND f.seat = p.seat AND why = 'building'"
            "    AND b.seat != p.seat)",
        )
        agree(own("points", "artisans"), "points_artisan + points_card + points_card_end")
        agree("coins", f"3 + {own('coins', 'facts')} + {own('tolls', 'buildings')}")
        agree(own("tolls", "buildings"), own("-coins", "facts", "to_seat"))
        for resource in ("wood", "stone", "fish", "wheat"):
            agree(resource, own(resource, "facts"))
        for table, columns in TABLES.items():
            # No column is a word that a user would have to quote.
            assert rows(tables, f"SELECT {', '.join(c.name for c in columns)} FROM {table} LIMIT 1")


@pytest.mark.parametrize("small_segment", [1, 200])
def test_tables_built_bit_by_bit_equal_tables_built_from_nothing(
    settings, folder, tmp_path, monkeypatch, small_segment
):
    monkeypatch.setattr(cache, "BATCH_BYTES", 60_000)
    monkeypatch.setattr(cache, "SMALL_SEGMENT", small_segment)
    whole, parent = random_log(1, "standard", 3), random_log(2, "advanced")
    fork = finish(parent.fork(10, "f" * 12))

    def look(games, read):
        with open_tables(settings, folder) as tables:
            assert (tables.games, tables.read) == (games, read)
            return dump(tables), dict(rows(tables, "SELECT game, shown FROM games"))

    gone = save(folder, random_log(3))
    save(folder, whole.prefix(40))
    save(folder, parent.prefix(20))
    save(folder, fork, "deep/er/fork.jsonl")
    assert look(4, read=5)[1][fork.id] == "masked"
    look(4, read=0)
    save(folder, whole)
    gone.unlink()
    save(folder, parent)
    grown, shown = look(3, read=3)
    assert set(shown.values()) == {"all"}
    assert grown == rebuilt(folder, tmp_path / "first")
    (folder / f"{parent.id}.jsonl").unlink()
    shrunk, shown = look(2, read=1)
    assert shown[fork.id] == "masked"
    assert shrunk == rebuilt(folder, tmp_path / "second")
    assert {path.suffix for path in folder.rglob("*") if path.is_file()} == {".jsonl"}


def test_one_game_in_several_files_counts_once_and_a_rival_is_named(settings, folder):
    log = random_log(1)
    save(folder, log.prefix(9), "a-early.jsonl")
    longest = save(folder, log, "b.jsonl")
    save(folder, log, "copy/b.jsonl")
    save(folder, finish(log.prefix(5)).prefix(30), "c-rival.jsonl")
    for _ in range(2):
        with open_tables(settings, folder) as tables:
            assert rows(tables, "SELECT count(*) FROM moves") == [(log.table.moves,)]
            (message,) = tables.left_out
            assert "c-rival.jsonl: its game" in message
    for path in (longest, folder / "copy/b.jsonl", folder / "c-rival.jsonl"):
        path.unlink()
    with open_tables(settings, folder) as tables:
        assert rows(tables, "SELECT moves, status FROM games") == [(7, "playing")]


def test_damaged_logs_are_named_on_every_run_until_they_are_mended(settings, folder):
    save(folder, random_log(1))
    victim = save(folder, random_log(2))
    with open_tables(settings, folder) as tables:
        assert tables.games == 2
    sound = victim.read_bytes()
    victim.write_bytes(sound.replace(b'"wood":1', b'"wood":2'))
    (folder / "empty.jsonl").touch()
    (folder / "not.zip").write_text("no")
    (folder / "lost.jsonl").symlink_to("nowhere")
    (folder / "loop").symlink_to(".")
    (folder / "games.parquet").write_text("not looked at")
    os.mkfifo(folder / "pipe.jsonl")
    for _ in range(2):
        with open_tables(settings, folder) as tables:
            named = {message.split(": ")[0].split("/")[-1] for message in tables.left_out}
            assert named == {victim.name, "empty.jsonl", "not.zip", "lost.jsonl"}
            assert rows(tables, "SELECT count(DISTINCT game) FROM facts") == [(1,)]
    victim.write_bytes(sound)
    with open_tables(settings, folder) as tables:
        assert (tables.games, len(tables.left_out)) == (2, 3)


def test_a_file_is_followed_as_logs_are_joined_in_it_and_taken_out(settings, folder, tmp_path):
    a, b, c = (write_export(random_log(seed, moves=9)) for seed in range(3))
    (folder / "box.toml").write_text(pack_text(default_pack("base")))
    sheet = b"players: A, B\npack: box.toml\nA: gather B2"
    file = folder / "all.txt"
    steps = [(a, 1, 0), (a + b, 2, 0), (c + a[:-9] + b, 2, 1), (sheet, 1, 0), (b + c, 2, 0)]
    for step, (data, games, damaged) in enumerate([*steps, steps[0]]):
        file.write_bytes(data)
        for read in (games + damaged, damaged + (data == sheet)):
            with open_tables(settings, folder) as tables:
                assert (tables.games, tables.read) == (games, read)
                named = [message.split(": ")[0] for message in tables.left_out]
                assert named == [f"{file} (game 2)"] * damaged
                found = rows(tables, "FROM moves ORDER BY ALL")
        assert found == rebuilt(folder, tmp_path / str(step))["moves"]


def test_a_scoresheet_follows_its_packs_file(settings, folder):
    pack = folder / "box.toml"
    pack.write_text(pack_text(default_pack("base")))
    (folder / "game.txt").write_text("players: A, B\npack: box.toml\nA: gather B2")
    for coins in (3, 9):
        pack.write_text(pack.read_text().replace("starting_coins = 3", f"starting_coins = {coins}"))
        with open_tables(settings, folder) as tables:
            assert rows(tables, "SELECT coins FROM players") == [(coins,), (coins,)]


def test_mirrors_in_an_archive_stay_masked_until_all_have_ended(settings, folder):
    pack, ids = default_pack("base"), ("a" * 12, "b" * 12)
    setup = set_up(pack, ["A", "B"], "base")
    first, second = (Log.create(id, setup, pack, "0" * 64, mirrors=ids) for id in ids)
    finish(first)
    for dealt in (0, 16):
        with zipfile.ZipFile(folder / "cup", "w") as archive:
            archive.writestr("manifest.json", "{}")
            archive.writestr("games/cccccccccccc.jsonl", "{")
            for log in (first, second):
                archive.writestr(f"games/{log.id}.jsonl", write_export(log))
        with open_tables(settings, folder / "cup") as tables:
            assert tables.games == 2
            assert rows(tables, "SELECT count(objective) FROM objectives") == [(dealt,)]
            assert "cup:games/cccccccccccc.jsonl: " in tables.left_out[0]
        finish(second)


def test_the_store_is_followed_as_it_grows_and_when_it_is_made_anew(settings, folder, tmp_path):
    log, other = random_log(1), random_log(2, moves=3)
    store(settings, log.prefix(12), other)
    with open_tables(settings) as tables:
        assert rows(tables, "SELECT count(*) FROM moves") == [(13,)]
    store(settings, log)
    for each in (log, other):
        save(folder, each)
    with open_tables(settings) as tables:
        assert tables.read == 1
        assert dump(tables) == rebuilt(folder, tmp_path / "files")

    # The same id with as many records, but other moves.
    twin = finish(other.prefix(2)).prefix(5)
    anew = load_settings(tmp_path / "anew")
    store(anew, twin)
    shutil.copytree(settings.data_dir / "analysis", anew.data_dir / "analysis")
    with open_tables(anew) as tables:
        assert rows(tables, "SELECT notation FROM moves ORDER BY move") == [
            (record.body.move,) for record in twin.records[2:]
        ]


def test_each_server_has_its_own_tables(settings, nats_server):
    outside = load_settings(settings.data_dir, nats_server.url)
    store(settings, random_log(1, moves=1))
    for each, games, read in ((settings, 1, 1), (outside, 0, 0), (settings, 1, 0)):
        with open_tables(each) as tables:
            assert (tables.games, tables.read) == (games, read)


def test_a_cache_of_another_shape_or_a_broken_one_is_made_anew(settings, folder, monkeypatch):
    save(folder, random_log(1))

    def look():
        with open_tables(settings, folder) as tables:
            return tables.read, dump(tables)

    first = look()
    monkeypatch.setattr(cache, "_shape", lambda: "a later release")
    assert look() == first
    for name, old, new in (("manifest", b"true", b"false"), ("facts.parquet", b"\2", b"\3")):
        (file,) = settings.data_dir.rglob(name)
        file.write_bytes(file.read_bytes().replace(old, new))
        assert look() == first
    next(settings.data_dir.rglob("moves.parquet")).unlink()
    assert look() == first
    assert look() == (0, first[1])


def test_workers_make_the_same_tables(settings, folder, tmp_path, monkeypatch):
    whole, parent = random_log(1, "standard"), random_log(2, moves=30)
    save(folder, whole.prefix(20), "an early export.jsonl")
    save(folder, whole, "whole.jsonl")
    save(folder, whole, "whole again.jsonl")
    save(folder, parent)
    save(folder, finish(parent.fork(10, "f" * 12)))
    (folder / "damaged.jsonl").write_bytes(write_export(random_log(3))[:-9])
    joined = (write_export(random_log(seed, moves=5)) for seed in (4, 5))
    (folder / "joined.jsonl").write_bytes(b"".join(joined))
    shutil.copy(REFERENCE[0], folder)
    alone = rebuilt(folder, tmp_path / "alone")

    monkeypatch.setattr(prefetch, "WORTH_WORKERS", 1)
    monkeypatch.setattr(prefetch, "cores", lambda: 2)
    ready = prefetch.read_ahead(
        [(Span(str(path), 0, path.stat().st_size), "") for path in folder.iterdir()]
    )
    assert sum(map(bool, ready)) == 4
    with open_tables(settings, folder) as tables:
        assert (dump(tables), tables.games) == (alone, 6)
        assert ["damaged.jsonl" in message for message in tables.left_out] == [True]
    with open_tables(settings, folder) as tables:
        assert dump(tables) == alone


def test_two_commands_at_once_finish_what_a_killed_one_began(settings, folder, tmp_path):
    for seed in range(6):
        save(folder, random_log(seed))
    script = """if True:
        import asyncio, sys, time
        from pathlib import Path
        from littletown.services.analysis import cache, tables
        from littletown.services.runtime.settings import load_settings

        cache.BATCH_BYTES, from_json, batches = 1, cache.from_json, []
        def stall(table, path):
            batches.append(table)
            if batches.count("facts") == 3:
                Path(sys.argv[2]).touch()
                time.sleep(150)
            return from_json(table, path)
        cache.from_json = stall
        with tables.reserve_tables(load_settings(), Path(sys.argv[1])) as load:
            asyncio.run(load())
    """
    stalled = tmp_path / "stalled"
    with subprocess.Popen([LITTLETOWN[0], "-c", script, folder, stalled]) as doomed:
        while not stalled.exists() and doomed.poll() is None:
            time.sleep(0.02)
        command = [*LITTLETOWN, "sql", "SELECT count(*) AS n FROM games", "--csv", "--from", folder]
        others = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
        doomed.kill()
    assert stalled.exists()
    assert [other.communicate()[0] for other in others] == [b"n\n6\n"] * 2
    with open_tables(settings, folder) as tables:
        assert dump(tables) == rebuilt(folder, tmp_path / "clean")


def test_parquet_gives_the_same_tables_back(settings, folder, tmp_path):
    save(tmp_path / "logs", random_log(1, "advanced"))
    save(tmp_path / "logs", random_log(2, moves=9))
    with open_tables(settings, tmp_path / "logs") as tables:
        write_parquet(tables.database, folder)
        original = dump(tables)
    for path in (folder, folder / "moves.parquet"):
        with open_tables(settings, path) as tables:
            assert dump(tables) == original
    shutil.copy(folder / "offers.parquet", folder / "facts.parquet")
    with pytest.raises(InvalidInput, match="is not our facts table"), open_tables(settings, folder):
        pass
    (folder / "moves.parquet").unlink()
    with (
        pytest.raises(InvalidInput, match=r"moves\.parquet is miss"),
        open_tables(settings, folder),
    ):
        pass
