"""Ed25519 keys: the referee's own, and the checks of what it and the players sign."""

import os
import re
import tempfile
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from nacl.bindings import (
    crypto_core_ed25519_is_valid_point,
    crypto_sign,
    crypto_sign_BYTES,
    crypto_sign_open,
    crypto_sign_seed_keypair,
)
from nacl.exceptions import BadSignatureError

from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.signing import check_signature
from littletown.aggregate.game.table import Table
from littletown.events.canonical import receipt_message
from littletown.events.errors import Forbidden, InvalidInput, NotFound, quoted
from littletown.events.records import Receipt, Signature, Voucher
from littletown.events.signatures import voucher_message
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import naming, read_bytes, write_whole

_KEY_FILE_BYTES = 1024 * 1024
_PUBLIC = re.compile("[0-9a-f]{64}")
_SERVED = re.compile(r'\s*\{\s*"key"\s*:\s*"(\w+)"\s*\}\s*')


class Key:
    def __init__(self, private: Ed25519PrivateKey | None = None) -> None:
        self._private = private or Ed25519PrivateKey.generate()
        public, self._sodium = crypto_sign_seed_keypair(self._private.private_bytes_raw())
        self.public = public.hex()

    def sign(self, message: bytes) -> str:
        # Signing is a move's slowest step. libsodium gives the same signature faster.
        return crypto_sign(message, self._sodium)[:crypto_sign_BYTES].hex()

    def receipt(self, game: str, seq: int, hash: str) -> Receipt:
        return Receipt(game, seq, hash, self.public, self.sign(receipt_message(game, seq, hash)))

    def as_pem(self) -> bytes:
        return self._private.private_bytes(
            pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
        )


def is_signed(key: str, signature: str, message: bytes) -> bool:
    try:
        public, value = bytes.fromhex(key), bytes.fromhex(signature)
        # libsodium reads 32 bytes of the key whatever its length.
        if len(public) != 32 or len(value) != crypto_sign_BYTES:
            return False
        crypto_sign_open(value + message, public)
    except (BadSignatureError, ValueError):
        return False
    return True


def check_key(key: str) -> str:
    """Refuses what is no public key, such as a point of small order, which anyone can sign for."""
    if not (_PUBLIC.fullmatch(key) and crypto_core_ed25519_is_valid_point(bytes.fromhex(key))):
        raise InvalidInput(
            "bad-key", f"{quoted(key, 80)} is not an Ed25519 public key in 64 hexadecimal digits"
        )
    return key


def check_act(
    table: Table,
    act: Act,
    signature: Signature | None,
    *,
    new_key: bool = False,
    sent: str | None = None,
) -> Signature | None:
    """`signing.check_signature` with Ed25519. Every act of a player goes through it."""
    return check_signature(_is_signed_by_key, table, act, signature, new_key=new_key, sent=sent)


def check_voucher(voucher: Voucher) -> None:
    if not _is_signed_by_key(
        voucher.by, voucher.signature, voucher_message(check_key(voucher.key))
    ):
        raise Forbidden("bad-signature", "the voucher is not signed by the key that it names")


def _is_signed_by_key(key: str, signature: str, message: bytes) -> bool:
    """Checking a key takes as long as checking a signature, so it is done only after a failure."""
    if is_signed(key, signature, message):
        return True
    check_key(key)
    return False


def key_file(data_dir: Path) -> Path:
    return Path(os.environ.get("LITTLETOWN_KEY_FILE") or data_dir / "referee.key")


def load_key(data_dir: Path) -> Key:
    return key_at(key_file(data_dir))


def key_at(path: Path) -> Key:
    """The key in this file, which is made on first use and readable only by its owner."""
    try:
        if not path.exists():
            _make_key(path)
        with path.open("rb") as file:
            text = decode_text(file.read(_KEY_FILE_BYTES))
        private = pem.load_pem_private_key(text.encode(), password=None)
    except OSError as error:
        raise InvalidInput("bad-key", f"can't use the key {path}: {error.strerror}") from None
    except (InvalidInput, ValueError, TypeError, UnsupportedAlgorithm):
        private = None
    if not isinstance(private, Ed25519PrivateKey):
        raise InvalidInput("bad-key", f"{path} is not an unencrypted Ed25519 key in PEM form")
    return Key(private)


def replace_key(data_dir: Path) -> Key:
    """Makes a new key. Of the old one it keeps the public half, which is all an audit needs."""
    from filelock import FileLock

    path = key_file(data_dir)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where it may not look)
        return load_key(data_dir)
    try:
        with FileLock(f"{path}.lock", timeout=30):
            # The list is written first, so that a crash between the two can't lose a key.
            kept = "".join(f"{public}\n" for public in public_keys(data_dir))
            write_whole(_retired_file(data_dir), kept.encode())
            key = Key()
            write_whole(path, key.as_pem(), private=True)
    except OSError as error:
        cause = error.strerror or "another command is replacing it"
        raise InvalidInput("bad-key", f"can't replace the key {path}: {cause}") from None
    return key


def public_keys(data_dir: Path) -> list[str]:
    """The key's public half, then those of the keys that it replaced, newest first."""
    current, retired = load_key(data_dir).public, _retired_file(data_dir)
    older = read_public_keys(str(retired)) if retired.exists() else []
    return list(dict.fromkeys([current, *older]))


def existing_public_keys(data_dir: Path) -> list[str]:
    """As `public_keys`, but none where there is no usable key: it never makes one."""
    try:
        return public_keys(data_dir) if key_file(data_dir).exists() else []
    except (InvalidInput, OSError):
        return []


def read_public_keys(given: str) -> list[str]:
    """A key in hexadecimal, or those in a file: one a line, in PEM form, or as the API gives it."""
    if _PUBLIC.fullmatch(key := given.strip().lower()):
        return [key]
    try:
        with naming(Path(given)):
            return _keys_in(decode_text(read_bytes(Path(given), _KEY_FILE_BYTES)))
    except NotFound:
        raise InvalidInput(
            "bad-key", f"{quoted(given, 80)} is neither a key of 64 hexadecimal digits nor a file"
        ) from None


def _keys_in(text: str) -> list[str]:
    if "PRIVATE KEY" in text:
        raise InvalidInput(
            "bad-key", "this is a private key; `littletown key` prints its public half"
        )
    if "BEGIN PUBLIC KEY" in text:
        try:
            public = pem.load_pem_public_key(text.encode())
        except (ValueError, UnsupportedAlgorithm):
            public = None
        if not isinstance(public, Ed25519PublicKey):
            raise InvalidInput("bad-key", "this is not an Ed25519 public key")
        return [public.public_bytes_raw().hex()]
    keys = []
    lines = [served[1]] if (served := _SERVED.fullmatch(text)) else text.split("\n")
    for number, line in enumerate(lines, 1):
        if key := line.partition("#")[0].strip().lower():
            if not _PUBLIC.fullmatch(key):
                raise InvalidInput("bad-key", f"line {number} is not 64 hexadecimal digits")
            keys.append(key)
    if not keys:
        raise InvalidInput("bad-key", "there is no key in it")
    return keys


def _retired_file(data_dir: Path) -> Path:
    return Path(f"{key_file(data_dir)}.retired")


def _make_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(Key().as_pem())
        draft.flush()
        os.fsync(draft.fileno())
        # A hard link is atomic and never overwrites, so racing commands all get one key.
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
