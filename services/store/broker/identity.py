"""Which file of marks belongs to a store.

A stream has two times that no other has, and neither is sure to last. nats-server 2.9 changes the
time of creation when the stream is edited between two restarts, and the first message can be lost.
So each time that we have seen gets a small file, which names the store's marks.
"""

from contextlib import suppress
from pathlib import Path

from littletown.events.canonical import digest
from littletown.services.store.broker.stream import Info


def store_names(info: Info) -> list[str]:
    """The one that is likelier to last comes first."""
    return [info.state.first_ts, info.created] if info.state.messages else [info.created]


def marks_file(data_dir: Path, names: list[str]) -> Path:
    """Finds it by any of the store's names, and notes the others for next time."""
    folder = data_dir / "marks"
    pointers = [folder / f"{digest(name.encode())[:16]}.name" for name in names]
    stems = [_stem_in(pointer) for pointer in pointers]
    stem = next(filter(None, stems), pointers[-1].stem)
    # `Marks` reports a folder that can't be written.
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for pointer, found in zip(pointers, stems, strict=True):
            if not found:
                pointer.write_text(stem)
    return folder / f"{stem}.sqlite"


def has_other_marks(path: Path) -> bool:
    """Whether the data directory has been used with another store than that of these marks."""
    return any(other != path for other in path.parent.glob("*.sqlite"))


def _stem_in(pointer: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        if len(stem := pointer.read_text()) == len(pointer.stem) and stem.isalnum():
            return stem
    return None
