"""What a pack must be for every game with it to be playable."""

from functools import lru_cache

import msgspec

from littletown.aggregate.pack import Pack


@lru_cache(maxsize=32)
def stored_pack(canonical: bytes) -> Pack:
    """A pack from the store or from an export, trusted no more than one from a file."""
    return msgspec.json.decode(canonical, type=Pack)
