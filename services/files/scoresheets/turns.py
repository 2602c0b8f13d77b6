"""Reads the lines that are turns: whose it is, and its moves."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidMove, did_you_mean, quoted
from littletown.events.goods import RESOURCES
from littletown.events.moves import End, Feed, Move
from littletown.events.notation import FORMS, parse_move
from littletown.events.text import name_key
from littletown.services.files.scoresheets.lines import Line
from littletown.services.files.scoresheets.quotes import COLONS, COMMAS, folded, items, unquoted

_VERB = rf"(?:{'|'.join(FORMS)})\b"
_AFTER_A_NAME = re.compile(rf'(?i)(?<![\s{COMMAS}])[\s{COMMAS}]++(?="?{_VERB})')
_NUMBER_OR_BULLET = re.compile(rf"(?:\d+[.){COMMAS}\s]|[-*•–])\s*")
_NEXT_CELL = re.compile(rf"(?i)\t *+(?={_VERB})")
_GOES_ON = re.compile(rf"(?:\d+ ?|and )?(?:{'|'.join(RESOURCES)})|(?:pay|take|buy|less|cube)\b")
_AFTER_A_LABEL = re.compile(
    rf"(?:[{COLONS}]| [-–—]) ?{_VERB}(?:$| (?:[a-z]?[0-9]{{1,2}}|{'|'.join(RESOURCES)})\b)"
)
_NAMING = re.compile(
    rf"(?i)((?:hire|upgrade) \d+) (?!(?:cube|buy)(?: |$))([^{COLONS}]+?)( (?:cube|buy)(?: .*)?)?"
)
# Turkish and Greek capitals lose or gain these marks.
_MARKS_OF_CASE = re.compile("(?<=i)\u0307|(?<=[α-ω])\u0301")
_LONGEST_LABEL = 4 * limits.NAME_LENGTH


class WrittenTurn(NamedTuple):
    """`moves` have their `end`, unless the line is a feeding or leaves the turn `open`."""

    line: Line
    player: str
    moves: tuple[Move, ...]
    open: bool
    cards: dict[int, str]
    """The cards that it names, as written, by the index of the move that took each."""


class SheetPlayers:
    """Finds a player by any spelling of their name that fits only them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._exact = {name_key(name): name for name in self.names}
        self._most_signs = max(len(re.findall(f"[{COLONS}{COMMAS}]", n)) for n in self.names)
        loose = [_loosely(name) for name in self.names]
        self._loose = {
            key: name for key, name in zip(loose, self.names, strict=True) if loose.count(key) == 1
        }

    def find(self, spelling: str) -> str | None:
        return self._exact.get(name_key(spelling)) or self._loose.get(_loosely(spelling))

    def before_colon(self, text: str, signs: str = COLONS) -> tuple[str, str] | None:
        """The player that `text` starts with, and what follows their colon or other sign."""
        if (quote := unquoted(text)) and (name := self.find(quote[0])):
            rest = text[quote[1] :]
            if rest[:1] in COLONS + COMMAS:
                return name, rest[1:]
        # The last colon first, as a name may hold one too.
        colons = re.finditer(f"[{signs}]", text[:_LONGEST_LABEL])
        for colon in reversed([*islice(colons, self._most_signs + 1)]):
            if name := self.find(text[: colon.start()]):
                return name, text[colon.end() :]
        return None

    def of_turn(self, text: str) -> tuple[str, str] | None:
        """The same, past a turn's number, and also where a move follows with no colon."""
        counted = _NUMBER_OR_BULLET.match(text)
        for start in (text, text[counted.end() :]) if counted else (text,):
            if found := self.before_colon(start):
                return found
            gap = _AFTER_A_NAME.search(start[:_LONGEST_LABEL])
            if gap and (name := self.find(start[: gap.start()])):
                return name, start[gap.end() :]
        return None


def _loosely(name: str) -> str:
    return _MARKS_OF_CASE.sub("", unicodedata.normalize("NFD", folded(name))).replace("ı", "i")


def starts_with_a_verb(text: str) -> bool:
    return re.match(rf"\W*{_VERB}", folded(text[:80])) is not None


def looks_like_a_turn(text: str) -> bool:
    """Whether a line that names no player has a move in it, even a misspelt one."""
    words = folded(text[: limits.MOVE_LENGTH])
    if _AFTER_A_LABEL.search(words):
        return True
    for placed in re.finditer(r"(\w+) (?:[\w-]+ ){0,3}?[a-i][1-6]\b", words):
        if any(did_you_mean(word, FORMS, cutoff=0.75) for word in placed[0].split()):
            return True
    return any(_is_a_move(part) for part in re.split(f"[{COLONS}{COMMAS}]", words)[:4])


def read_turn(line: Line, player: str, text: str) -> WrittenTurn:
    pieces = [piece for item, _ in items(text) for piece in re.split(f"[{COMMAS}]", item)]
    last = pieces.pop().replace("…", "...").replace("．", ".").rstrip() if pieces else ""
    words = last.rstrip(". \t\xa0。")
    dots = sum(last[len(words) :].count(dot) for dot in ".。")
    if dots == 2:
        raise line.refusal("it ends in two dots; write three to leave the turn open, or none")
    with line.blamed():
        named = [*_moves([*pieces, words])]
    moves = [move for move, _ in named]
    cards = {index: card for index, (_, card) in enumerate(named) if card}
    is_open = dots > 2
    if not moves and not is_open:
        raise line.refusal(f"{player} has no move here; write `end` for a visit that uses nothing")
    if len(moves) == 2 and isinstance(moves[0], Feed) and moves[1] == End():
        moves.pop()
    for move, following in pairwise(moves):
        if isinstance(move, End | Feed):
            cause = (
                f"`{following}` comes after `{move}`; each turn, visit or feeding has its own line"
            )
            raise line.refusal(cause)
    if is_open and moves and moves[-1] == End():
        raise line.refusal("`end` closes the turn and `...` leaves it open; keep one of them")
    if not is_open and not isinstance(moves[-1], End | Feed):
        moves.append(End())
    return WrittenTurn(line, player, tuple(moves), is_open, cards)


def _moves(pieces: list[str]) -> Iterator[tuple[Move, str]]:
    whole: list[str] = []
    for piece in pieces:
        words = folded(piece)
        # In `feed 2 fish, wheat` the comma is inside a move.
        if whole and _GOES_ON.match(words) and len(whole[-1]) <= limits.MOVE_LENGTH:
            whole[-1] += f" {piece}"
        elif words:
            whole.append(piece)
    for text in whole:
        # A tab is a space in a move, or the border between two cells that hold one each.
        for cell in _NEXT_CELL.split(text) if "\t" in text and not _is_a_move(text) else [text]:
            yield _with_card(cell)


def _with_card(text: str) -> tuple[Move, str]:
    """The move, and the card that it names. That is no part of the notation, so it is cut out."""
    found = _NAMING.fullmatch(" ".join(text.split())) if len(text) <= limits.MOVE_LENGTH else None
    if found and not _is_a_move(text):
        return _parsed(found[1] + (found[3] or "")), found[2]
    return _parsed(text), ""


def _parsed(text: str) -> Move:
    text = " ".join(text.split())
    if re.search(f"[{COLONS}]", text):
        raise InvalidMove("invalid-move", f"{quoted(text)} has a colon; each turn has its own line")
    move = parse_move(text)
    # A tile's name can be any word, and later refusals repeat the move.
    if not str(move).isprintable():
        raise InvalidMove("invalid-move", f"{quoted(text)} has a control character")
    return move


def _is_a_move(text: str) -> bool:
    try:
        _parsed(text)
    except InvalidMove:
        return False
    return True
