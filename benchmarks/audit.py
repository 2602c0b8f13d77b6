"""Reading and auditing exported logs: speed against `eventsourcing`, and memory against count."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.baselines import eventsourcing_loads
from benchmarks.figures import Figure, rates, report
from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.signing import signature_for
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.records import PLAYER, VARIANTS
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.files.exports import read_export, write_export

# A child inherits its parent's peak, so the command is started from a process that is small.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(quick: bool) -> list[Figure]:
    """Every game is a different one, and each round has its own, so that no cache flatters."""
    key = Key()
    few, many, rounds, each = (10, 100, 1, 9) if quick else (1000, 10_000, 11, 90)
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, "few" if n < few else "rest", f"{n:012}.jsonl") for n in range(many)]
        for seed, path in enumerate(paths):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(write_export(_game(seed, key)))
        exports = [path.read_bytes() for path in paths[: rounds * each]]
        peaks = _peak(Path(name, "few")), _peak(Path(name))
    memory = Figure(
        f"Peak memory of `verify` on {many:,} games, against {few:,}",
        peaks[1] / peaks[0],
        f"{peaks[1]:.1f} and {peaks[0]:.1f} MiB",
        at_most=1.1,
    )
    return [*_speed(exports, key, rounds), memory]


def _game(seed: int, key: Key, *, signed: bool = False) -> Log:
    """Played at random, in each variant and with each number of players in turn."""
    chance, variant = random.Random(seed), VARIANTS[seed % 3]
    pack, now = default_pack(variant), 1_767_225_600_000
    setup = set_up(pack, ["Red", "Blue", "Green", "Gold"][: 2 + seed // 3 % 3], variant)
    log = Log.create(chance.randbytes(6).hex(), setup, pack, chance.randbytes(32).hex(), time=now)
    signers = {PLAYER + name: Key() for name in setup.players if signed}
    while log.table.state and not log.table.sealed:
        now += 1000
        move = chance.choice(legal_moves(log.table.state))
        act = procedure.moving(log.table, move)
        signature = signature_for(signers[act[0]], log.table, act) if signed else None
        log.write(act, now, chance.randbytes(16).hex(), signature=signature)
        log.settle(now, key)
    return log


def _speed(exports: list[bytes], key: Key, rounds: int) -> list[Figure]:
    to_read, to_audit = ([exports[n::rounds] for n in range(rounds)] for _ in range(2))
    signed = [write_export(_game(10**6 + n, key, signed=True)) for n in range(len(exports) // 3)]
    to_audit_signed = [signed[n::rounds] for n in range(rounds)]

    def audit_some(batches: list[list[bytes]]) -> int:
        reports = [audit(data, keys=[key.public]) for data in batches.pop()]
        assert all(each.status == "finished" for each in reports)
        return sum(each.records for each in reports)

    with eventsourcing_loads(len(exports) // rounds) as baseline:
        jobs = {
            "eventsourcing": baseline,
            "read": lambda: sum(len(read_export(data).lines) for data in to_read.pop()),
            "audit": lambda: audit_some(to_audit),
            "signed": lambda: audit_some(to_audit_signed),
        }
        rate = rates(jobs, rounds)
    against_baseline = [
        Figure(
            f"{name}, against loading with `eventsourcing`",
            rate[job] / rate["eventsourcing"],
            f"{rate[job]:,.0f} records and {rate['eventsourcing']:,.0f} events a second",
            at_least=target,
        )
        for job, name, target in (
            ("read", "Decoding, chain-checking and folding an export", 3),
            ("audit", "A full audit", 1),
        )
    ]
    signed_audit = Figure(
        "An audit of logs in which every move is signed, against unsigned ones",
        rate["signed"] / rate["audit"],
        f"{rate['signed']:,.0f} and {rate['audit']:,.0f} records a second",
    )
    return [*against_baseline, signed_audit]


def _peak(folder: Path) -> float:
    """In MiB, with all the work in one process."""
    verify = [sys.executable, "-m", "littletown.cli", "verify", "--json", "--jobs=1", str(folder)]
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, *verify]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    report(measure)
