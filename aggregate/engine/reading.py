"""Reads a view that comes from outside: its JSON, its pack, and whether its derived fields hold."""

from typing import Any

import msgspec

from littletown.aggregate.engine.pickling import built_in_pack_with
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.errors import InvalidInput, quoted

_POSITION = (
    "status",
    "rounds",
    "phase",
    "winners",
    "players",
    "board",
    "market",
    "decks",
    "supply",
)
_NOT_COMPARED = {
    *("text", "name", "options"),
    *("joined", "time_left", "player", "keys", "added_keys", "forfeited"),
    *("objectives", "hidden_objectives", "points"),
}
"""Wording, which may differ between releases; what only a server knows; what `check_fit` saw to."""


def misfit(place: str, cause: str) -> InvalidInput:
    return InvalidInput("bad-view", f"the view fits no game: {place}: {cause}")


def read_view(given: object) -> View:
    """A `View`, its JSON, or that JSON decoded. The types of all its fields are checked."""
    if not isinstance(given, View | dict | str | bytes):
        raise InvalidInput("bad-view", f"a view is a View or its JSON, not {type(given).__name__}")
    try:
        text = given if isinstance(given, str | bytes) else msgspec.json.encode(given)
        return msgspec.json.decode(text, type=View)
    except (msgspec.MsgspecError, TypeError, ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise misfit(place.rstrip("`") or "its JSON", quoted(cause, 160)[1:-1]) from None


def pack_for(view: View, pack: Pack | None) -> Pack:
    """The pack that was given, or else the view's built-in one."""
    if pack is not None and not isinstance(pack, Pack):
        raise InvalidInput("bad-pack", "`pack` takes what littletown.services.load_pack gives")
    found = pack or built_in_pack_with(view.pack)
    if found and found.hash == view.pack:
        return found
    cause = f"and {quoted(found.name)} is {found.hash}" if found else "which is not built in"
    message = f"the view is of the pack {quoted(view.pack, 64)}, {cause}: give that one as `pack`"
    raise InvalidInput("wrong-pack", message)


def check_same(given: View, made: View) -> None:
    """That all that follows from the pieces, such as a cost or a deck's size, is as given."""
    for field in _POSITION:
        stated, true = getattr(given, field), getattr(made, field)
        if stated != true:
            _compare(field, msgspec.to_builtins(stated), msgspec.to_builtins(true))


def _compare(place: str, stated: Any, true: Any) -> None:
    if isinstance(stated, dict) and isinstance(true, dict):
        for key in {**true, **stated}:
            if key not in _NOT_COMPARED:
                _compare(f"{place}.{key}", stated.get(key, 0), true.get(key, 0))
    elif isinstance(stated, list | tuple) and len(stated) == len(true):
        for index, pair in enumerate(zip(stated, true, strict=True)):
            _compare(f"{place}[{index}]", *pair)
    elif stated != true:
        raise misfit(place, f"it is {shown(stated)}, and the rest makes it {shown(true)}")


def shown(value: object) -> str:
    return quoted(value) if isinstance(value, str) else msgspec.json.encode(value).decode()[:60]
