"""The stored archive has every kind of record. Every later release must open it."""

import json
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.tournament.chain import replay
from littletown.events import DamagedLog, LittleTownError
from littletown.events.canonical import digest, encode
from littletown.events.tournament import read_tournament_record
from littletown.projections.standings import standings
from littletown.services.audit.keys import Key
from littletown.services.files.archive import Manifest
from littletown.services.files.walk import AuditInputs
from littletown.services.tournaments import game_audit
from littletown.services.tournaments.archive_audit import verify_archive
from littletown.services.tournaments.export import write_archive
from tests.services.tournaments.conftest import open_cup

STORED = Path(__file__).parents[2] / "data" / "tournaments" / "format-1.zip"
KEY = "f994b9a225e2b79d544100d17f107b14c7714cd31f896cda553ee6120654de94"
LOG = "tournament.jsonl"


@pytest.fixture
def files():
    with zipfile.ZipFile(STORED) as stored:
        return {name: stored.read(name) for name in stored.namelist()}


@pytest.fixture
def verdict(tmp_path):
    def verify(files, method=zipfile.ZIP_DEFLATED, **options):
        with zipfile.ZipFile(tmp_path / "cup.zip", "w", method, compresslevel=1) as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        return verify_archive(tmp_path / "cup.zip", **options)

    return verify


def first_problem(report):
    assert (report.ok, report.status) == (False, "failed")
    return report.problems[0].code, report.problems[0].file


def games_in(files):
    return [name for name in files if name.startswith("games/")]


def swapped(data, old, new):
    assert old in data
    return data.replace(old, new, 1)


def signed_again(files, lines):
    """What a forger can do with any key: mend the chain, and sign its new end."""
    key, prev, chained = Key(), "0" * 64, []
    for line in lines:
        record, _ = read_tournament_record(line)
        chained.append(encode(replace(record, prev=prev)))
        prev = digest(chained[-1])
    manifest = Manifest("tournament", 1, record.tournament, len(lines), prev, key.public)
    manifest = replace(manifest, signature=key.sign(manifest.message))
    return files | {LOG: b"\n".join(chained), "manifest.json": encode(manifest)}


def test_the_stored_archive_passes():
    report = verify_archive(STORED, keys=[KEY])
    assert report.problems == ()
    assert (report.status, report.rounds, report.games, report.pinned) == ("finished", 2, 6, True)
    assert "Cy lost 3 points: slow play" in report.rulings


def test_an_unpacked_archive_is_verified_as_one(tmp_path):
    folder = tmp_path / "downloads" / "cup"
    with zipfile.ZipFile(STORED) as stored:
        stored.extractall(folder)
    assert vars(AuditInputs([str(folder.parent)], [])) == {
        "archives": [str(folder)],
        "files": [],
        "skipped": [],
        "empty": [],
    }
    assert verify_archive(folder, keys=[KEY]).ok
    game = min((folder / "games").iterdir())
    game.unlink()
    assert first_problem(verify_archive(folder)) == ("missing-file", f"games/{game.name}")


def test_it_passes_when_unpacked_saved_anew_and_zipped_in_its_folder(files, verdict):
    def saved_anew(name, data):
        values = [data] if name.endswith(".json") else data.splitlines()
        return "\r\n".join(json.dumps(json.loads(value)) for value in values).encode("utf-8-sig")

    moved = {f"cup/{name}": saved_anew(name, data) for name, data in files.items()}
    assert verdict(moved | {"cup/": b"", "__MACOSX/._cup": b"x"}, keys=[KEY]).problems == ()


def test_no_record_can_be_changed_dropped_or_cut_off(files, verdict):
    lines = files[LOG].splitlines()
    for seq, line in enumerate(lines):
        changed = [*lines[:seq], swapped(line, b'"time":1', b'"time":2'), *lines[seq + 1 :]]
        for forged in (changed, lines[:seq] + lines[seq + 1 :], lines[:seq]):
            assert first_problem(verdict(files | {LOG: b"\n".join(forged)}))[1] == LOG


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        (LOG, b'"score":38}],"round":2', b'"score":39}],"round":2', "wrong-end"),
        ("standings.json", b'"points": 24', b'"points": 36', "wrong-standings"),
        ("standings.json", b'"points": 24', b'"points": 36, "points": 24', "duplicate-key"),
        ("manifest.json", b'"records":15', b'"records":14', "bad-signature"),
        ("manifest.json", b'"format":1', b'"format":3', "newer-format"),
    ],
)
def test_one_altered_value_fails(files, verdict, name, old, new, code):
    assert first_problem(verdict(files | {name: swapped(files[name], old, new)})) == (code, name)


def test_a_game_that_is_altered_cut_short_swapped_missing_or_extra_fails(files, verdict):
    one, other, *_ = games_in(files)
    altered = swapped(files[one], b'"score":39', b'"score":49')
    cut_short = b"\n".join(files[one].splitlines()[:-1])
    for data in (altered, cut_short, files[other], b""):
        assert first_problem(verdict(files | {one: data}))[1] == one
    assert first_problem(verdict(files | {"games/x.jsonl": files[one]}))[0] == "stray-file"
    del files[one]
    assert first_problem(verdict(files)) == ("missing-file", one)


def test_a_forger_who_signs_again_is_caught_by_the_game_the_pairing_or_the_key(files, verdict):
    lines = files[LOG].splitlines()
    better = swapped(lines[10], b'"score":38', b'"score":48')
    forged = signed_again(files, [*lines[:10], better, *lines[11:]])
    assert first_problem(verdict(forged))[0] == "wrong-result"

    reseated = swapped(lines[6], b'["Eve","Cy"]', b'["Cy","Eve"]')
    report = verdict(signed_again(files, [*lines[:6], reseated, *lines[7:]]))
    assert (report.problems[0].code, report.problems[0].seq) == ("wrong-pairing", 6)

    excused = swapped(lines[11], b"slow play", b"bad luck")
    forged = signed_again(files, [*lines[:11], excused, *lines[12:]])
    assert {"other-key", "unsigned-moves"} <= {note.code for note in verdict(forged).not_proved}
    assert first_problem(verdict(forged, keys=[KEY])) == ("wrong-key", "manifest.json")


@pytest.mark.parametrize(("chosen", "cause"), [({"seed": 1}, "its deal"), ({}, "another deal")])
async def test_an_operator_who_makes_a_tables_games_otherwise_is_caught(
    director, tmp_path, monkeypatch, chosen, cause
):
    cup = await open_cup(director, "Ann Bob", mirrored=True)
    monkeypatch.setattr("littletown.services.tournaments.director.check_game", lambda *_: None)
    create = director.referee.create

    async def create_otherwise(setup, _, **options):
        return await create(setup, default_pack("base"), **options | {"secret": None} | chosen)

    monkeypatch.setattr(director.referee, "create", create_otherwise)
    for game in (await director.pair(cup.id)).open_tables[0].games:
        await director.referee.resign(game, "Ann")
    await director.catch_up(cup.id)
    (tmp_path / "cup.zip").write_bytes(await write_archive(director, cup.id))
    assert cause in verify_archive(tmp_path / "cup.zip").problems[0].message


async def test_an_unfinished_tournament_says_so_and_receipts_are_checked(director, tmp_path):
    cup = await open_cup(director, "Ann Bob", rounds=2)
    (game,) = (await director.pair(cup.id)).open_tables[0].games
    receipt = (await director.referee.resign(game, "Ann")).receipt
    await director.pair(cup.id)
    (path := tmp_path / "cup.zip").write_bytes(await write_archive(director, cup.id))
    report = verify_archive(path, receipts=[receipt])
    assert (report.ok, report.status, report.games) == (True, "unfinished", 1)
    assert report.receipts == (receipt,)
    assert not verify_archive(path, receipts=[director.referee.key.receipt(game, 2, "0" * 64)]).ok


def test_bombs_and_broken_zips_are_refused(files, verdict, tmp_path):
    assert first_problem(verdict(files | {LOG: bytes(70 << 20)})) == ("too-large", None)
    assert first_problem(verdict(files | {LOG: b"[" * 100_000}))[0] == "too-deep"
    assert first_problem(verdict(files, zipfile.ZIP_BZIP2))[0] == "bad-archive"
    assert first_problem(verdict({"readme.txt": b"hello"}))[0] == "not-an-archive"
    whole, path = STORED.read_bytes(), tmp_path / "broken.zip"
    for position in range(100, len(whole) - 900, 6000):
        for broken in (whole[:position], whole[:position] + bytes(64) + whole[position + 64 :]):
            path.write_bytes(broken)
            assert not verify_archive(path).ok


def mutations(value):
    yield from (None, 0, -1, 3, 2**70, "", "Eve", "\x1b[2J", [], {})
    if isinstance(value, dict):
        for key, child in value.items():
            yield {k: v for k, v in value.items() if k != key}
            yield from (value | {key: other} for other in mutations(child))
    elif isinstance(value, list):
        yield from (value[1:], value + value)
        yield from ([other, *value[1:]] for other in mutations(value[0]))


def test_no_value_in_a_well_chained_record_crashes_the_replay(files):
    lines = files[LOG].splitlines()
    refused = 0
    for seq, record in enumerate(map(json.loads, lines)):
        for body in mutations(record["body"]):
            try:
                standings(replay([*lines[:seq], json.dumps(record | {"body": body}).encode()]))
            except DamagedLog as error:
                assert (error.seq, "\x1b" in error.message) == (seq, False)
                refused += 1
    assert refused > 1000


def test_a_killed_worker_is_no_verdict_on_the_archive(monkeypatch):
    def killed(*_, **__):
        raise LittleTownError("worker-lost", "a worker process was killed")

    monkeypatch.setattr(game_audit, "audit_all", killed)
    with pytest.raises(LittleTownError, match="killed"):
        verify_archive(STORED)
