"""The long fault test. It starts all that it breaks, on loopback and in a temporary folder."""

import argparse
import math
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from littletown.services.runtime.diagnostics import configure_logs
from tests.faults.faults import KINDS
from tests.faults.rigged import SAFEGUARDS
from tests.faults.trial import trial


def main():
    parser = argparse.ArgumentParser("scripts/faults", description=__doc__)
    parser.add_argument("--moves", type=int, default=50_000, help="at least this many")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, metavar="KIND")
    parser.add_argument("--tables", type=int, default=32, help="games played at once")
    parser.add_argument("--workers", type=int, default=1, help="processes of each referee")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--nats-server", dest="program", type=_program, help="the one to test")
    parser.add_argument("--sites", type=int, default=1, help="clusters that share the run")
    parser.add_argument("--without", choices=SAFEGUARDS, help="the run must then fail")
    parser.add_argument("--no-guard", dest="without", action="store_const", const="guard")
    options = vars(parser.parse_args())
    sites = options.pop("sites")
    options |= {name: math.ceil(options[name] / sites) for name in ("moves", "faults")}
    folder = tempfile.mkdtemp(prefix="littletown-faults-")
    print(f"Stores and logs are in {folder}, and stay there if the run fails.", file=sys.stderr)
    signal.signal(signal.SIGTERM, _stop_sites)
    with ProcessPoolExecutor(sites) as pool:
        outcomes = list(pool.map(partial(_run_site, folder, options), range(sites)))
    for outcome in outcomes:
        report(outcome)
    if sites > 1:
        moves, faults = sum(o.moves for o in outcomes), sum(o.faults.total() for o in outcomes)
        print(f"In all: {moves:,} moves acknowledged, and {faults} faults")
    if any(outcome.problems for outcome in outcomes):
        sys.exit(1)
    shutil.rmtree(folder)


def _run_site(folder, options, number):
    # So that the servers are stopped too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    configure_logs("error")
    # `free_port` takes each worker's ports from a range of its own.
    os.environ["PYTEST_XDIST_WORKER"] = f"gw{number}"

    def tell(line):
        print(f"site {number}: {line}", file=sys.stderr)

    own = options | {"seed": options["seed"] + 1000 * number}
    return trial(Path(folder, f"site{number}"), tell=tell, **own)


def _stop_sites(*_):
    for site in multiprocessing.active_children():
        site.terminate()
    sys.exit(143)


def _program(name):
    if found := shutil.which(name):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{name} is no program")


def report(outcome):
    print(f"nats-server {outcome.version}, {outcome.seconds:.0f} seconds, {outcome.games:,} games")
    print(f"{outcome.moves:,} moves acknowledged, and {outcome.refused:,} refused")
    kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(outcome.faults.items()))
    print(f"{outcome.faults.total()} faults: {kinds}")
    print(f"{outcome.strays} stray messages, which readers skip")
    print(f"{outcome.outages} outage records, and {outcome.time_outs} time-outs")
    print(f"{outcome.refills} damaged replicas kept a gap, and were filled again")
    for kind, stops in sorted(outcome.stops.items()):
        first, last = (
            f"{median(times):.1f} s (at most {max(times):.1f})"
            for times in zip(*stops, strict=True)
        )
        print(f"After {len(stops)} {kind}: the first table moved in {first}, and all in {last}")
    for kind, problems in outcome.problems.items():
        print(f"FAILED, {kind}: {len(problems)}", *problems[:5], sep="\n  ")
    if not outcome.problems:
        print(
            "Passed: no move lost or doubled, no time lost to an outage, every log audited, "
            "the list equal to its rebuild"
        )


if __name__ == "__main__":
    main()
