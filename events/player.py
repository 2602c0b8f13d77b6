"""What is stored of a player. The log is chained like a game's, but is never exported."""

from typing import Annotated

import msgspec
from msgspec import Meta

from littletown.events.canonical import UNREADABLE, why_unreadable
from littletown.events.facts import Ordinal
from littletown.events.records import GameId, Hex32, Milliseconds, Stored, Voucher


class _Body(Stored, frozen=True, tag_field="kind"):
    pass


class Made(_Body, frozen=True, tag="made"):
    """`ref` names the player in the operator's own system. A `visitor` made themselves."""

    format: Ordinal
    name: str
    token_hash: Hex32
    ref: str | None = None
    visitor: bool = False


class Renamed(_Body, frozen=True, tag="renamed"):
    name: str
    by_operator: bool = False


class TokenReplaced(_Body, frozen=True, tag="token_replaced"):
    """Every earlier token ends."""

    token_hash: Hex32


class TokenAdded(_Body, frozen=True, tag="token_added"):
    """The request that made the player was repeated. The earlier tokens still work."""

    token_hash: Hex32


class KeyVouched(_Body, frozen=True, tag="key_vouched"):
    voucher: Voucher


PlayerBody = Made | Renamed | TokenReplaced | TokenAdded | KeyVouched

PLAYER_FORMAT = 1


class PlayerRecord(Stored, frozen=True):
    """`seq`, `time`, `command` and `prev` are as in a game's records."""

    player: GameId
    seq: Annotated[int, Meta(ge=0, le=2**53 - 1)]
    time: Milliseconds
    command: Annotated[str, Meta(max_length=64)]
    prev: Hex32
    body: PlayerBody


_decode = msgspec.json.Decoder(PlayerRecord).decode


def decode_player_record(line: bytes) -> PlayerRecord:
    try:
        return _decode(line)
    except UNREADABLE as error:
        raise why_unreadable(line, error, "a player's record", PLAYER_FORMAT) from None
