"""Prints audit reports as they come, for people or as one JSON document, and keeps the tally."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from littletown.cli.session import say, tell
from littletown.events.errors import quoted
from littletown.events.goods import counted, listed
from littletown.events.records import Receipt
from littletown.events.text import name_key
from littletown.services.audit import Failure, Note, Report
from littletown.services.audit.findings import NO_PIN_BOUND
from littletown.services.audit.seats import pin_labels

if TYPE_CHECKING:
    from littletown.services.tournaments.report import ArchiveReport

_SHOWN_FILES = 5
_SHOWN_INTERVENTIONS = 40
_BRIEFLY = {
    "scoresheet": "scoresheet",
    "unsigned": "unsigned",
    "unpinned-key": "key not pinned",
    "receipt-key": "receipts by another key",
    "unsigned-moves": "unsigned moves",
    "unpinned-players": "players' keys not pinned",
    NO_PIN_BOUND.code: "NO PIN BOUND ANY SEAT",
    "added-key": "a key added on a token alone",
    "lost-records": "lost records",
    "stated-deal": "stated deal",
    "no-nonces": "no nonces",
    "forked": "forked",
    "on-trust": "partly on the referee's word",
}


class Verdicts:
    """A game that is `alone` gets its whole report, and one of many gets a line."""

    def __init__(self, receipts: Iterable[Receipt], players: Iterable[str], *, alone: bool) -> None:
        self.alone = alone
        self.unmatched = dict.fromkeys(receipts)
        self.unmatched_players = {name_key(name): name for name in players}
        self._pins = set(self.unmatched_players)
        self.unbound = 0
        """How many games passed with no seat that a pin is for, though pins were given."""
        self.tally: Counter[str] = Counter()

    def game(self, report: Report) -> None:
        self._count(report.status, report.receipts)
        report = self._match_game(report)
        if failure := report.failure:
            _say(f"FAILED  {report.source}")
            for line in _failure_lines(failure):
                _say(f"  {line}")
        elif self.alone:
            _say(f"passed  {report.source}")
            _say(f"Game {report.game}: {_outcome(report)}.")
            _say_findings(report)
            _say_list("The operator or the referee stepped in", _interventions(report))
        else:
            gaps = dict.fromkeys(_BRIEFLY[n.code] for n in report.not_proved if n.code in _BRIEFLY)
            rest = f" ({', '.join(gaps)})" if gaps else ""
            _say(f"passed  {report.source}: {_outcome(report)}{rest}")

    def archive(self, report: "ArchiveReport") -> None:
        self._count("archive" if report.ok else "failed", report.receipts)
        _say(f"{'passed' if report.ok else 'FAILED'}  {report.source}")
        for problem in report.problems:
            _say(f"  {problem}")
        if report.ok:
            size = f"{counted(report.games, 'game')} in {counted(report.rounds, 'round')}"
            _say(f"Tournament {report.name}: {report.status}, {size}.")
            _say_findings(report)
            _say_list("The director's rulings", report.rulings)

    def receipts_agree(self, receipts: Sequence[Receipt]) -> None:
        """For receipts that came with no log."""
        self.tally["receipts"] += 1
        _say(f"passed  {counted(len(receipts), 'receipt')}: no two differ for one record")
        _say("  No log was given, so this does not show that they are of one history.")

    def match_archive(self, archive: "ArchiveReport", games: Sequence[Report]) -> "ArchiveReport":
        """Matches the pins with its games' seats, and notes the games that none of them binds."""
        unbound = sum(NO_PIN_BOUND in self._match_game(game).not_proved for game in games)
        if not (unbound and archive.ok):
            return archive
        text = f"no pin bound any seat in {unbound} of its {counted(len(games), 'game')}"
        return replace(archive, not_proved=(*archive.not_proved, Note(NO_PIN_BOUND.code, text)))

    def close(self, skipped: Sequence[str]) -> bool:
        """Prints the totals, and says whether everything passed."""
        if skipped:
            some = ", ".join(skipped[:_SHOWN_FILES]) + (" …" if skipped[_SHOWN_FILES:] else "")
            tell(f"Skipped {counted(len(skipped), 'file')} that did not look like a game: {some}")
        for game, count in Counter(receipt.game for receipt in self.unmatched).items():
            _say(f"FAILED  {counted(count, 'receipt')} of game {game}")
            _say("  None of the logs that could be read has the records that they are for.")
        for name in self.unmatched_players.values():
            _say(f"FAILED  the key pinned for {quoted(name)}")
            _say("  None of the logs that passed has a seat of that player or name.")
        if not self.alone:
            unfinished = self.tally["unfinished"]
            some = f" ({unfinished} unfinished or cut short)" if unfinished else ""
            _say(f"{self.passed} passed{some}, {self.tally['failed']} failed.")
            if self.unbound:
                _say(f"No pin bound any seat in {counted(self.unbound, 'game')} that passed.")
        return self.ok

    @property
    def passed(self) -> int:
        return self.tally.total() - self.tally["failed"]

    @property
    def ok(self) -> bool:
        return not (self.tally["failed"] or self.unmatched or self.unmatched_players)

    def _match_game(self, report: Report) -> Report:
        """Ticks off the pins that are for its seats. If none is, the report says so."""
        if not (self._pins and report.ok):
            return report
        labels = {label for seat in report.seats for label in pin_labels(seat.name, seat.player)}
        for label in labels:
            self.unmatched_players.pop(label, None)
        if labels & self._pins:
            return report
        self.unbound += 1
        return replace(report, not_proved=(NO_PIN_BOUND, *report.not_proved))

    def _count(self, status: str, receipts: Iterable[Receipt]) -> None:
        self.tally[status] += 1
        for receipt in receipts:
            self.unmatched.pop(receipt, None)


class JsonVerdicts(Verdicts):
    """Writes each game's report at once, with a line to itself."""

    def __init__(self, receipts: Iterable[Receipt], players: Iterable[str], *, alone: bool) -> None:
        super().__init__(receipts, players, alone=alone)
        self.archives: list[ArchiveReport] = []
        self._before = ""
        print('{"games":[')

    def game(self, report: Report) -> None:
        self._count(report.status, report.receipts)
        report = self._match_game(report)
        print(self._before + _json(report))
        self._before = ","

    def archive(self, report: "ArchiveReport") -> None:
        self._count("archive" if report.ok else "failed", report.receipts)
        self.archives.append(report)

    def receipts_agree(self, receipts: Sequence[Receipt]) -> None:
        self.tally["receipts"] += 1

    def close(self, skipped: Sequence[str]) -> bool:
        rest = {
            "archives": self.archives,
            "unmatched_receipts": list(self.unmatched),
            "unmatched_players": list(self.unmatched_players.values()),
            "unbound_games": self.unbound,
            "skipped": skipped,
            "passed": self.passed,
            "failed": self.tally["failed"],
            "ok": self.ok,
        }
        print("]," + _json(rest)[1:])
        return self.ok


def _say_findings(report: "Report | ArchiveReport") -> None:
    _say_list("Proved", [note.text for note in report.proved])
    _say_list("Not proved", [note.text for note in report.not_proved])


def _say_list(title: str, items: Sequence[str]) -> None:
    if items:
        _say(f"{title}:")
    for item in items:
        _say(f"  - {item}")


def _interventions(report: Report) -> list[str]:
    lines = [f"Record {each.seq}: {each.text}" for each in report.interventions]
    if rest := lines[_SHOWN_INTERVENTIONS:]:
        return [*lines[:_SHOWN_INTERVENTIONS], f"And {len(rest)} more, which --json lists."]
    return lines


def _outcome(report: Report) -> str:
    moves = counted(report.moves, "move")
    if report.status == "unfinished":
        return f"unfinished or cut short after {moves}, with no result"
    if report.status == "aborted":
        return f"aborted after {moves}, with no result"
    ranked = sorted(report.results, key=lambda result: result.place)
    winners = listed(result.name for result in ranked if result.place == 1)
    return f"finished, won by {winners}; " + ", ".join(f"{r.name} {r.score}" for r in ranked)


def _failure_lines(failure: Failure) -> Iterator[str]:
    yield failure.message if failure.line is None else f"line {failure.line}, {failure.message}"
    if failure.expected is not None:
        yield f"expected: {failure.expected}"
        yield f"found:    {failure.found}"


def _json(value: object) -> str:
    import json

    # Escaped to ASCII, it survives any terminal, and a file's name that is not Unicode.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def _say(line: str) -> None:
    """Always one line, so that a file's name can't pass for a verdict."""
    say(line.replace("\n", "?"))
