"""Reads a scoresheet's `result:`, and holds it against what the moves give."""

import re
from collections.abc import Iterable

from littletown.aggregate.position.state import State
from littletown.events.errors import quoted
from littletown.services.files.scoresheets.quotes import HASHES, folded, unquoted
from littletown.services.files.scoresheets.sheet import Header
from littletown.services.files.scoresheets.turns import SheetPlayers

_SCORE = re.compile(r"(?:(?<![\w)])([-−–]))?(\d{1,6})(?:\.0+)?(?!\d)")
_WORD = re.compile(r"[^\W\d_]+")
_FILLERS = ("point", "points", "pt", "pts", "p", "vp", "to", "and", "v", "vs", "beat", "beats")
_LONGEST = 1000


def stated_scores(header: Header, players: SheetPlayers) -> dict[str, int] | None:
    """Each player's score, in turn order. None if the line is blank."""
    names: list[str] = []
    scores: list[int] = []
    rest, understood = header.value[:_LONGEST], len(header.value) <= _LONGEST
    at = 0
    while understood and at < len(rest):
        if found := _name_at(rest, at, players):
            names.append(found[0])
            at = found[1]
        elif rest[at] in HASHES:
            break
        elif score := _SCORE.match(rest, at):
            scores.append(-int(score[2]) if score[1] else int(score[2]))
            at = score.end()
        elif word := _WORD.match(rest, at):
            understood, at = folded(word[0]) in _FILLERS, word.end()
        else:
            at += 1
    if understood and not names and not scores:
        return None
    names = names or [*players.names]
    if not understood or sorted(names) != sorted(players.names) or len(scores) != len(names):
        example = _listed((name, 33 - 2 * seat) for seat, name in enumerate(players.names))
        raise header.line.refusal(
            f"{quoted(header.value.strip())} doesn't give one score for each player; "
            f"write it as `result: {example}`"
        )
    return {name: scores[names.index(name)] for name in players.names}


def disagreement(stated: dict[str, int], state: State) -> str:
    """Empty if the game is over, with these scores."""
    scores = {player.name: player.score for player in state.players}
    said, given = _listed(stated.items()), _listed(scores.items())
    if state.phase != "over":
        return f"the result is {said}, but the moves stop in round {state.round}, at {given}"
    return "" if scores == stated else f"the result is {said}, but the moves give {given}"


def _name_at(text: str, start: int, players: SheetPlayers) -> tuple[str, int] | None:
    """The longest name that starts here, and its end. A name of digits alone needs quotes."""
    if text[start].isspace():
        return None
    if (quote := unquoted(text, start)) and (name := players.find(quote[0])):
        return name, quote[1]
    longest = 2 * max(map(len, players.names))
    for end in range(min(len(text), start + longest), start, -1):
        spelling, pair = text[start:end], text[end - 1 : end + 1]
        cut_short = len(pair) == 2 and (pair.isalpha() or pair.isdigit())
        if not (cut_short or spelling.strip().isdigit()) and (name := players.find(spelling)):
            return name, start + len(spelling.rstrip())
    return None


def _listed(scores: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {score}" for name, score in scores)
