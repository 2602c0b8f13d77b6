"""A toy version 2 of the rules, the formats and the regulations, beside the stored version 1."""

import json
import zipfile

import msgspec
import pytest
from msgspec.structs import force_setattr, replace

from littletown.aggregate import Game
from littletown.aggregate.game import log as log_module
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import resigning
from littletown.aggregate.packs.layers import builtin_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import RULES, default_move
from littletown.aggregate.tournament import chain
from littletown.aggregate.tournament.chain import first_record, next_record, replay
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round
from littletown.aggregate.tournament.state import REGULATIONS, Tournament
from littletown.events import DamagedLog, InvalidInput, NewerFormat, Record, canonical
from littletown.events import tournament as stored
from littletown.events.canonical import encode
from littletown.events.facts import Scored
from littletown.events.formats import Format
from littletown.events.records import GAME_FORMATS, Resigned
from littletown.events.tournament import (
    TOURNAMENT_FORMATS,
    Entrant,
    Reported,
    Stopped,
    TournamentRecord,
)
from littletown.projections.standings import standings
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.files import exports
from littletown.services.files.archive import LOG, MANIFEST, STANDINGS, Manifest
from littletown.services.files.exports import read_export, write_export
from littletown.services.files.scoresheets.reader import read_scoresheet
from littletown.services.files.scoresheets.writer import write_scoresheet
from littletown.services.tournaments.archive_audit import verify_archive
from littletown.services.tournaments.terms import opening
from tests.games import DATA

PACK = builtin_pack("base")
STORED = json.loads((DATA / "logs" / "expected.json").read_text(encoding="utf-8"))


class NotedRecord(Record, frozen=True):
    note: str = ""


class NotedRuling(TournamentRecord, frozen=True):
    note: str = ""

    def __post_init__(self):
        if self.body == Stopped("rain"):
            force_setattr(self, "note", "a pity")


def noting_resignations(*fields):
    record = NotedRecord(*fields)
    return replace(record, note="a pity") if isinstance(record.body, Resigned) else record


def a_prize_for_the_last_seat(state):
    yield from RULES[1].final_scores(state)
    yield Scored(len(state.players) - 1, 100, "coins")


def a_point_for_each_point_scored(results, size):
    return {result.name: result.score for result in results}


@pytest.fixture
def version_2(monkeypatch):
    """Stands in for the real version 2 of the formats and the regulations."""
    rules = replace(RULES[1], version=2, final_scores=a_prize_for_the_last_seat)
    regulations = replace(REGULATIONS[1], table_points=a_point_for_each_point_scored)
    monkeypatch.setitem(RULES, 2, rules)
    monkeypatch.setitem(REGULATIONS, 2, regulations)
    fields = (*GAME_FORMATS[2].fields, (NotedRecord, "note"))
    monkeypatch.setitem(GAME_FORMATS, 2, GAME_FORMATS[2]._replace(fields=fields))
    monkeypatch.setitem(TOURNAMENT_FORMATS, 2, Format(fields=((NotedRuling, "note"),)))
    monkeypatch.setattr(chain, "TournamentRecord", NotedRuling)
    monkeypatch.setattr(stored, "_decode", msgspec.json.Decoder(NotedRuling).decode)
    monkeypatch.setattr(log_module, "Record", noting_resignations)
    monkeypatch.setattr(canonical, "_decode", msgspec.json.Decoder(NotedRecord).decode)
    yield monkeypatch
    exports._read_pack.cache_clear()


def new_game(**options):
    setup = set_up(PACK, ["Red", "Blue"], fixed_order=True)
    return Log.create("a" * 12, setup, PACK, "b" * 64, seed=1, **options)


def played_out(log):
    while log.table.status != "finished":
        log.play(default_move(log.table.state))
    return log


def resigned(signer=None):
    log = new_game(rules=1)
    log.write(resigning(log.table, "Red"))
    log.settle(signer=signer)
    return log


def scores(log):
    report = audit(write_export(log))
    assert report.failure is None
    return [result.score for result in report.results]


def cup(pairing=None):
    """Ada beats Bo by 3 to 2, and Cy loses to Di by 40 to 50. The last record needs format 2."""
    entrants = [Entrant(name) for name in ("Ada", "Cy", "Di", "Bo")]
    opened = opening("Cup", entrants, "swiss", PACK, cardboard=True)
    opened = replace(opened, terms=replace(opened.terms, rules=1))
    record, line = first_record(replace(opened, pairing=pairing or opened.pairing), 0)
    tournament, lines = Tournament(record, line), [line]

    def add(body):
        record, line = next_record(tournament, body, 0)
        tournament.evolve(record, line)
        lines.append(line)

    add(pair_round(tournament))
    add(Reported(1, 1, results_from(tournament, {"Ada": 3, "Bo": 2})))
    add(Reported(1, 2, results_from(tournament, {"Cy": 40, "Di": 50})))
    add(Stopped("rain"))
    return lines


def archived(lines, path, format=2):
    tournament, key = replay(lines), Key()
    manifest = Manifest(
        "tournament", format, tournament.id, len(lines), tournament.head, key.public
    )
    with zipfile.ZipFile(path, "w") as zipped:
        zipped.writestr(MANIFEST, encode(replace(manifest, signature=key.sign(manifest.message))))
        zipped.writestr(LOG, b"\n".join(lines))
        zipped.writestr(STANDINGS, encode(standings(tournament)))
    return verify_archive(path)


@pytest.mark.parametrize("name", STORED)
def test_stored_logs_pass_and_export_unchanged(version_2, name):
    data = (DATA / "logs" / f"{name}.jsonl").read_bytes()
    report = audit(data)
    assert (report.status, report.head) == (STORED[name]["status"], STORED[name]["head"])
    assert write_export(read_export(data)) == data


def test_the_stored_archive_passes(version_2):
    assert verify_archive(DATA / "tournaments" / "format-1.zip").ok


def test_new_games_use_the_newest_rules_and_forks_keep_their_parents(version_2):
    old, new = played_out(new_game(rules=1)), played_out(new_game())
    red, blue = scores(old)
    assert scores(new) == [red, blue + 100]
    assert scores(played_out(old.fork(3, "c" * 12))) == [red, blue]
    assert scores(played_out(new.fork(3, "c" * 12))) == [red, blue + 100]
    game = Game.new(["Red", "Blue"], seed=1)
    while not game.finished:
        game = game.play(game.legal_moves[0])
    assert game.scores[game.players[-1]] > 50


def test_a_scoresheet_keeps_its_rules(version_2):
    for version in RULES:
        log = played_out(new_game(rules=version))
        sheet = write_scoresheet(log)
        assert ("rules version: 2" in sheet) == (version == 2)
        assert scores(read_scoresheet(sheet)) == scores(log)
    version_2.undo()
    with pytest.raises(InvalidInput, match="has rules version 1, not 2"):
        read_scoresheet(sheet)
    assert read_scoresheet("Rules version: 2nd edition\nplayers: A, B").table.created.rules == 1


def test_a_log_is_format_1_until_a_record_needs_more(version_2):
    assert write_export(played_out(new_game())).startswith(b'{"format":1,')
    log = resigned(Key())
    assert [record.format for record in log.records] == [None, None, 2, None]
    assert log.table.created.format == 1
    assert write_export(log).startswith(b'{"format":2,')
    assert audit(write_export(log)).status == "finished"
    assert log.fork(0, "c" * 12).table.format == 1


def test_a_new_kind_of_record_raises_the_format(monkeypatch):
    monkeypatch.setitem(GAME_FORMATS, 2, Format(kinds=(Resigned,)))
    assert [record.format for record in resigned().records] == [None, None, 2, None]


def test_a_first_record_states_its_format_in_its_body(version_2):
    version_2.setattr(log_module, "Record", lambda *fields: NotedRecord(*fields, note="hello"))
    log = new_game()
    assert (log.table.created.format, [r.format for r in log.records]) == (2, [None, None])
    assert audit(write_export(log)).ok


@pytest.mark.parametrize(("seq", "format"), [(2, None), (2, 1), (1, 2), (3, 2), (0, 1)])
def test_a_format_that_is_stated_wrongly_is_damage(version_2, seq, format):
    log = resigned()
    log.lines[seq:] = [encode(replace(log.records[seq], format=format))]
    failure = audit(write_export(log)).failure
    assert (failure.code, failure.seq) == ("wrong-format", seq)
    with pytest.raises(DamagedLog, match="it should state"):
        read_export(write_export(log))


def test_an_export_states_the_format_of_its_records(version_2):
    low = write_export(resigned()).replace(b'{"format":2', b'{"format":1', 1)
    high = write_export(played_out(new_game())).replace(b'{"format":1', b'{"format":2', 1)
    assert audit(low).failure.code == audit(high).failure.code == "wrong-format"


def test_a_tournament_is_ranked_by_the_version_that_it_pins(version_2, tmp_path):
    old, new = cup(pairing=1), cup()
    assert [row.points for row in standings(replay(old))] == [12, 12, 0, 0]
    assert [row.name for row in standings(replay(old))] == ["Di", "Ada", "Cy", "Bo"]
    assert [row.name for row in standings(replay(new))] == ["Di", "Cy", "Ada", "Bo"]
    assert (replay(new[:-1]).format, replay(new).format) == (1, 2)
    assert archived(old, tmp_path / "old.zip").ok
    assert archived(new, tmp_path / "new.zip").ok
    assert archived(new, tmp_path / "low.zip", format=1).problems[0].code == "wrong-format"


def test_an_older_release_calls_each_newer(version_2):
    games = [write_export(new_game()), write_export(resigned())]
    tournaments = [cup()[:-1], cup(pairing=1)]
    version_2.undo()
    for table in GAME_FORMATS, TOURNAMENT_FORMATS, REGULATIONS:
        version_2.delitem(table, 2)
    exports._read_pack.cache_clear()
    assert [audit(data).failure.code for data in games] == ["newer-format"] * 2
    for lines in tournaments:
        with pytest.raises(NewerFormat):
            replay(lines)
