"""Runs the `littletown` command as a real process."""

import json
import subprocess
import sys

LITTLETOWN = [sys.executable, "-m", "littletown.cli"]


def run(*args, code=0, **options):
    """The finished process. It must exit with `code` and print no traceback."""
    done = subprocess.run(
        [*LITTLETOWN, *map(str, args)], capture_output=True, text=True, timeout=150, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def run_json(*args, **options):
    return json.loads(run(*args, "--json", **options).stdout)
