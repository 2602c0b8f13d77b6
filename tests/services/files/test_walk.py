"""Folders, links, and logs that were joined in one file."""

import io
import json
import tracemalloc
from pathlib import Path

import pytest

from littletown.events import limits
from littletown.events.errors import InvalidInput
from littletown.services.audit.batch import audit_all
from littletown.services.files import joined
from littletown.services.files.exports import write_export
from littletown.services.files.games import games_in_file, load_game
from littletown.services.files.walk import find_games
from tests.services.audit.forging import stored

A, B = stored("unfinished"), stored("clocked")


def resaved(data, order=list, **options):
    values = [dict(order(json.loads(line).items())) for line in data.splitlines()]
    return "".join(json.dumps(value, **options) + "\n" for value in values).encode()


SAVED = {
    "as written": lambda data: data,
    "no last line end": bytes.rstrip,
    "BOM and CRLF": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "indented": lambda data: resaved(data, indent=4),
    "keys reversed": lambda data: resaved(data, reversed),
    **{
        f"{encoding}{' with BOM' * len(mark)}": (
            lambda data, mark=mark, encoding=encoding: (mark + data.decode()).encode(encoding)
        )
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for mark in ("", "\ufeff")
        if mark or "16" in encoding
    },
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "all.jsonl"


@pytest.mark.parametrize("way", SAVED)
def test_joined_logs_are_read_however_they_were_saved(file, way):
    file.write_bytes(b"".join(map(SAVED[way], (A, B, A))))
    games = list(games_in_file(str(file)))
    assert [game.name for game in games] == [f"{file} (game {n})" for n in (1, 2, 3)]
    assert [write_export(game.log()) for game in games] == [A, B, A]


@pytest.mark.parametrize("block", [7, 61, 4096])
def test_a_log_may_start_anywhere_in_a_block(monkeypatch, block):
    monkeypatch.setattr(joined, "_BLOCK_BYTES", block)
    assert list(joined.split_logs(io.BytesIO(A + B))) == [(0, A), (len(A), B)]


@pytest.mark.parametrize(
    "damaged", [B[:-40], B[:200], B[:30] + B[31:], b"xx" + B[5:], B.replace(b'"seq":3', b'"seq":')]
)
def test_a_damaged_log_spoils_no_other(file, damaged):
    file.write_bytes(A + damaged + A)
    assert [report.ok for report in audit_all([(str(file), None)])] == [True, False, True]


def test_a_failure_has_its_line_in_the_whole_file(file):
    file.write_bytes(A + B.replace(b'"seq":3,', b'"seq":9,'))
    _, report = audit_all([(str(file), None)])
    assert b'"seq":9,' in file.read_bytes().splitlines()[report.failure.line - 1]
    assert (report.source, report.failure.seq) == (f"{file} (game 2)", 3)


def test_the_limit_is_for_each_game_and_bounds_memory(file, monkeypatch):
    monkeypatch.setattr(limits, "GAME_FILE_BYTES", 1 << 20)
    file.write_bytes(A + B + b" " * (20 << 20) + A * 300)
    tracemalloc.start()
    try:
        found = [game.content == A or game.content.code for game in games_in_file(str(file))]
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
    assert found == [True, "too-large", *[True] * 300]


def test_whoever_needs_one_game_is_told_of_several(file):
    file.write_bytes(A + B)
    with pytest.raises(InvalidInput, match=r"all\.jsonl: it holds several games"):
        load_game(file)


def test_links_are_followed_and_each_file_comes_once_under_its_own_name(tmp_path):
    for name in ("games/round/z.jsonl", "elsewhere/b.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(A)
    links = {
        "a.jsonl": "round/z.jsonl",
        "latest": "round",
        "more": "../elsewhere",
        "more2": "../elsewhere",
        "round/up": "..",
        "self.jsonl": "self.jsonl",
    }
    for name, target in links.items():
        (tmp_path / "games" / name).symlink_to(target)
    found = [
        (str(Path(game.name).relative_to(tmp_path / "games")), game.content == A)
        for game in find_games(str(tmp_path / "games"))
    ]
    assert found == [("round/z.jsonl", True), ("more/b.jsonl", True), ("self.jsonl", False)]
