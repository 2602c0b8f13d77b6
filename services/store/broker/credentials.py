"""How we prove who we are to an outside server, and how we check who it is."""

import base64
import binascii
import re
import ssl
from pathlib import Path
from typing import Any

from littletown.events.errors import InvalidInput, quoted
from littletown.services.files.decoding import decode_text
from littletown.services.runtime.settings import Settings

_CREDS_BYTES = 64 * 1024


def connect_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {**settings.login}
    if settings.nats_creds:
        options |= _signer(settings.nats_creds)
    if settings.nats_tls_first:
        options["tls_handshake_first"] = True
    if settings.nats_ca or settings.nats_cert or settings.nats_tls_first:
        options["tls"] = _tls(settings)
    return options


def _tls(settings: Settings) -> ssl.SSLContext:
    setting = "LITTLETOWN_NATS_CA"
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca)
        if settings.nats_cert:
            setting = "LITTLETOWN_NATS_CERT and LITTLETOWN_NATS_KEY"
            # The empty password keeps OpenSSL from waiting at a prompt.
            context.load_cert_chain(settings.nats_cert, settings.nats_key, password="")
    except OSError as error:
        why = "expected unencrypted PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise InvalidInput("bad-setting", f"can't use {setting}: {why}") from None
    return context


def _signer(path: Path) -> dict[str, Any]:
    """Callbacks for a .creds file. The client's own reader never returns from any other file."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    name = quoted(str(path), 200)
    try:
        with path.open("rb") as file:
            text = decode_text(file.read(_CREDS_BYTES))
    except OSError as error:
        raise InvalidInput("bad-setting", f"can't read {name}: {error.strerror}") from None
    jwt = re.search(r"BEGIN NATS USER JWT-+\s+([\w.=-]+)", text)
    seed = re.search(r"BEGIN USER NKEY SEED-+\s+(SU[A-Z2-7]{56})\b", text)
    # A seed is two bytes for its kind, the key, and a CRC-16 of those.
    raw = base64.b32decode(seed[1] + "======") if seed else b""
    if not jwt or not raw or binascii.crc_hqx(raw[:34], 0).to_bytes(2, "little") != raw[34:]:
        raise InvalidInput(
            "bad-setting", f"{name} is not a NATS credentials file with a user's JWT and seed"
        )
    key = Ed25519PrivateKey.from_private_bytes(raw[2:34])
    return {
        "user_jwt_cb": lambda: jwt[1].encode(),
        "signature_cb": lambda nonce: base64.b64encode(key.sign(nonce.encode())),
    }
