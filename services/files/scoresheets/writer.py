"""Writes a log as a scoresheet, or refuses if it would read back as another game."""

from collections.abc import Iterator
from datetime import UTC, datetime

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.export import builtin_name
from littletown.aggregate.packs.layers import BUILT_IN, default_pack
from littletown.aggregate.position.box import fresh_decks
from littletown.events.errors import InvalidInput, quoted
from littletown.events.facts import Recruited, RoundBegan, TurnLost
from littletown.events.moves import End, Feed
from littletown.events.notation import parse_move
from littletown.events.records import (
    PLAYER,
    Deal,
    Dealt,
    Faulted,
    Forfeited,
    Moved,
    Resigned,
    TimedOut,
)
from littletown.services.files.scoresheets.quotes import in_quotes, is_plain
from littletown.services.files.scoresheets.sheet import is_header_word
from littletown.services.files.scoresheets.turns import SheetPlayers

_YEAR_2200_MS = 7_258_118_400_000


def write_scoresheet(log: Log, *, pack_file: str | None = None) -> str:
    """The whole deal, secrets included, and every move.

    `pack_file` is where a reader will find a pack that isn't built in, seen from the scoresheet.
    """
    deal = _writable_deal(log)
    return "".join(f"{line}\n" for line in (*_header(log, deal, pack_file), *_turns(log)))


def _writable_deal(log: Log) -> Deal:
    if log.table.aborted is not None:
        raise _no_scoresheet("this game was aborted, and a scoresheet can't say so")
    for record in log.records:
        if isinstance(record.body, Resigned):
            name = record.actor.removeprefix(PLAYER)
            raise _no_scoresheet(f"{name} resigned, and a scoresheet can't say so")
        if isinstance(record.body, Forfeited):
            raise _no_scoresheet(f"{record.body.name} forfeited, and a scoresheet can't say so")
    for record in log.records:
        if isinstance(record.body, Dealt):
            return record.body.deal
    raise _no_scoresheet("this game has not been dealt, and a scoresheet starts from the deal")


def _no_scoresheet(cause: str) -> InvalidInput:
    return InvalidInput("no-scoresheet", f"{cause}; export the game as jsonl, which holds it all")


def _header(log: Log, deal: Deal, pack_file: str | None) -> Iterator[str]:
    setup = log.table.created.setup
    yield f"players: {', '.join(map(_name, deal.order))}"
    yield from _date_and_result(log, deal)
    yield f"variant: {setup.variant}"
    if log.table.created.rules != 1:
        yield f"rules version: {log.table.created.rules}"
    if log.pack.hash != default_pack(setup.variant).hash:
        yield f"pack: {builtin_name(log.pack) or _pack_file(log, pack_file)}"
        yield f"pack hash: {log.pack.hash}"
    yield f"board: {setup.board}"
    if deal.market:
        yield f"market: {', '.join(deal.market)}"
    for name, hand in zip(deal.order, deal.objectives, strict=True):
        if log.table.box.seating.objectives:
            yield f"objectives {_name(name)}: {', '.join(hand) or 'none'}"
    for deck, cards in fresh_decks(log.table.box).items():
        if len(set(cards)) > 1:
            yield f"deck {deck}: {', '.join(deal.decks[deck])}"


def _date_and_result(log: Log, deal: Deal) -> Iterator[str]:
    """Either is left out if a player has its label for a name, as it would read as their turn."""
    players, state = SheetPlayers(deal.order), log.table.state
    time = next(record.time for record in log.records if isinstance(record.body, Dealt))
    if 0 < time < _YEAR_2200_MS and not players.find("date"):
        yield f"date: {datetime.fromtimestamp(time // 1000, UTC).date()}"
    if state and state.phase == "over" and not players.find("result"):
        scores = (
            f"{each.name if each.name.isalpha() else in_quotes(each.name)} {each.score}"
            for each in state.players
        )
        yield f"result: {', '.join(scores)}"


def _pack_file(log: Log, path: str | None) -> str:
    if not path:
        raise _no_scoresheet(
            f"this game has its own pack, {quoted(log.pack.name)}, which a scoresheet can't hold"
        )
    if not path.isprintable():
        raise InvalidInput("bad-text", f"a scoresheet can't name the file {quoted(path)}")
    if path.strip().lower() in BUILT_IN:
        path = f"./{path}"
    return path if is_plain(path.replace("/", "")) else in_quotes(path)


def _turns(log: Log) -> Iterator[str]:
    moves: list[str] = []
    heading, note, name = "# Round 1", "", ""
    for record, table in log.steps():
        body = record.body
        if isinstance(body, TimedOut | Faulted) and any(type(f) is TurnLost for f in body.facts):
            why = "out of time" if isinstance(body, TimedOut) else "the bot failed"
            note = f"  # {why}, so the referee finished this turn"
        if not isinstance(body, Moved) or table.state is None:
            continue
        if heading:
            yield from ("", heading)
            heading = ""
        name = _name(table.state.players[table.mover].name)
        move = parse_move(body.move)
        if not isinstance(move, End) or not moves:
            moves.append(_with_card(str(move), body))
        if isinstance(move, End | Feed):
            yield f"{name}: {', '.join(moves)}{note}"
            moves, note = [], ""
        for fact in body.facts:
            if isinstance(fact, RoundBegan):
                heading = f"# Round {fact.round}"
    if moves:
        yield f"{name}: {', '.join(moves)} ..."


def _with_card(move: str, body: Moved) -> str:
    """`hire 2 buy wood` becomes `hire 2 g1c buy wood`."""
    words = move.split()
    # A card whose id is a word of the move is left to the `deck` line.
    taken = [fact.card for fact in body.facts if isinstance(fact, Recruited)]
    words[2:2] = [card for card in taken if card not in ("buy", "cube")]
    return " ".join(words)


def _name(name: str) -> str:
    return name if is_plain(name) and not is_header_word(name) else in_quotes(name)
