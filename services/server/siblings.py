"""What the workers of one `serve` share, so that they count and report as one.

It takes no locks, so a worker that is killed or paused never holds up another.
"""

import mmap
import socket
import time
import zlib

import msgspec

_WAYS = 8
_ROWS = 4096
_REPORT_BYTES = 1024 * 1024
REPORT_SECONDS = 1.0


class SharedCounts:
    """A number for each key, which is 0 until it is set. A full row forgets its lowest number.

    Processes that are forked later share it. Of two writes in the same instant, one can be lost.
    """

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _ROWS * _WAYS * 16)
        self._hashes = memoryview(self._memory)[: _ROWS * _WAYS * 8].cast("q")
        self._numbers = memoryview(self._memory)[_ROWS * _WAYS * 8 :].cast("d")

    def __getitem__(self, key: str) -> float:
        slot = self._slot(wanted := hash(key))
        return self._numbers[slot] if self._hashes[slot] == wanted else 0.0

    def __setitem__(self, key: str, number: float) -> None:
        slot = self._slot(wanted := hash(key))
        self._numbers[slot] = number
        self._hashes[slot] = wanted

    def clear(self) -> None:
        self._memory[:] = bytes(len(self._memory))

    def _slot(self, wanted: int) -> int:
        first = wanted % _ROWS * _WAYS
        if self._hashes[first] == wanted:
            return first
        row = range(first, first + _WAYS)
        for slot in row:
            if self._hashes[slot] == wanted:
                return slot
        return min(row, key=self._numbers.__getitem__)


class Family(msgspec.Struct, array_like=True):
    """A Prometheus metric, with the name, labels and value of each sample."""

    name: str
    meaning: str
    type: str
    samples: list[tuple[str, dict[str, str], float]]


class WorkerReport(msgspec.Struct):
    metrics: list[Family] = []
    job_failing: bool = False
    made: float = msgspec.field(default_factory=time.monotonic)


class Inbox:
    """Carries connections to one worker. It outlasts the worker, so its replacement gets them."""

    def __init__(self) -> None:
        self.sending, self.receiving = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.sending.setblocking(False)
        self.receiving.setblocking(False)


class Siblings:
    """Made before the workers are forked. Each then calls `become` with its own number."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self.number = 0
        self.buckets = {
            kind: SharedCounts() for kind in ("requests", "forks", "players", "games", "guesses")
        }
        self._held = [SharedCounts() for _ in range(count)]
        self._others = self._held[1:]
        self.inboxes = [Inbox() for _ in range(count)] if count > 1 else []
        self._posted = memoryview(mmap.mmap(-1, 8 * count)).cast("d")
        self._boards = [mmap.mmap(-1, _REPORT_BYTES) for _ in range(count)]
        self._reports = [WorkerReport() for _ in range(count)]

    def become(self, number: int) -> None:
        self.number = number
        self._others = self._held[:number] + self._held[number + 1 :]
        self._held[number].clear()

    def hold(self, key: str, count: int) -> None:
        """Tells the others how many of a thing, such as one caller's feeds, this worker has."""
        self._held[self.number][key] = count

    def held_elsewhere(self, key: str) -> int:
        return int(sum(held[key] for held in self._others)) if self._others else 0

    def post(self, report: WorkerReport) -> None:
        data = msgspec.msgpack.encode(report)
        posted = len(data).to_bytes(4) + zlib.crc32(data).to_bytes(4) + data
        self._boards[self.number][: len(posted)] = posted
        self._posted[self.number] = report.made

    def is_up(self, number: int) -> bool:
        return time.monotonic() - self._posted[number] < 2 * REPORT_SECONDS

    def note_down(self, number: int) -> None:
        self._posted[number] = 0

    def reports(self) -> list[WorkerReport]:
        """Each worker's last. For one that is being written, it is the last that was read."""
        for number, board in enumerate(self._boards):
            data = board[8 : 8 + int.from_bytes(board[:4])]
            if data and zlib.crc32(data).to_bytes(4) == board[4:8]:
                self._reports[number] = msgspec.msgpack.decode(data, type=WorkerReport)
        return self._reports
