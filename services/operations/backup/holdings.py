"""Which messages a store holds, in little enough memory to compare it with a backup."""

from littletown.services.store.broker import Entry
from littletown.services.store.broker.marks import BOOKKEEPING


class Holdings:
    """It keeps Python's own hash of each, which is keyed at random and has 64 bits."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()

    def add(self, entry: Entry) -> None:
        if entry.subject not in BOOKKEEPING:
            self._hashes.add(hash((entry.subject, entry.data)))

    def has(self, entry: Entry) -> bool:
        return hash((entry.subject, entry.data)) in self._hashes

    def lacks(self, entry: Entry) -> bool:
        """Probes and notices are nobody's records, so they are never lacking."""
        return entry.subject not in BOOKKEEPING and not self.has(entry)
