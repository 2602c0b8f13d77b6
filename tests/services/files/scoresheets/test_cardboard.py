import re

import pytest

from littletown.aggregate.packs.names import card_names
from littletown.events import LittleTownError
from littletown.events.records import Moved
from littletown.services.files.scoresheets import read_scoresheet, write_scoresheet
from tests.services.files.scoresheets.test_reading import GAMES, deal

HEAD = "players: Red, Blue\nvariant: standard\n"
HIRED = HEAD + "Red: gather B2, hire 1 g1c\n"


def sheet(name):
    return next(path for path in GAMES if path.stem == name).read_text()


def without(label, text):
    return re.sub(f"(?m)^{label}.*\n", "", text)


def warnings(text):
    said = []
    read_scoresheet(text, warn=said.append)
    return said


def refusal(text):
    with pytest.raises(LittleTownError) as caught:
        read_scoresheet(text)
    return str(caught.value)


def scores(log):
    return [player.score for player in log.table.state.players]


def deeds(log):
    facts = (f for r in log.records if isinstance(r.body, Moved) for f in r.body.facts)
    return [fact for fact in facts if type(fact).__name__ not in ("TurnedUp", "Cycled")]


@pytest.mark.parametrize("path", [p for p in GAMES if "base" not in p.stem], ids=lambda p: p.stem)
def test_a_sheet_that_names_its_cards_needs_no_deck_lines(path):
    log = read_scoresheet(path.read_text())
    text = write_scoresheet(log)
    assert read_scoresheet(text).lines == log.lines
    names = card_names(log.pack, log.table.box.variant)
    by_name = re.sub(r"\b[gb][1-4][a-i]?\b", lambda id: names[id[0]], without("deck", text))
    assert deeds(read_scoresheet(by_name)) == deeds(log)


def test_a_card_is_named_past_those_that_were_cycled():
    log = read_scoresheet(HEAD + "Red: gather B2, cycle gather 1, hire 1 (angler)")
    assert deal(log).decks["gather 1"][:3] == ("g1a", "g1c", "g1b")


def test_a_deck_line_takes_names_too():
    assert read_scoresheet(HIRED + "deck gather 1: Angler").lines == read_scoresheet(HIRED).lines


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HIRED + "Blue: gather D2, hire 1 g1c", "line 4: .*not in the gather 1 deck: Red has it"),
        (HIRED.replace("g1c", "b1a"), "line 3: .*is a build 1 card, and this move draws from gat"),
        (HIRED.replace("g1c", "Anglr"), "not a card of the gather 1 deck; did you mean Angler"),
        (HIRED.replace("g1c", "by wood"), "did you mean buy"),
        (HIRED + "deck gather 1: g1b, g1c", "is card 2 of the gather 1 deck, under Stonepicker"),
        (
            HIRED + "Blue: gather H2\nRed: gather B5 from 2, hire 2 g1e\nBlue: gather H3\n"
            "Red: gather C5 from 3, hire 3 g1b\nBlue: gather D2, hire 3 g1c",
            "line 8: .*Red has it",
        ),
    ],
)
def test_a_card_that_its_deck_cannot_have_is_refused(text, cause):
    assert re.search(cause, refusal(text))


def test_a_buried_card_is_at_the_bottom():
    text = HEAD + "Red: gather B2, hire 2 g1c\nBlue: gather H2\nRed: gather B5, hire 2 g1e\n"
    cause = refusal(text + "Blue: gather D2, hire 2 g1c")
    assert "Angler (g1c) is card 8 of the gather 1 deck" in cause


def test_an_unknown_deck_is_blamed_and_not_a_payment():
    cause = refusal(without("deck", sheet("standard-2a")))
    assert "the order of the gather 1 deck is unknown" in cause and "pay" not in cause


def test_what_was_left_unsaid_is_a_warning():
    assert warnings(sheet("base-4b")) == []
    (said,) = warnings(without("objectives", sheet("base-4b")))
    assert said.startswith("no objectives were stated, so")
    none = "objectives Red: none\nobjectives Blue: none\n"
    assert warnings(HIRED + none) == []
    (said,) = warnings(HIRED.replace(" g1c", " buy stone\n") + none)
    assert "deck is unknown, and line 3" in said


@pytest.mark.parametrize(
    "line",
    [
        "result: Red {0}, Blue {1}",
        "Result: blue: {1} points; RED: {0} points  # close",
        "result: {0}-{1}",
        "Final score: Red {0} – {1} Blue",
        'result,"Red ({0}), Blue ({1})",,',
        "result:",
    ],
)
def test_a_right_result_changes_nothing(line):
    log = read_scoresheet(sheet("base-2a"))
    assert read_scoresheet(sheet("base-2a") + line.format(*scores(log))).lines == log.lines


def test_a_wrong_result_is_refused_with_both():
    text = sheet("base-2a")
    both = "the result is Red -1, Blue 2, but the moves give Red {}, Blue {}"
    both = both.format(*scores(read_scoresheet(text)))
    assert refusal(text + "result: Blue 2, Red -1").endswith(both)
    assert warnings("Result: Blue 2, Red -1\n" + text) == [f"line 1: {both}"]
    assert "one score for each player" in refusal(text + "result: Red 3, Bleu 2")
    assert "the moves stop in round 1" in refusal(HIRED + "result: 1-0")


@pytest.mark.parametrize(
    "day",
    [
        *("2026-03-14", "2026/3/14", "20260314", "14/03/2026", "3/14/26", "14.3.2026"),
        *("14 March 2026", "Saturday, March 14th, 2026", "14-Mar-26", "2026-03-14T19:30:00Z"),
    ],
)
def test_a_date_is_read_as_people_write_it_and_exported(day):
    assert "\ndate: 2026-03-14\n" in write_scoresheet(read_scoresheet(f"{HIRED}Date: {day}"))


def test_a_date_that_is_unclear_is_refused():
    cause = refusal(HIRED + "date: 01/03/2026")
    assert "line 4" in cause and "ambiguous: it may be 3 January 2026 or 1 March 2026" in cause
    for day in ("2026-02-30", "last week", "1 March", "9" * 30 + "/1/2026"):
        assert "is not a date" in refusal(f"{HIRED}date: {day}")


def test_above_the_header_a_date_stays_a_title():
    text = "Date: 01/03/2026\nThursday club\n" + HIRED
    assert read_scoresheet(text).lines == read_scoresheet(HIRED).lines
    assert "ambiguous" in warnings(text)[-1]


@pytest.mark.parametrize(
    "names",
    [
        ("1", "2"),
        ("#1", "Smith, J."),
        ("Al", "Al 2"),
        ("Result", "Date"),
        ("to", "山田"),
        ("-", "p"),
    ],
)
def test_a_result_reads_back_whatever_the_names(names):
    text = sheet("base-2a").replace("Red", f'"{names[0]}"').replace("Blue", f'"{names[1]}"')
    log = read_scoresheet(text)
    assert read_scoresheet(write_scoresheet(log)).lines == log.lines
