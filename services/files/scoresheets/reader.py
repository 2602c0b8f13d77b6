"""Plays a scoresheet into a log. One game always gives the same bytes, however it was spelled."""

from collections.abc import Iterator
from pathlib import Path

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import LAST_FREE_SEQ
from littletown.aggregate.position.setup import box_for
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance, initial_state, spelled_out
from littletown.events import limits
from littletown.events.canonical import digest, encode
from littletown.events.errors import IllegalMove
from littletown.events.moves import Move
from littletown.services.files.scoresheets.header import stated_game, stated_rules
from littletown.services.files.scoresheets.sheet import read_sheet
from littletown.services.files.scoresheets.turns import WrittenTurn

_ID_LENGTH = 12
_MOST_MOVES = LAST_FREE_SEQ - 2
"""Two records precede the first move. One more move would abort the game at the record limit."""


def read_scoresheet(text: str, *, folder: Path | None = None) -> Log:
    """A `pack:` line may name a file only if the scoresheet has a `folder` to look in."""
    sheet = read_sheet(text)
    pack, setup, deal = stated_game(sheet, folder)
    rules = stated_rules(sheet)
    # The id is in every record and depends on every move, so the game is played through first.
    state = initial_state(box_for(pack, setup), deal, rules)
    moves = [move for turn in sheet.turns for move in _played(state, turn)]
    content = {"deal": deal, "moves": [*map(str, moves)], "pack": pack.hash, "setup": setup}
    secret = digest(encode(content if rules == 1 else {**content, "rules": rules}))
    id = digest(encode({"scoresheet": secret}))[:_ID_LENGTH]
    log = Log.create(id, setup, pack, secret, stated=deal, rules=rules)
    for move in moves:
        log.play(move)
    return log


def _played(state: State, turn: WrittenTurn) -> Iterator[Move]:
    """Each of the turn's moves in canonical form, once `state` has taken it."""
    with turn.line.blamed(f"`{turn.moves[0]}`: " if turn.moves else ""):
        _check_mover(state, turn.player)
    for move in turn.moves:
        if state.moves == _MOST_MOVES:
            raise turn.line.refusal(f"a game has at most {limits.RECORDS:,} records")
        canonical = spelled_out(state, move)
        with turn.line.blamed(f"`{move}`: "):
            advance(state, move)
        yield canonical


def _check_mover(state: State, name: str) -> None:
    due = state.player.name
    if state.phase == "over":
        raise IllegalMove("game-over", "the game is over")
    if name == due:
        return
    cause = f"it is {due}'s turn{' to feed' if state.phase == 'feed' else ''}, not {name}'s"
    if state.phase == "visit":
        cause = (
            f"{due} has a visit from {state.turn.cell} first; "
            f"if it used nothing, add the line `{due}: end`"
        )
    raise IllegalMove("not-your-turn", cause)
