"""Plays a scoresheet into a log. One game always gives the same bytes, however it was spelled."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import LAST_FREE_SEQ
from littletown.aggregate.position.setup import box_for
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance, initial_state, spelled_out
from littletown.events import limits
from littletown.events.canonical import digest, encode
from littletown.events.errors import IllegalMove, InvalidInput
from littletown.events.goods import listed
from littletown.events.moves import Move
from littletown.services.files.scoresheets.dates import stated_time
from littletown.services.files.scoresheets.decks import Decks
from littletown.services.files.scoresheets.header import (
    stated_depths,
    stated_game,
    stated_rules,
    without_objectives,
)
from littletown.services.files.scoresheets.results import disagreement, stated_scores
from littletown.services.files.scoresheets.sheet import Header, Sheet, date_or_result, read_sheet
from littletown.services.files.scoresheets.turns import SheetPlayers, WrittenTurn

_ID_LENGTH = 12
_MOST_MOVES = LAST_FREE_SEQ - 2
"""Two records precede the first move. One more move would abort the game at the record limit."""
_WHATEVER_THE_CARDS = frozenset(
    {"already-placed", "already-used", "no-building", "no-house", "no-such-building", "sold-out"}
    | {"not-adjacent", "not-beside", "not-empty", "not-in-market", "not-placed", "one-new-card"}
    | {"card-used", "must-feed", "not-feeding", "upgrade-phase", "visit", "worker-not-free"}
)
"""Refusals that hold whichever cards were taken. Others may come of a wrong guess at a card."""


def read_scoresheet(
    text: str, *, folder: Path | None = None, warn: Callable[[str], None] = lambda _: None
) -> Log:
    """A `pack:` line may name a file only if the scoresheet has a `folder` to look in.

    `warn` is told each reason why the result may not be the one that the table had.
    """
    sheet = read_sheet(text)
    pack, setup, deal = stated_game(sheet, folder)
    rules = stated_rules(sheet)
    time = stated_time(sheet.headers["date"]) if "date" in sheet.headers else 0
    # The id is in every record and depends on every move, so the game is played through first.
    state = initial_state(box_for(pack, setup), deal, rules)
    decks = Decks(deal.decks, stated_depths(sheet, deal))
    moves = [move for turn in sheet.turns for move in _played(state, turn, decks)]
    deal = replace(deal, decks=decks.as_dealt())

    doubts = [*filter(None, (_unsaid_objectives(sheet, state), decks.doubt()))]
    if (header := sheet.headers.get("result")) and (wrong := _wrong_result(header, state)):
        raise header.line.refusal("; ".join([wrong, *doubts]))
    for warning in (*doubts, *_title_warnings(sheet, state)):
        warn(warning)

    content = {"deal": deal, "moves": [*map(str, moves)], "pack": pack.hash, "setup": setup}
    content |= {"rules": rules} if rules != 1 else {}
    content |= {"time": time} if time else {}
    secret = digest(encode(content))
    id = digest(encode({"scoresheet": secret}))[:_ID_LENGTH]
    log = Log.create(id, setup, pack, secret, time=time, stated=deal, rules=rules)
    for move in moves:
        log.play(move, time)
    return log


def _played(state: State, turn: WrittenTurn, decks: Decks) -> Iterator[Move]:
    """Each of the turn's moves in canonical form, once `state` has taken it."""
    with turn.line.blamed(f"`{turn.moves[0]}`: " if turn.moves else ""):
        _check_mover(state, turn.player)
    for index, move in enumerate(turn.moves):
        if state.moves == _MOST_MOVES:
            raise turn.line.refusal(f"a game has at most {limits.RECORDS:,} records")
        canonical = spelled_out(state, move)
        with turn.line.blamed(f"`{move}`: "):
            decks.turn_up(state, move, turn.cards.get(index), turn.line.number)
            try:
                decks.follow(advance(state, move))
            except IllegalMove as error:
                if not decks.guessed or error.code in _WHATEVER_THE_CARDS:
                    raise
                raise IllegalMove(error.code, decks.doubt()) from None
        yield canonical


def _unsaid_objectives(sheet: Sheet, state: State) -> str:
    names = without_objectives(sheet, state.box)
    if not names or not sheet.turns:
        return ""
    whose = "" if len(names) == len(sheet.players) else f" for {listed(names)}"
    return (
        f"no objectives were stated{whose}, so the scores leave them out; "
        f"add a line such as `objectives {names[0]}: …` with their names, or with `none`"
    )


def _wrong_result(header: Header, state: State) -> str:
    stated = stated_scores(header, SheetPlayers(player.name for player in state.players))
    return disagreement(stated, state) if stated else ""


def _title_warnings(sheet: Sheet, state: State) -> Iterator[str]:
    for label, header in filter(None, map(date_or_result, sheet.title)):
        where = f"line {header.line.number}"
        try:
            if label == "result" and (wrong := _wrong_result(header, state)):
                yield f"{where}: {wrong}"
            elif label == "date" and label not in sheet.headers and stated_time(header):
                yield f"{where}: above the header, a date is only a title; move it below `players:`"
        except InvalidInput as error:
            yield str(error)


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
