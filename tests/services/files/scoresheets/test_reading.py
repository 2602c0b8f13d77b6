import csv
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from littletown.events import IllegalMove, LittleTownError, limits
from littletown.events.records import Dealt, Moved
from littletown.services.files.decoding import decode_text
from littletown.services.files.scoresheets import read_scoresheet, write_scoresheet

GAMES = sorted((Path(__file__).parents[3] / "data" / "games").glob("*.txt"))
HEAD = "players: Red, Blue\n"
CLEAN = """\
players: Red, Blue
variant: standard
board: 1
objectives Red: full-larder, mason
deck gather 1: g1c, g1b

# Round 1
Red: gather B2 from 2, hire 2
Blue: build wheat-field C2 buy wood
Red: gather D2, use C2 ...
"""


def read(text, folder=None):
    return read_scoresheet(text, folder=folder)


def moves(log):
    return [record.body.move for record in log.records if isinstance(record.body, Moved)]


def deal(log):
    return next(record.body.deal for record in log.records if isinstance(record.body, Dealt))


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_a_reference_game_reads_and_writes_back(path):
    log = read(path.read_text())
    expected = json.loads(path.with_suffix(".json").read_text())
    assert moves(log) == [step["move"] for step in expected["moves"]]
    assert [r.name for r in log.records[-1].body.results if r.place == 1] == expected["winners"]
    assert read(write_scoresheet(log)).records == log.records


def test_each_line_ends_its_turn_unless_it_trails_off():
    assert moves(read(CLEAN)) == [
        *("gather B2 from 2", "hire 2", "end"),
        *("build wheat-field C2 from 1 buy wood", "end"),
        *("gather D2 from 1", "use C2"),
    ]


def test_the_defaults_are_the_starter_market_and_no_objectives():
    dealt = deal(read(HEAD))
    assert (dealt.order, dealt.objectives, dealt.decks) == (("Red", "Blue"), ((), ()), {})
    assert (len(dealt.market), dealt.market[:2]) == (12, ("bakery", "castle"))


def test_a_partial_deck_goes_on_in_the_order_of_the_pack():
    assert deal(read(CLEAN)).decks["gather 1"][:4] == ("g1c", "g1b", "g1a", "g1d")


def test_another_game_has_another_id():
    others = [("D2", "D3"), (" ...", ""), ("Blue", "Bleu"), ("mason", "joiner"), ("g1b", "g1e")]
    games = [CLEAN, *(CLEAN.replace(*change) for change in others)]
    games += [HEAD, HEAD + "board: 2", HEAD + "pack: artisans"]
    assert len({read(text).records[0].game for text in games}) == len(games)


ROWS = CLEAN.splitlines()
MESSY = {
    "upper case": CLEAN.upper().replace("RED, BLUE", "Red, Blue"),
    "spaces": CLEAN.replace(" ", "  ").replace(":", " : ").replace("\n", " \t\n  "),
    "no spaces": CLEAN.replace(": ", ":").replace(", ", ","),
    "non-breaking": CLEAN.replace(" ", "\xa0"),
    "tabs": CLEAN.replace(" ", "\t"),
    "unseen marks": CLEAN.replace("Red", "\u200bRed\u200e").replace("\n", "\n\ufeff"),
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n \n\n") + "\x1a",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "line separators": CLEAN.replace("\n", "\u2028"),
    "title": "Board game night\nRed vs Blue, the end\nVenue: Room B2\n=====\n" + CLEAN,
    "titles that start as headers do": (
        "Board game night, table 2\nMarket Street club, round 2\nPlayers night\n" + CLEAN
    ),
    "titles that the header overrules": "Final, board 2\nClub: card night\n" + CLEAN,
    "headings": CLEAN.replace("# Round 1", "--- Round 1: ---"),
    "comments": CLEAN.replace("\n", "  # Blue: gather H2, maybe...\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "ellipsis": CLEAN.replace(" ...", "…"),
    "comma and dots": CLEAN.replace(" ...", ", ..."),
    "full width": CLEAN.replace(": ", "：").replace(", ", "，").replace("B2", "Ｂ２"),
    "ideographic": CLEAN.replace(", ", "、").replace(" ", "\u3000"),
    "full stops": CLEAN.replace("hire 2", "hire 2.").replace("mason", "mason."),
    "explicit end": CLEAN.replace("hire 2", "hire 2, end"),
    "explicit worker": CLEAN.replace("D2", "D2 from 1"),
    "comma in a move": CLEAN.replace(" buy", ", buy"),
    "ids with spaces": CLEAN.replace("-", " ").replace("g1c, g1b", "g1c g1b"),
    "roman level": CLEAN.replace("gather 1:", "Gather I:"),
    "numbered": re.sub("(?m)^(?=Red:|Blue:)", "12. ", CLEAN),
    "header in any order": "\n".join([*ROWS[2::-1], *ROWS[4:], ROWS[3]]),
    "blank header": "market:\nobjectives Blue: none\n" + CLEAN,
    "one column": as_csv([row, "", ""] for row in ROWS),
    "second column": "sep=;\n" + as_csv((["", row] for row in ROWS), delimiter=";"),
    "all quoted": as_csv((row.split(",") for row in ROWS), quoting=csv.QUOTE_ALL),
    "label cells": as_csv(re.split("[:,]", row) for row in ROWS),
    "two columns": as_csv(row.split(": ") for row in ROWS),
    "tabs for commas": CLEAN.replace(",", "\t"),
    "pasted cells": as_csv((re.split("[:,] ", row) for row in ROWS), delimiter="\t"),
}


@pytest.mark.parametrize("form", MESSY)
def test_a_messy_scoresheet_is_the_very_same_game(form):
    assert read(MESSY[form]).records == read(CLEAN).records


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_encoding_is_the_very_same_game(encoding):
    text = CLEAN.replace("Red", "Zoë").replace("...", "…")
    assert read(decode_text(text.encode(encoding))).records == read(text).records


@pytest.mark.parametrize(
    "name", ["赤", "أحمد", "🦊", "O'Brien", "Board", "Round 1", "Dr. Who", "7"]
)
def test_a_name_needs_no_quotes(name):
    log = read(f"players: {name}, Blue\nboard: 1\n{name.upper()}: gather B2")
    assert (deal(log).order, moves(log)) == ((name, "Blue"), ["gather B2", "end"])


@pytest.mark.parametrize(
    ("name", "capitals"), [("Işık", "IŞIK"), ("ipek", "İPEK"), ("Νίκος", "ΝΙΚΟΣ")]
)
def test_a_name_is_found_in_the_capitals_of_its_own_language(name, capitals):
    assert read(f"players: {name}, Blue\n{capitals}: gather B2").records[2].actor.endswith(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_cut_off_inside_a_letter_is_not_taken_for_windows_1252(encoding):
    with pytest.raises(LittleTownError, match="cut off in the middle of a letter"):
        decode_text("players: Zoë, Blue\n# Zoë".encode(encoding)[:-1])
    assert decode_text("players: Blue, Zoë".encode("cp1252")) == "players: Blue, Zoë"


def test_a_turn_of_a_player_called_number_one_is_no_comment():
    assert moves(read('players: "#1", “Smith, J”\n#1: gather B2\nSmith, J: gather C2')) == [
        *("gather B2", "end", "gather C2", "end")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("Dear Sir,\nhello", "no `players:` line"),
        ("plyers: Red, Blue", "line 1: 'plyers: Red, Blue' doesn't list the players"),
        ("players: Red Blue", "line 1: a game has 2 to 4 players"),
        ("players: A, B, C, D, E", "this lists 5"),
        ("players: Red, RED", "line 1: two players are called 'RED'"),
        ("players: Red, " + "x" * 41, "over 40 characters"),
        ("players: Red, B\x1b[2J", "'B\\x1b[2J' has a control character"),
        ("players: A, B, Player #3\nPlayer #3: gather B2", "line 2: 'Player #3: gather B2' is"),
        (HEAD + HEAD, "line 2: line 1 has `players:` already; a file holds one game"),
        ("varient: standard\n" + HEAD, "line 1: 'varient' is no header line; did you mean variant"),
        ("variant standard\n" + HEAD, "line 1: `variant` needs a colon"),
        ("Red objectives: mason\n" + HEAD, "did you mean objectives Red?"),
        (HEAD + "variant: standrd", "line 2: the variant is base, standard or advanced, not"),
        (HEAD + "variant: standard\npack: base", "line 2: the pack 'base' has no cards"),
        (HEAD + "board: 3", "line 2: the board is 1 or 2, not '3'"),
        (HEAD + "board: 1, 2", "line 2: it takes one value"),
        (HEAD + "market: bakery, wel", "line 2: 'wel' is not a building"),
        (HEAD + "market: bakery, well", "line 2: the market has 12 buildings, not 2"),
        (HEAD + "market: random", "line 2: a scoresheet lists the buildings"),
        (HEAD + "objectives Rde: mason", "did you mean Red?"),
        (HEAD + "objectives Red: masn", "did you mean mason?"),
        (HEAD + "objectives Red: mason\nobjectives Blue: mason", "line 3: there is only one mason"),
        (HEAD + "objectives Red: mason joiner renown harvest wealthy", "dealt 4 objectives"),
        (HEAD + "deck gather 1: g1a", "line 2: the base game has no decks"),
        (HEAD + "deck gather 5: g1a", "line 2: a deck is gather or build"),
        (HEAD + "variant: standard\ndeck build 1: g1a", "not a card of the build 1 deck"),
        (HEAD + "variant: standard\ndeck build 1: b1a, b1a", "line 3: the deck has only 1 of b1a"),
        (HEAD + "pack: mine.toml", "line 2: this scoresheet is not in a folder"),
        (HEAD + "pack hash: 1", "line 2: a pack's hash has at least 12"),
        ("Red: gather B2\n" + HEAD, "line 1: this turn is above the header"),
        ("Rde: gahter B2\n" + HEAD, "line 1: 'Rde' is not a player; did you mean Red?"),
        ("Green: hire 2 please\n" + HEAD, "line 1: 'Green' is not a player"),
        ("Red - gather Z9\n" + HEAD, "line 1: 'Red - gather Z9' is neither"),
        ("Game board: 2\n" + HEAD, "line 1: 'Game board: 2' seems to give the board"),
        (HEAD + "board: #2", "line 2: 'board: #2' seems to give the board"),
        ("Variant - advanced\n" + HEAD, "seems to give the variant; write `variant:`"),
        ("Market buildings: " + "well, " * 12 + "\n" + HEAD, "seems to give the market"),
        ("Pack file: club.toml\n" + HEAD, "seems to give the pack"),
        ("gather B2\n" + HEAD, "line 1: 'gather B2' is neither"),
        ("Green: feed fish\n" + HEAD, "line 1: 'Green' is not a player"),
        (HEAD + "Red - gather B2", "line 2: 'Red - gather B2' is neither"),
        (HEAD + "what a game", "if it is a note, start it with #"),
        (HEAD + "Red: gather B2\n...", "line 3: '...' is neither"),
        (HEAD + "Red:", "line 2: Red has no move here"),
        (HEAD + "Red: gahter B2", "line 2: 'gahter B2' is not a move"),
        (HEAD + "Red: build bakry B2", "did you mean bakery?"),
        (HEAD + "Red: build \x1bwell B2", "line 2: 'build \\x1bwell B2'"),
        (HEAD + "Red: gather B2..", "line 2: it ends in two dots"),
        (HEAD + "Red: gather B2...\nBlue: gather C2", "line 2: `...` leaves a turn open"),
        (HEAD + "Red: gather B2, end...", "keep one of them"),
        (HEAD + "Red: gather B2, end, gather C2", "`gather C2` comes after `end`"),
        (HEAD + "Red: gather B2; Blue: gather C2", "each turn has its own line"),
        (HEAD + "Red: gather B2\nRed: gather C2", "line 3: `gather C2`: it is Blue's turn"),
        (HEAD + "Blue: ...", "line 2: it is Red's turn"),
        (HEAD + "Red: end", "line 2: `end`: "),
        ("board 2\n" + HEAD, "line 1: `board` needs a colon"),
        ("market " + "well, " * 12 + "\n" + HEAD, "line 1: `market` needs a colon"),
        ("objectives Red mason\n" + HEAD, "line 1: `objectives` needs a colon"),
        ("deck gather 1 g1c\n" + HEAD, "line 1: `deck` needs a colon"),
        pytest.param("note\n" * 101 + HEAD, "line 101: ", id="title"),
        pytest.param(HEAD + "#\n" * 50_000, "at most 50,000 lines", id="lines"),
        pytest.param(HEAD + "x" * 10**6, "line 2: a scoresheet has at most", id="size"),
        pytest.param('players: "#", B\n#:' + "a," * 10**6, "1,000,000 characters", id="turn"),
        pytest.param(HEAD + "Red: end\n" * (limits.RECORDS + 1), "10,000 records", id="records"),
    ],
)
def test_a_mistake_is_refused_with_its_line(text, message):
    with pytest.raises(LittleTownError, match=re.escape(message)):
        read(text)


def test_an_illegal_move_keeps_its_rule_and_gains_its_line():
    with pytest.raises(IllegalMove, match="line 4: `build castle C2`: castle costs 6 stone"):
        read(HEAD + "Red: gather B2\n\nBlue: build castle C2")


def test_nothing_comes_after_the_end():
    text = GAMES[0].read_text()
    with pytest.raises(IllegalMove, match=f"line {text.count(chr(10)) + 1}: .*the game is over"):
        read(text + "Blue: gather B2")


def test_a_pack_is_looked_for_beside_the_scoresheet(tmp_path):
    (tmp_path / "rich.toml").write_text('extends = "base"\nstarting_coins = 18')
    text = HEAD + "pack: rich.toml\nRed: build castle C2 buy 6 stone"
    assert moves(read(text, tmp_path)) == ["build castle C2 buy 6 stone", "end"]
    with pytest.raises(LittleTownError, match=r"line 2: there is no pack .* mean rich\.toml"):
        read(text.replace("rich", "ritch"), tmp_path)


PIECES = re.findall(r"\w+|\W", CLEAN)


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(PIECES) - 1),
            st.sampled_from([*sorted(set(PIECES)), *'"“”;\t…=\0', "pack", "end", "feed", ""])
            | st.text(max_size=3),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_slip_gives_a_printable_refusal_or_a_game_that_writes_back(slips):
    pieces = [*PIECES]
    for where, piece in slips:
        pieces[where] = piece
    try:
        log = read("".join(pieces))
    except LittleTownError as error:
        assert not re.search("[\0-\x1f]", str(error))
    else:
        assert read(write_scoresheet(log)).records == log.records


def test_the_examples_in_the_manual_are_games():
    manual = (Path(__file__).parents[4] / "docs" / "scoresheets.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?s)```text\n(.*?)```", manual)
    assert [len(moves(read(example))) for example in examples] == [7, 4]
