"""Runs every benchmark, or those named, each in a process of its own, and prints one table."""

import subprocess
import sys

from benchmarks.figures import HEADER

NAMES = [
    "playouts",
    "audit",
    "startup",
    "cache",
    "store_size",
    "footprint",
    "evidence",
    "service",
    "peer",
    "referees",
    "bot_loop",
    "crowd",
    "directory",
    "pairing",
    "bots",
    "analysis",
    "review",
]


def main(arguments: list[str]) -> int:
    flags = [word for word in arguments if word.startswith("--")]
    names = [word for word in arguments if word not in flags] or NAMES
    if set(names) - set(NAMES) or set(flags) - {"--quick"}:
        print(f"usage: scripts/bench [--quick] [{' | '.join(NAMES)}]…", file=sys.stderr)
        return 2
    print(HEADER, flush=True)
    status = 0
    for name in names:
        command = [sys.executable, "-m", f"benchmarks.{name}", *flags]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        print(done.stdout.removeprefix(HEADER + "\n"), end="", flush=True)
        status = status or done.returncode
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
