"""Sorts a scoresheet's lines into title, header and turns. It knows no pack and no rule."""

import re
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidInput, did_you_mean, quoted
from littletown.events.goods import listed
from littletown.events.text import check_name, name_key
from littletown.services.files.scoresheets.lines import CHARACTERS, Line, lines_of
from littletown.services.files.scoresheets.quotes import (
    COLONS,
    COMMAS,
    HASHES,
    folded,
    items,
    unquoted,
)
from littletown.services.files.scoresheets.turns import (
    SheetPlayers,
    WrittenTurn,
    looks_like_a_turn,
    read_turn,
    starts_with_a_verb,
)

TITLE_LINES = 100

_FEWEST_IN_A_MARKET = 8
"""With this many words after `market`, a line is read as a list of buildings, not a title."""
_SETTINGS = ("players", "variant", "board", "market", "pack", "pack hash")
_HEADER_WORDS = (*_SETTINGS, "objectives", "deck")
_DATE_OR_RESULT = {
    **dict.fromkeys(("date", "played", "played on"), "date"),
    **dict.fromkeys(("result", "results", "score", "scores", "final score"), "result"),
}
_LABEL = re.compile(f"([^{COLONS}{HASHES}]{{1,200}})[{COLONS}]")
_LABEL_CELL = re.compile(f"([^{COLONS}{HASHES}{COMMAS}=\t]{{1,200}})[{COMMAS}=\t]")
_DECK = re.compile(r"deck (gather|build)[ -]?(?:level )?([1-4]|i{1,3}|iv)")
_LEVELS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_DECORATION = re.compile(r"[\W_]*+(?:round ?\d+[\W_]*+)?|sep=.?")
_HOW_TO_QUOTE = 'a name with a comma, a colon or # goes in quotes, as in "Smith, J."'


class Header(NamedTuple):
    line: Line
    value: str


class Sheet(NamedTuple):
    """`headers` go by their plain labels, such as `board`, `deck gather 1` and `objectives Red`."""

    players: tuple[str, ...]
    headers: dict[str, Header]
    turns: list[WrittenTurn]
    title: list[Line]


def read_sheet(text: str) -> Sheet:
    lines = lines_of(text)
    listing = _players_line(lines)
    names = _names(listing)
    players = SheetPlayers(names)
    sheet = Sheet(players.names, {}, [], [])
    moves = size = 0
    for line in lines:
        turn = players.of_turn(line.text)
        header = _header(line, players)
        # A player may be called Board. If they were listed in quotes, their turns are quoted too.
        if header and turn and (names[turn[0]] or not starts_with_a_verb(turn[1])):
            turn = None
        if turn and line.number != listing.line.number:
            if not sheet.headers:
                raise line.refusal("this turn is above the header; move it below, or start with #")
            if sheet.turns and sheet.turns[-1].open:
                cause = "`...` leaves a turn open, which only the last line may do"
                raise sheet.turns[-1].line.refusal(cause)
            # Measured again here, since `lines_of` takes the turns of a player `#1` for comments.
            if (size := size + len(turn[1])) > CHARACTERS:
                raise line.refusal(f"a scoresheet has at most {CHARACTERS:,} characters")
            sheet.turns.append(read_turn(line, *turn))
            if (moves := moves + len(sheet.turns[-1].moves)) > limits.RECORDS:
                raise line.refusal(f"a game has at most {limits.RECORDS:,} records")
        elif header:
            _add_header(sheet, header[0], Header(line, header[1]))
        elif sheet.headers and (noted := date_or_result(line)):
            _add_header(sheet, *noted)
        elif not _says_nothing(line.text):
            may_be_one = not sheet.headers and len(sheet.title) < TITLE_LINES
            _check_title(line, players, may_be_one=may_be_one)
            sheet.title.append(line)
    return sheet


def date_or_result(line: Line) -> tuple[str, Header] | None:
    """Above the header, such a line is a title: saved scoresheets have them there, in any form."""
    found = _LABEL.match(line.text), _LABEL_CELL.match(line.text)
    for label in filter(None, found):
        if plain := _DATE_OR_RESULT.get(folded(label[1])):
            return plain, Header(line, line.text[label.end() :])
    return None


def is_header_word(name: str) -> bool:
    return folded(name).partition(" ")[0] in (*_HEADER_WORDS, "player", "objective")


def _labelled(text: str) -> tuple[str, str] | None:
    """The folded label and the rest. In a spreadsheet's row, the label may be a cell of its own."""
    cell = _LABEL_CELL.match(text)
    if cell and (folded(cell[1]) in _SETTINGS or _DECK.fullmatch(folded(cell[1]))):
        found = _LABEL.match(text)
        # A tab may be a mere space before the colon, or in the label.
        if not found or folded(found[1]) not in _SETTINGS:
            return folded(cell[1]), text[cell.end() :]
    found = _LABEL.match(text)
    return (folded(found[1]), text[found.end() :]) if found else None


def _players_line(lines: list[Line]) -> Header:
    for line in lines:
        if (found := _labelled(line.text)) and found[0] == "players":
            return Header(line, found[1])
    example = "a scoresheet starts with a line such as `players: Red, Blue`"
    for line in lines[:TITLE_LINES]:
        word = re.match(r"\w*", folded(line.text[:40]))
        if word and did_you_mean(word[0], ["players"], cutoff=0.75):
            raise line.refusal(f"{quoted(line.text)} doesn't list the players; {example}")
    cause = "it has no `players:` line" if lines else "it is empty"
    raise InvalidInput("bad-scoresheet", f"{cause}; {example}")


def _names(listing: Header) -> dict[str, bool]:
    """The players in turn order, and whether each was in quotes."""
    line, value = listing
    found = [*items(value)]
    if len(found) == 1:
        # One name is never right. A spreadsheet puts tabs between cells, and quotes around one.
        found = [*items(found[0][0], COMMAS + "\t")]
    if not 2 <= len(found) <= 4:
        raise line.refusal(
            f"a game has 2 to 4 players, with commas between them, and this lists {len(found)}; "
            f"{_HOW_TO_QUOTE}"
        )
    names: dict[str, bool] = {}
    for spelling, was_quoted in found:
        with line.blamed():
            name = check_name(spelling.replace("\t", " "))
        if name_key(name) in map(name_key, names):
            raise line.refusal(f"two players are called {quoted(name)}")
        names[name] = was_quoted
    return names


def _header(line: Line, players: SheetPlayers) -> tuple[str, str] | None:
    first = re.match(r"\w+\W?", line.text)
    if first and folded(first[0]) in ("objectives", "objective"):
        rest = line.text[first.end() :]
        if found := players.before_colon(rest) or players.before_colon(rest, COMMAS + "\t"):
            return f"objectives {found[0]}", found[1]
    label, value = _labelled(line.text) or ("", "")
    if deck := _DECK.fullmatch(label):
        return f"deck {deck[1]} {_LEVELS.get(deck[2], deck[2])}", value
    # With anything but a number, such as `Rules version: 2nd edition`, the line is a title.
    is_version = label == "rules version" and re.fullmatch(r"\d+( ?#.*)?", folded(value))
    return (label, value) if is_version or label in _SETTINGS else None


def _add_header(sheet: Sheet, label: str, header: Header) -> None:
    if first := sheet.headers.get(label):
        one_game = "; a file holds one game" if label == "players" else ""
        raise header.line.refusal(f"line {first.line.number} has `{label}:` already{one_game}")
    sheet.headers[label] = header


def _says_nothing(text: str) -> bool:
    """A comment, a rule across the page, or a heading such as `Round 2`."""
    if text[0] in HASHES:
        return True
    words = folded(re.split(f"[{HASHES}]", text, maxsplit=1)[0])
    return words != "..." and _DECORATION.fullmatch(words) is not None


def _check_title(line: Line, players: SheetPlayers, *, may_be_one: bool) -> None:
    """Refuse a line that is neither header nor turn, unless it can only be a title."""
    labelled = _labelled(line.text)
    label = labelled[0] if labelled else ""
    words = folded(line.text[:200]).split()
    word, _, name = label.partition(" ")
    if word in ("objectives", "objective"):
        hint = did_you_mean(name, players.names)
        raise line.refusal(f"`objectives` needs a player's name before the colon{hint}")
    if word == "deck":
        raise line.refusal("a deck is gather or build and a level from 1 to 4: `deck gather 2:`")
    if label and (hint := _nearest_header(label, players)):
        raise line.refusal(f"{quoted(label)} is no header line{hint}")
    starts_as_a_header = not label and words and words[0] in _HEADER_WORDS
    if starts_as_a_header and (not may_be_one or _lacks_only_its_colon(words, players)):
        raise line.refusal(f"`{words[0]}` needs a colon; if the line is a note, start it with #")
    if may_be_one and not looks_like_a_turn(line.text):
        return
    if labelled and (looks_like_a_turn(line.text) or did_you_mean(label, players.names, 0.6)):
        quote = unquoted(line.text)
        written = quote[0] if quote else line.text[: -len(labelled[1]) - 1].strip()
        hint = did_you_mean(written, players.names) or f"; there are {listed(players.names)}"
        raise line.refusal(f"{quoted(written)} is not a player{hint}")
    hashed = f"; {_HOW_TO_QUOTE}" if re.search(f"[{HASHES}].*[{COLONS}]", line.text[:200]) else ""
    raise line.refusal(
        f"{quoted(line.text)} is neither a header line nor a turn, such as "
        f"`{players.names[0]}: gather B2`; if it is a note, start it with #{hashed}"
    )


def _lacks_only_its_colon(words: list[str], players: SheetPlayers) -> bool:
    """`board 2` does. `Board game night, table 2` is a title."""
    word, *value = words
    match word:
        case "market":
            return value in (["starter"], ["random"]) or len(value) >= _FEWEST_IN_A_MARKET
        case "objectives":
            names = [folded(name) for name in players.names]
            return any(" ".join(value).startswith(name) for name in names)
        case "deck":
            return value[:1] in (["gather"], ["build"])
    # The players were listed on another line. The id of a board or a pack may be any word.
    return word != "players" and len(value) == 1


def _nearest_header(label: str, players: SheetPlayers) -> str:
    labels = [*_SETTINGS, *(f"objectives {name}" for name in players.names)]
    labels += [f"deck {kind} {level}" for kind in ("gather", "build") for level in "1234"]
    reordered = " ".join(reversed(label.split(" ", 1)))
    return did_you_mean(label, labels, cutoff=0.75) or did_you_mean(reordered, labels, cutoff=0.85)
