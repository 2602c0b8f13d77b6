"""A `Game` as a few kilobytes. A built-in pack goes by its hash, and any other in full."""

import pickle
import zlib
from io import BytesIO
from typing import Any

from littletown.aggregate.engine.history import History, unwound, wound
from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.layers import BUILT_IN, builtin_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Box, open_box
from littletown.aggregate.position.state import Artisan, State
from littletown.events.errors import InvalidInput, quoted


def built_in_pack_with(hash: str) -> Pack | None:
    return next((pack for pack in map(builtin_pack, BUILT_IN) if pack.hash == hash), None)


def packed(state: State, history: History) -> bytes:
    origin, steps = unwound(history)
    # Unwound, since pickle would recurse once for each move.
    past = origin, [step if isinstance(step, int) else str(step) for step in steps]
    _Pickler(file := BytesIO()).dump((state, past))
    return zlib.compress(file.getvalue())


def unpacked(data: bytes) -> tuple[State, History]:
    state, past = pickle.loads(zlib.decompress(data))
    return state, wound(*past)


class _Pickler(pickle.Pickler):
    """Leaves out all that follows from the pack."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Pack):
            if built_in_pack_with(value.hash):
                return _built_in_pack, (value.hash,)
            return stored_pack, (value.canonical,)
        if isinstance(value, Box):
            return open_box, (value.pack, value.variant, value.board, value.seating.players)
        if isinstance(value, Artisan):
            return Artisan.of, (value.card, value.cubes)
        return NotImplemented


def _built_in_pack(hash: str) -> Pack:
    if pack := built_in_pack_with(hash):
        return pack
    raise InvalidInput("wrong-pack", f"this littletown has no built-in pack {quoted(hash, 64)}")
