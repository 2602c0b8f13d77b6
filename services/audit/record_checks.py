"""Whether a record is the one that an honest referee would have written in its place."""

import re
from itertools import zip_longest
from typing import Any

import msgspec

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import LARGEST_SEED
from littletown.aggregate.game.procedure import LAST_FREE_SEQ, Act
from littletown.aggregate.game.table import Table
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.deal_keys import commitment_to
from littletown.events.canonical import encode, seal_message
from littletown.events.errors import LittleTownError, quoted
from littletown.events.notation import parse_move
from littletown.events.records import (
    OPERATOR,
    PLAYER,
    VISITOR,
    Aborted,
    Body,
    Created,
    Dealt,
    Faulted,
    Forfeited,
    Forked,
    Joined,
    LossAccepted,
    Moved,
    Outage,
    Paused,
    Record,
    Resigned,
    Resumed,
    Sealed,
    TimeAdded,
    TimedOut,
    is_game_id,
)
from littletown.services.audit.keys import check_act, is_signed
from littletown.services.audit.report import Mismatch

_COMMAND = re.compile("[0-9a-f]{32}")
_CAUSES = {
    "deal": ("wrong-deal", "the deal does not follow from its source"),
    "secret": ("wrong-secret", "the secret is not the one that was committed to"),
    "move": ("wrong-move", "the move is not the one that the referee writes here"),
    "facts": ("wrong-facts", "the facts do not follow by the rules"),
    "results": ("wrong-results", "the results are not those of the game"),
}


def check_first(record: Record) -> None:
    created = record.body
    assert isinstance(created, Created)
    _same(record, "wrong-actor", "only the operator creates a game", OPERATOR, record.actor)
    _same(record, "bad-command", "no request stands behind it", "", record.command)
    _same(record, "bad-signature", "only a player's act is signed", None, record.signature)
    cause = "the commitment is not the secret's hash"
    _same(record, "wrong-commitment", cause, commitment_to(created.secret), created.commitment)
    cause = "a seeded deal has a seed, and no other does"
    _same(record, "bad-seed", cause, created.deal == "seeded", created.seed is not None)
    if created.seed is not None:
        seed = int(created.seed)
        plain = str(seed) if abs(seed) < LARGEST_SEED else "at most 78 digits"
        _same(record, "bad-seed", "the seed is not written plainly", plain, created.seed)
    if created.deal == "stated":
        _same(record, "bad-record", "a stated deal waits for nobody", False, created.waits)
    if created.tournament is not None:
        tidy = created.tournament.strip()
        _same(record, "bad-record", "the tournament's id is no id", tidy, created.tournament)


def take(table: Table, before: Record, record: Record, hash: str, commands: set[str]) -> None:
    """Checks the record after `before` and adds it. `commands` are those used in this game."""
    body, state = record.body, table.state
    if record.time < table.time:
        cause = "its time runs backwards"
        raise Mismatch(record.seq, "wrong-time", cause, f"{table.time} or later", str(record.time))
    if type(body) is Forked:
        # The parent's referee may have owed a record here. The fork's writes it next.
        _compare(record, _forking(table, before, record, body), body)
        _check_signature(table, record)
        commands.clear()
        _check_command(record, commands)
        table.add(record, hash)
        return
    if record.game != table.game:
        _same(record, "wrong-game", "it belongs to another game", table.game, record.game)
    owed = procedure.owed(table, record.time)
    if not owed and state and type(body) is Moved and not table.paused:
        _take_move(table, state, record, body, hash)
        _check_command(record, commands)
        return
    # Asking again for any other kind would give the same answer, and shuffle the deal twice.
    if owed and type(body) in (Outage, LossAccepted):
        owed = procedure.owed_before(table, body, record.time)
    act = owed or _chosen(table, record)
    if type(body) is Sealed and type(act[1]) is Sealed:
        _compare(record, act, Sealed(body.results, body.secret))
        _check_seal(table, record, body)
    else:
        _compare(record, act, body)
    if owed or type(body) is Dealt:
        _same(record, "bad-command", "no request stands behind it", "", record.command)
    _check_signature(table, record)
    _check_command(record, commands)
    table.add(record, hash)


def _take_move(table: Table, state: State, record: Record, body: Moved, hash: str) -> None:
    mover, turn = state.seat, state.turn
    due = PLAYER + state.players[mover].name
    if record.actor != due:
        _same(record, "wrong-actor", "the move is not by the player to move", due, record.actor)
    if record.signature or table.keys:
        _check_signature(table, record)
    try:
        decided = procedure.made(state, parse_move(body.move))
    except LittleTownError as error:
        cause = f"the move is illegal ({error})"
        raise Mismatch(
            record.seq, "illegal-move", cause, "a legal move", shown(body.move)
        ) from None
    if decided != body:
        _compare(record, (due, decided), body)
    table.add_made(record, hash, mover, turn)


def _check_signature(table: Table, record: Record) -> None:
    found = record.signature
    try:
        due = check_act(table, (record.actor, record.body), found, new_key=True)
    except LittleTownError as error:
        if found is None:
            keys = " or ".join(table.keys[record.actor.removeprefix(PLAYER)])
            wanted = f"a signature by {keys}"
            raise Mismatch(record.seq, error.code, error.message, wanted, "nothing") from None
        if error.code == "stale":
            cause = "its player signed it in another position or history"
            raise Mismatch(record.seq, "wrong-history", cause, table.head, found.seen) from None
        wanted = f"a signature of this act by {found.key}"
        raise Mismatch(record.seq, "bad-signature", error.message, wanted, found.value) from None
    _same(record, "bad-signature", "only a key's first act carries vouchers", due, found)


def _check_command(record: Record, commands: set[str]) -> None:
    if command := record.command:
        if command in commands or not _COMMAND.fullmatch(command):
            wanted = "32 hexadecimal digits that no earlier record has"
            cause = "its command is no new request's id"
            raise Mismatch(record.seq, "bad-command", cause, wanted, shown(command))
        commands.add(command)


def shown(value: object) -> str:
    """As JSON, cut short and without control characters."""
    return "nothing" if value is None else quoted(encode(value).decode(), 400)[1:-1]


def _chosen(table: Table, record: Record) -> Act:
    """What the referee makes of the request behind a record that it did not owe."""
    body = record.body
    try:
        match body:
            case Joined():
                return procedure.joining(table, _player(table, record), body.nonce)
            case Resigned():
                return procedure.resigning(table, _player(table, record))
            case Aborted() if record.actor.startswith(PLAYER) and procedure.may_decline(table):
                return procedure.resigning(table, _player(table, record))
            case Moved() if table.paused:
                return procedure.moving(table, parse_move(body.move))
            case Forfeited():
                return procedure.forfeiting(table, table.player_named(body.name), body.reason)
            case Paused():
                return procedure.pausing(table)
            case Resumed():
                return procedure.resuming(table)
            case TimeAdded():
                name = table.player_named(body.name)
                return procedure.adding_time(table, name, body.milliseconds)
            case Outage():
                return procedure.giving_back(table, body.since, record.time)
            case LossAccepted():
                return procedure.accepting_loss(table, body.reason)
            case Faulted():
                return procedure.faulting(table, body.reason)
            case Aborted():
                return procedure.aborting(table, body.reason)
            case Dealt() if table.created.deal == "stated" and table.state is None:
                return OPERATOR, Dealt(body.deal, table.created.secret)
    except Mismatch:
        raise
    except LittleTownError as error:
        cause = f"the referee would have refused it ({error})"
        raise Mismatch(record.seq, "not-allowed", cause, _awaited(table), shown(body)) from None
    if isinstance(body, TimedOut) and table.deadline is not None:
        cause, wanted = "the player still had time", f"{table.deadline} or later"
        raise Mismatch(record.seq, "early-timeout", cause, wanted, str(record.time))
    raise Mismatch(record.seq, "misplaced", "it has no place here", _awaited(table), _kind(body))


def _player(table: Table, record: Record) -> str:
    name, players = record.actor.removeprefix(PLAYER), table.created.setup.players
    if name not in players:
        wanted = " or ".join(shown(PLAYER + player) for player in players)
        raise Mismatch(record.seq, "wrong-actor", "it is by no player", wanted, shown(record.actor))
    return name


def _forking(table: Table, before: Record, record: Record, body: Forked) -> Act:
    if not isinstance(before.body, Dealt | Moved) or table.seq >= LAST_FREE_SEQ:
        cause = "a fork starts right after the deal or a move"
        raise Mismatch(record.seq, "misplaced", cause, "a `moved` record", _kind(before.body))
    if record.game == body.parent or not is_game_id(record.game):
        cause = "a fork has an id of its own"
        raise Mismatch(record.seq, "wrong-game", cause, "a new id", shown(record.game))
    # The parent's id can't be checked: it may be a fork that began after these shared records.
    actor = VISITOR if body.by or record.actor == VISITOR else OPERATOR
    return actor, Forked(body.parent, table.moves, body.players, body.by)


def _check_seal(table: Table, record: Record, seal: Sealed) -> None:
    _same(record, "wrong-time", "a seal has the time of the record before", table.time, record.time)
    if seal.key is None and seal.signature is None:
        return
    if not (
        seal.key and seal.signature and is_signed(seal.key, seal.signature, seal_message(record))
    ):
        wanted = f"a signature of this record by {seal.key or 'a key that it names'}"
        cause = "the seal's signature is not valid"
        raise Mismatch(record.seq, "bad-signature", cause, wanted, seal.signature or "nothing")


def _compare(record: Record, act: Act, found: Body) -> None:
    actor, body = act
    if type(body) is not type(found):
        late = isinstance(body, TimedOut)
        cause = "the clock had run out" if late else "the referee owed another record here"
        raise Mismatch(record.seq, "owed-record", cause, _kind(body), _kind(found))
    if actor != record.actor:
        cause = "it is by the wrong actor"
        raise Mismatch(record.seq, "wrong-actor", cause, shown(actor), shown(record.actor))
    if body == found:
        return
    path, expected, actual = _first_difference(
        msgspec.to_builtins(body), msgspec.to_builtins(found)
    )
    code, cause = _CAUSES.get(path[0], ("wrong-field", "it is not what the referee would write"))
    where = ".".join(["body", *path])
    raise Mismatch(record.seq, code, f"{cause}, at {where}", shown(expected), shown(actual))


def _first_difference(expected: Any, found: Any) -> tuple[list[str], object, object]:
    """The path to the first place where two values differ, and what each has there."""
    pairs: list[tuple[object, Any, Any]] = []
    if isinstance(expected, dict) and isinstance(found, dict):
        # A fact or a result makes sense only whole.
        if "fact" not in expected and "score" not in expected:
            pairs = [(key, expected.get(key), found.get(key)) for key in expected | found]
    elif type(expected) is type(found) is tuple and str not in map(type, expected + found):
        pairs = [(index, *pair) for index, pair in enumerate(zip_longest(expected, found))]
    for step, one, other in pairs:
        if one != other:
            path, one, other = _first_difference(one, other)
            return [str(step), *path], one, other
    return [], expected, found


def _same(record: Record, code: str, cause: str, expected: object, found: object) -> None:
    if expected != found:
        raise Mismatch(record.seq, code, cause, shown(expected), shown(found))


def _awaited(table: Table) -> str:
    if table.state:
        return f"a move by {table.state.player.name}"
    return "the deal" if table.created.deal == "stated" else "a player who has yet to join"


def _kind(body: Body) -> str:
    return f"a record of the kind `{body.__struct_config__.tag}`"
