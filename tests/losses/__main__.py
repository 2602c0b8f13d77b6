"""Seeded cuts and flipped bits on a single server, and as many harmless stops and kills."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from littletown.services.runtime.diagnostics import configure_logs
from littletown.services.store.broker.program import find_server, server_version
from tests.losses.trial import run_trial
from tests.servers import current_server


def main():
    parser = argparse.ArgumentParser(prog="scripts/losses", description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="of each of the two kinds")
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    parser.add_argument(
        "--forget-marks", action="store_true", help="delete the evidence, so that checks fail"
    )
    options = parser.parse_args()
    configure_logs()
    programs = [find_server(), *filter(None, [current_server()])]
    names = [".".join(map(str, server_version(program))) for program in programs]
    counts, began = Counter(), time.monotonic()
    for harmed in (True, False):
        kind = "cuts and flipped bits" if harmed else "clean stops and kills"
        for seed in range(options.seed, options.seed + options.trials):
            which = seed // 4 % len(programs)
            with tempfile.TemporaryDirectory() as folder:
                outcome = run_trial(
                    Path(folder),
                    programs[which],
                    seed,
                    harmed=harmed,
                    forget_marks=options.forget_marks,
                )
            counts[f"{kind} on {names[which]}"] += 1
            counts[f"{kind} that lost an acknowledged move"] += bool(outcome.lost_moves)
            counts[f"{kind} that were reported"] += outcome.reported
            counts[f"{kind} that stopped all play"] += outcome.unusable
            counts["acknowledged moves lost"] += outcome.lost_moves
            counts["games that lost one"] += outcome.affected_games
            counts["failures"] += len(outcome.failures)
            print(f"{kind}, seed {seed}: {outcome}", file=sys.stderr, flush=True)
            for failure in outcome.failures:
                print(f"{kind}, seed {seed}, on {names[which]}: {failure}", flush=True)
    for what, count in sorted(counts.items()):
        print(f"{count:>6}  {what}")
    print(f"{time.monotonic() - began:>6.0f}  seconds")
    return bool(counts["failures"])


if __name__ == "__main__":
    sys.exit(main())
