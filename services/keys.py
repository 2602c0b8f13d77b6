"""The referee's Ed25519 key, and its receipts."""

import os
import tempfile
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from littletown.events.canonical import receipt_message
from littletown.events.errors import InvalidInput
from littletown.events.records import Receipt


class Key:
    def __init__(self, private: Ed25519PrivateKey | None = None) -> None:
        self._private = private or Ed25519PrivateKey.generate()
        self.public = self._private.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._private.sign(message).hex()

    def receipt(self, game: str, seq: int, hash: str) -> Receipt:
        return Receipt(game, seq, hash, self.public, self.sign(receipt_message(game, seq, hash)))

    def as_pem(self) -> bytes:
        return self._private.private_bytes(
            pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
        )


def is_signed(key: str, signature: str, message: bytes) -> bool:
    try:
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public.verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True


def key_file(data_dir: Path) -> Path:
    return Path(os.environ.get("LITTLETOWN_KEY_FILE") or data_dir / "referee.key")


def load_key(data_dir: Path) -> Key:
    """The key, which is made on first use and readable only by its owner."""
    path = key_file(data_dir)
    try:
        if not path.exists():
            _make_key(path)
        private = pem.load_pem_private_key(path.read_bytes(), password=None)
    except OSError as error:
        raise InvalidInput("bad-key", f"can't use the key {path}: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        private = None
    if not isinstance(private, Ed25519PrivateKey):
        raise InvalidInput("bad-key", f"{path} is not an unencrypted Ed25519 key in PEM form")
    return Key(private)


def _make_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(Key().as_pem())
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole and never replaces, so commands that race all get the same key.
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
