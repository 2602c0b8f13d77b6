"""The releases kept in tests/data/releases. `tests.promises.record` adds one."""

import json
import tarfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "releases"


@dataclass
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    def read(self, name):
        return json.loads((self.folder / name).read_bytes())

    @cached_property
    def manifest(self):
        """The ids and tokens in the store. Games and tournaments go by a label."""
        return self.read("manifest.json")

    def game(self, label):
        """A game's id, and its seats' tokens by name."""
        entry = self.manifest["games"][label]
        return entry["id"], entry["tokens"]

    def unpack(self, name, target):
        with tarfile.open(self.folder / f"{name}.tar.xz") as archive:
            # Early versions of Python 3.11 have no filters.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(target)
        return target


RELEASES = [Release(path.parent) for path in sorted(FOLDER.glob("*/manifest.json"))]
