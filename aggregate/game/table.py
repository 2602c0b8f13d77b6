"""All that a log says up to some record: the state, and what surrounds it."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.terms import check_players, check_terms
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Box
from littletown.aggregate.position.evolve import fold
from littletown.aggregate.position.setup import box_for
from littletown.aggregate.position.state import State, Turn
from littletown.aggregate.rules import RULES, initial_state
from littletown.aggregate.rules.model import Rules
from littletown.events import limits
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, did_you_mean, quoted
from littletown.events.formats import check_version, format_after
from littletown.events.records import (
    FIRST_PREV,
    GAME_FORMATS,
    PLAYER,
    VISITOR,
    Aborted,
    Clock,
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
    Signature,
    TimeAdded,
    TimedOut,
    is_game_id,
)
from littletown.events.text import check_text, name_key

Status = Literal["waiting", "playing", "finished"]


class AddedKey(NamedTuple):
    """A key that record `seq` added to a seat on its token alone."""

    name: str
    key: str
    seq: int


class Table(Struct):
    """`seq`, `head` and `time` are the number, hash and time of the last record."""

    game: str
    created: Created
    box: Box
    seq: int
    head: str
    time: int
    clock: Clock | None
    nonces: dict[str, str]
    format: int
    """The highest format that any record so far has needed."""
    state: State | None = None
    banks: tuple[int, ...] = ()
    """Each seat's time as it stood at `turn_began`."""
    turn_began: int = 0
    """When the running clock last started: with a turn, or after a pause or an outage."""
    mover: int = 0
    """The seat that was to move before the last record."""
    aborted: str | None = None
    forked: Forked | None = None
    forked_by_visitor: bool = False
    sealed: Sealed | None = None
    players: dict[str, str] = {}
    """The player's id for each seat that belongs to one."""
    keys: dict[str, tuple[str, ...]] = {}
    """The keys of each seat that signs, in the order of their first acts."""
    added_keys: tuple[AddedKey, ...] = ()
    earlier_heads: tuple[str, ...] = ()
    """The hashes of this position's records before `head`. A signature may name any of them."""
    paused: bool = False
    check_in_left: int | None = None
    """The check-in's time as it stood at `turn_began`."""
    no_shows: tuple[str, ...] = ()
    """Who had not joined when the check-in ran out."""
    forfeited: tuple[str, ...] = ()

    @staticmethod
    def open(record: Record, hash: str, pack: Pack) -> "Table":
        created = record.body
        if not isinstance(created, Created) or record.seq or record.prev != FIRST_PREV:
            raise DamagedLog("no-start", "the log does not start with its first record").at(0)
        format = format_after(GAME_FORMATS, record, 0)
        check_version("rules", created.rules, max(RULES))
        if not is_game_id(record.game):
            raise _damaged(0, "bad-id", f"{quoted(record.game)} is not a game's id")
        if created.pack != pack.hash:
            raise _damaged(0, "wrong-pack", f"it pins the pack {created.pack}, not {pack.hash}")
        try:
            box = box_for(pack, created.setup)
            check_terms(created)
        except InvalidInput as error:
            raise _damaged(0, "bad-setup", error.message) from None
        clock = created.setup.clock
        table = Table(record.game, created, box, 0, hash, record.time, clock, {}, format)
        table.players, table.check_in_left = created.players, created.check_in
        table.turn_began = record.time
        return table

    @property
    def rules(self) -> Rules:
        return RULES[self.created.rules]

    @property
    def moves(self) -> int:
        return self.state.moves if self.state else 0

    @property
    def status(self) -> Status:
        if self.aborted is not None or (self.state and self.state.phase == "over"):
            return "finished"
        return "playing" if self.state else "waiting"

    @property
    def deadline(self) -> int | None:
        """When the player to move runs out of time."""
        if not self.clock or not self.state or self.status != "playing" or self.state.absent:
            return None
        return None if self.paused else self.turn_began + self.banks[self.state.seat]

    @property
    def check_in_deadline(self) -> int | None:
        if self.check_in_left is None or self.paused or self.status != "waiting":
            return None
        return self.turn_began + self.check_in_left

    def seat_of(self, name: str) -> int:
        """The player's place in the turn order of a game that is dealt."""
        assert self.state
        return [player.name for player in self.state.players].index(name)

    def is_on_token_alone(self, name: str, signature: Signature) -> bool:
        """Whether its key is new to a seat that has keys, none of which vouches for it."""
        known = self.keys.get(name, ())
        return bool(known) and not (
            signature.key in known or any(voucher.by in known for voucher in signature.vouchers)
        )

    def player_named(self, name: str) -> str:
        """The name as it is stored, for one typed in any case."""
        players = self.created.setup.players
        if name in players:
            return name
        for player in players:
            if name_key(player) == name_key(name):
                return player
        hint = did_you_mean(name, players) or f"; the players are {', '.join(players)}"
        raise NotFound("no-such-player", f"nobody named {quoted(name)} plays in this game{hint}")

    def copy(self) -> "Table":
        table = replace(self)
        table.state = self.state.copy() if self.state else None
        return table

    def add(self, record: Record, hash: str) -> None:
        """Takes the next record and its hash. `DamagedLog` leaves the table unfit for use."""
        body, seq = record.body, self.seq + 1
        if record.prev != self.head or record.seq != seq or self.sealed or seq >= limits.RECORDS:
            raise self._unchained(record)
        try:
            if type(body) is Moved and (state := self.state):
                if record.signature is not None or record.format is not None:
                    self._take_format_and_key(record)
                turn, self.mover, self.earlier_heads = state.turn, state.seat, ()
                fold(state, body.facts)
                state.moves += 1
                if self.clock:
                    self._run_clock(turn, record.time)
            else:
                self._take_format_and_key(record)
                self.earlier_heads += (self.head,)
                self._add_other(record)
        except InvalidInput as error:
            raise _damaged(seq, "bad-record", error.message) from None
        except (LookupError, ValueError) as error:
            raise _damaged(
                seq, "bad-facts", f"its facts do not fit the position ({quoted(str(error))})"
            ) from None
        if record.game != self.game:
            raise _damaged(seq, "wrong-game", f"it belongs to the game {quoted(record.game)}")
        self.seq, self.head, self.time = seq, hash, record.time

    def add_made(self, record: Record, hash: str, mover: int, turn: Turn) -> None:
        """Takes a move that the caller has checked and made on `state`, in `mover`'s `turn`."""
        if record.signature is not None or record.format is not None:
            self._take_format_and_key(record)
        self.earlier_heads = ()
        self.seq, self.head, self.time, self.mover = record.seq, hash, record.time, mover
        if self.clock:
            self._run_clock(turn, record.time)

    def _take_format_and_key(self, record: Record) -> None:
        """A move with neither skips this call, which would slow every fold."""
        try:
            self.format = format_after(GAME_FORMATS, record, self.format)
        except DamagedLog as error:
            raise error.in_record(record.seq) from None
        if (signature := record.signature) is None:
            return
        name = record.actor.removeprefix(PLAYER)
        if signature.key not in (known := self.keys.get(name, ())):
            if self.is_on_token_alone(name, signature):
                self.added_keys += (AddedKey(name, signature.key, record.seq),)
            self.keys = {**self.keys, name: (*known, signature.key)}

    def _run_clock(self, turn: Turn, time: int) -> None:
        if self.clock and (state := self.state) and state.turn is not turn:
            banks = list(self.banks)
            if not self.paused:
                banks[self.mover] = max(0, banks[self.mover] - (time - self.turn_began))
            if state.phase != "over":
                banks[state.seat] += self.clock.increment
            self.banks, self.turn_began = tuple(banks), time

    def _restart_clock(self, stopped: int, time: int) -> None:
        """Charges the running clock up to `stopped`, and runs it again from `time`."""
        used = 0 if self.paused else max(0, min(stopped, time) - self.turn_began)
        if self.state and self.clock:
            self._add_time(self.state.seat, -used)
        elif not self.state and self.check_in_left is not None:
            self.check_in_left = max(0, self.check_in_left - used)
        self.turn_began = time

    def _add_time(self, seat: int, milliseconds: int) -> None:
        banks = list(self.banks)
        banks[seat] = max(0, banks[seat] + milliseconds)
        self.banks = tuple(banks)

    def _add_other(self, record: Record) -> None:
        body, setup = record.body, self.created.setup
        if isinstance(body, Aborted | Faulted | Forfeited | LossAccepted):
            check_text(body.reason, "the reason", limits.REASON_LENGTH)
        name = record.actor.removeprefix(PLAYER)
        if isinstance(body, Joined | Resigned) and name not in setup.players:
            raise InvalidInput("no-such-player", f"{quoted(record.actor)} is not a player")
        if isinstance(body, Forfeited | TimeAdded) and body.name not in setup.players:
            raise InvalidInput("no-such-player", f"{quoted(body.name)} is not a player")
        match body:
            case Joined() if not self.state:
                self.nonces = {**self.nonces, name: body.nonce}
            case Dealt() if not self.state:
                self.rules.check_deal(self.box, setup, body.deal)
                self.state = initial_state(self.box, body.deal, self.created.rules)
                self.turn_began, self.earlier_heads = record.time, ()
                if self.check_in_left is not None:
                    self.no_shows = tuple(n for n in setup.players if n not in self.nonces)
                if self.clock:
                    others = (self.clock.bank,) * (len(setup.players) - 1)
                    self.banks = (self.clock.bank + self.clock.increment, *others)
            case TimedOut() | Faulted() | Resigned() | Forfeited() if self.state:
                turn, self.mover = self.state.turn, self.state.seat
                fold(self.state, body.facts)
                self._run_clock(turn, record.time)
                if isinstance(body, Forfeited):
                    self.forfeited += (body.name,)
            case Paused() | Resumed() if self.paused != isinstance(body, Paused):
                self._restart_clock(record.time, record.time)
                self.paused = not self.paused
            case TimeAdded() if self.state and self.clock:
                self._add_time(self.seat_of(body.name), body.milliseconds)
            case Outage():
                self._restart_clock(body.since, record.time)
            case LossAccepted():
                self._restart_clock(self.time, record.time)
            case Aborted():
                self.aborted = body.reason
            case Forked() if self.state and is_game_id(record.game):
                self.game, self.forked, self.clock, self.banks = record.game, body, None, ()
                self.forked_by_visitor = record.actor == VISITOR
                check_players(setup, body.players)
                self.players, self.keys, self.added_keys = body.players, {}, ()
                self.earlier_heads, self.paused, self.no_shows = (), False, ()
            case Sealed() if self.status == "finished":
                self.sealed = body
            case _:
                kind = body.__struct_config__.tag
                raise InvalidInput("misplaced", f"a `{kind}` record has no place here")

    def _unchained(self, record: Record) -> DamagedLog:
        seq = self.seq + 1
        if seq >= limits.RECORDS:
            return _damaged(seq, "too-long", f"a game has at most {limits.RECORDS:,} records")
        if self.sealed:
            return _damaged(seq, "after-seal", "it comes after the seal")
        if record.seq != seq:
            return _damaged(seq, "out-of-order", f"the record in its place is number {record.seq}")
        return _damaged(
            seq, "broken-chain", f"it does not hold the hash of record {self.seq}: one was changed"
        )


def _damaged(seq: int, code: str, cause: str) -> DamagedLog:
    return DamagedLog(code, cause).in_record(seq)
