"""A player: a person or a program that lasts beyond one game."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from littletown.events import limits
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog
from littletown.events.formats import check_version
from littletown.events.player import (
    PLAYER_FORMAT,
    KeyVouched,
    Made,
    PlayerRecord,
    Renamed,
    TokenAdded,
    TokenReplaced,
)
from littletown.events.records import FIRST_PREV, Voucher


class Player(Struct, frozen=True, kw_only=True):
    """`ref` is for the operator's eyes only. `created` and `command` are the first record's."""

    id: str
    name: str
    ref: str | None
    visitor: bool
    operators_name: str | None
    """The name that the operator last gave to a player of their making. Entrants match only this,
    or anyone could claim a place in a tournament by taking its name."""
    created: int
    command: str
    token_hashes: tuple[str, ...]
    token_replaced: bool = False
    vouchers: tuple[Voucher, ...] = ()
    seq: int
    head: str

    def vouchers_for(self, key: str, known: Collection[str] = ()) -> tuple[Voucher, ...]:
        """The chain of vouchers that ends in `key`, from the oldest key that leads to it.

        Of several, one that passes through a `known` key comes first, and then the longest.
        """
        chains: dict[str, tuple[Voucher, ...]] = {key: ()}
        for length in range(limits.VOUCHERS):
            for voucher in self.vouchers:
                rest = chains.get(voucher.key)
                if rest is not None and len(rest) == length:
                    chains.setdefault(voucher.by, (voucher, *rest))
        return max(
            chains.values(), key=lambda chain: (any(v.by in known for v in chain), len(chain))
        )


def first_player(record: PlayerRecord, line: bytes) -> Player:
    made = record.body
    if not isinstance(made, Made) or (record.seq, record.prev) != (0, FIRST_PREV):
        raise DamagedLog("no-start", "the log does not start with its first record")
    check_version("format", made.format, PLAYER_FORMAT)
    return Player(
        id=record.player,
        name=made.name,
        ref=made.ref,
        visitor=made.visitor,
        operators_name=None if made.visitor else made.name,
        created=record.time,
        command=record.command,
        token_hashes=(made.token_hash,),
        seq=0,
        head=digest(line),
    )


def evolve_player(player: Player, record: PlayerRecord, line: bytes) -> Player:
    follows = (record.player, record.seq, record.prev) == (player.id, player.seq + 1, player.head)
    if not follows or isinstance(record.body, Made):
        error = DamagedLog("broken-chain", "it does not follow from the one before it")
        raise error.in_record(player.seq + 1)
    player = replace(player, seq=record.seq, head=digest(line))
    match record.body:
        case Renamed(name, by_operator=True) if not player.visitor:
            return replace(player, name=name, operators_name=name)
        case Renamed(name):
            return replace(player, name=name)
        case TokenReplaced(hash):
            return replace(player, token_hashes=(hash,), token_replaced=True)
        case TokenAdded(hash):
            return replace(player, token_hashes=(*player.token_hashes, hash))
        case KeyVouched(voucher):
            return replace(player, vouchers=(*player.vouchers, voucher))
