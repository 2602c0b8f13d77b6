"""Whether an act is its player's own word. The referee and the audit both decide it here."""

from collections.abc import Callable

from msgspec.structs import replace

from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.events import limits
from littletown.events.canonical import Signer
from littletown.events.errors import Conflict, Forbidden, InvalidInput, quoted
from littletown.events.records import PLAYER, Body, Joined, Moved, Signature
from littletown.events.signatures import ActKind, act_message, signed, voucher_message

IsSigned = Callable[[str, str, bytes], bool]
"""Whether a key made a signature of a message. It may raise for a key that isn't one."""


def signature_for(key: Signer, table: Table, act: Act) -> Signature:
    """Signs an act that is to follow the table's last record."""
    kind, text = _kind_and_text(act[1])
    name = act[0].removeprefix(PLAYER)
    return signed(key, kind, table.game, name, table.moves, table.head, text)


def check_signature(
    is_signed: IsSigned,
    table: Table,
    act: Act,
    signature: Signature | None,
    *,
    new_key: bool = False,
    sent: str | None = None,
) -> Signature | None:
    """The signature to store with the act that comes next, or a refusal.

    `new_key` lets in a key for which none of the seat's keys vouches. `sent` is the move as the
    player wrote it, and serves only to explain a refusal.
    """
    actor, body = act
    name = actor.removeprefix(PLAYER)
    if signature is None:
        if actor != name and name in table.keys:
            raise Forbidden(
                "signature-required",
                f"{name} signs in this game, so every act of that seat needs a signature",
            )
        return None
    if actor == name:
        raise Forbidden("bad-signature", "only a player's join, move or resignation is signed")
    if signature.seen != table.head and signature.seen not in table.earlier_heads:
        raise Conflict(
            "stale", "the signature is for another position or history: look again, and sign anew"
        )
    kind, text = _kind_and_text(body)
    message = act_message(kind, table.game, name, table.moves, signature.seen, text)
    if not is_signed(signature.key, signature.value, message):
        if kind == "move" and sent not in (None, text):
            raise InvalidInput(
                "not-canonical-move", f"sign the move as the log will hold it: {quoted(text, 400)}"
            )
        raise Forbidden("bad-signature", f"the signature is not that key's for this act of {name}")
    if signature.key in table.keys.get(name, ()):
        return replace(signature, vouchers=()) if signature.vouchers else signature
    _check_vouchers(is_signed, signature)
    if not new_key and table.is_on_token_alone(name, signature):
        raise Forbidden(
            "unknown-key",
            f"{name} has signed this game with another key. Vouch for the new key with the old one "
            "(`littletown player vouch KEY`). If the old one is lost, send `new_key` (--new-key), "
            "and the log will say that the key was added on the token alone",
        )
    return signature


def _kind_and_text(body: Body) -> tuple[ActKind, str]:
    if type(body) is Moved:
        return "move", body.move
    return ("join", body.nonce) if type(body) is Joined else ("resign", "")


def _check_vouchers(is_signed: IsSigned, signature: Signature) -> None:
    if len(signature.vouchers) > limits.VOUCHERS:
        raise InvalidInput("too-long", f"a key has a chain of at most {limits.VOUCHERS} vouchers")
    key = signature.key
    for voucher in reversed(signature.vouchers):
        if voucher.key != key or not is_signed(voucher.by, voucher.signature, voucher_message(key)):
            raise Forbidden(
                "bad-signature", "the vouchers are no signed chain that ends in its key"
            )
        key = voucher.by
