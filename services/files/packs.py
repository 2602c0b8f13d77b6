"""Finds a pack's file, and the files that it extends."""

import os
import stat
from pathlib import Path

from littletown.aggregate.packs.layers import (
    BUILT_IN,
    Layer,
    builtin_layers,
    builtin_pack,
    layered_pack,
    read_layer,
)
from littletown.aggregate.packs.limits import AUTHORED
from littletown.aggregate.packs.model import Pack
from littletown.events.errors import InvalidInput, LittleTownError, NotFound, did_you_mean, quoted
from littletown.services.files.decoding import decode_text

_CHAIN_FILES = 8
"""The most files in a row that extend one another."""


def load_pack(source: str | Path, *, folder: Path | None = None) -> Pack:
    """A built-in pack by its name, or the checked pack in a file. Paths start from `folder`."""
    found = _find(source, folder or Path())
    return builtin_pack(found) if isinstance(found, str) else layered_pack(_layers(found))


def pack_layers(source: str | Path) -> list[Layer]:
    """The files that make up a pack, the one that extends nothing first."""
    return _layers(_find(source, Path()))


def _layers(found: str | Path) -> list[Layer]:
    layers: list[Layer] = []
    seen: set[str] = set()
    while isinstance(found, Path):
        real = os.path.realpath(found)
        if real in seen or len(seen) == _CHAIN_FILES:
            chain = " extends ".join([*(layer.source for layer in layers), _shown(found)])
            cause = (
                "it is circular" if real in seen else f"the limit is {_CHAIN_FILES} files in a row"
            )
            raise InvalidInput("bad-pack", f"{layers[-1].source}: extends: {cause}: {chain}")
        seen.add(real)
        layer = read_layer(_text(found), _shown(found))
        layers.append(layer)
        if layer.extends is None:
            return layers[::-1]
        try:
            found = _extended(layer.extends, found)
        except LittleTownError as error:
            raise InvalidInput("bad-pack", f"{layer.source}: extends: {error}") from None
    return [*builtin_layers(found), *layers[::-1]]


def _extended(name: str, by: Path) -> str | Path:
    """The pack that the file `by` extends. An edited copy beside it wins over a built-in pack."""
    found = _find(name, by.parent)
    if isinstance(found, str):
        copy = by.with_name(f"{found}.toml")
        if os.path.isfile(copy) and not copy.samefile(by):  # noqa: PTH113 (it never raises)
            return copy
    return found


def _find(source: str | Path, folder: Path) -> str | Path:
    """A built-in pack's name, or a path."""
    name = str(source).strip()
    if isinstance(source, str) and name.lower() in BUILT_IN:
        return name.lower()
    for spelling in (str(source), name, f"{name}.toml", name.replace("\\", "/")):
        if name and os.path.exists(folder / spelling):  # noqa: PTH110 (it never raises)
            return folder / spelling
    if name in BUILT_IN:
        return name
    path = folder / name
    try:
        beside = [file.name for file in path.parent.glob("*.toml")]
    except (OSError, ValueError):
        beside = []
    hint = did_you_mean(path.name, [*BUILT_IN, *beside], cutoff=0.6)
    raise NotFound("no-such-pack", f"there is no pack {quoted(str(path), 200)}{hint}")


def _text(path: Path) -> str:
    try:
        # Opening a pipe or a device could wait, or read, for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InvalidInput("bad-pack", "a pack must be an ordinary file, and this is not one")
        with path.open("rb") as file:
            data = file.read(AUTHORED.size_bytes + 1)
        if len(data) > AUTHORED.size_bytes:
            most = f"{AUTHORED.size_bytes / 2**20:g} MiB"
            raise InvalidInput("too-large", f"a pack has at most {most}, and this has more")
        return decode_text(data)
    except OSError as error:
        raise InvalidInput("bad-pack", f"{_shown(path)}: {error.strerror}") from None
    except InvalidInput as error:
        raise InvalidInput(error.code, f"{_shown(path)}: {error}") from None


def _shown(path: Path) -> str:
    return quoted(str(path), 400)[1:-1]
