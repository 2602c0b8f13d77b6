"""The key that a deal is drawn from. The log's format fixes it, for every rules version."""

from collections.abc import Iterable

from littletown.events.canonical import digest, encode


def commitment_to(secret: str) -> str:
    """The hash of the secret's 64 characters."""
    return digest(secret.encode())


def committed_key(secret: str, nonces: Iterable[str]) -> str:
    """`nonces` has one for each player as listed, empty for a player who gave none."""
    return digest(encode({"nonces": list(nonces), "secret": secret}))


def seeded_key(seed: str) -> str:
    return digest(encode({"seed": seed}))
