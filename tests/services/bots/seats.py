"""Specs of the rogue bots, and a look at the processes that they start."""

import shlex
import sys
import time
from pathlib import Path

ROGUES = Path(__file__).with_name("rogues.py")


def rogue_class(name):
    return f"{ROGUES}:{name}"


def rogue_program(misdeed):
    return "exec:" + shlex.join([sys.executable, "-S", str(ROGUES), misdeed])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def hanging_pids(folder):
    """The bot that hangs and its child, once it has got that far."""
    wait_until((folder / "pids").exists)
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
