"""How a bot is named: a built-in name, `file.py:Class`, `module:Class` or `exec:COMMAND`."""

import os
import re
import shlex
import shutil
import sys
from functools import lru_cache
from pathlib import Path

from littletown.aggregate.packs.model import Pack
from littletown.events import limits
from littletown.events.errors import Forbidden, InvalidInput, did_you_mean, quoted
from littletown.events.goods import listed
from littletown.events.text import check_text
from littletown.services.bots.bot import SECONDS, BotFault
from littletown.services.bots.built_ins import BUILT_IN
from littletown.services.bots.child import Child
from littletown.services.bots.program import START_SECONDS, ProgramBot
from littletown.services.bots.search import LARGEST_BUDGET

EXEC = "exec:"
_BUILT_IN = re.compile(rf"(?:{'|'.join(BUILT_IN)})|search:([0-9]+)")
_CLASS = re.compile(r"(?:.+\.py|\w+(?:\.\w+)*):(?!\d)\w+")
_SCRIPT = re.compile(r"[^-:=\s][^:=\s]*\.(?:py|[cm]?js|ts|rb|sh|jar)")
# -P keeps a file in the current folder from standing in for a module that the host needs.
_HOST = (sys.executable, "-P", "-m", "littletown.services.bots.host")


def is_code(spec: str) -> bool:
    return not _BUILT_IN.fullmatch(spec)


def check_bot(text: str, *, allow_code: bool = False) -> str:
    """The bot's name as it is stored, or a refusal. Nothing is run without `allow_code`."""
    spec = check_text(text, "the bot", limits.BOT_LENGTH)
    if named := _BUILT_IN.fullmatch(spec.lower()):
        if named[1] and not 1 <= int(named[1]) <= LARGEST_BUDGET:
            raise InvalidInput("bad-bot", f"the budget of search is from 1 to {LARGEST_BUDGET}")
        return named[0]
    if not spec.startswith(EXEC) and not _CLASS.fullmatch(spec):
        others = ", FILE.py:CLASS, MODULE:CLASS or exec:COMMAND" if allow_code else ""
        known = ", ".join(BUILT_IN) + others if others else listed(BUILT_IN, "or")
        hint = did_you_mean(spec, BUILT_IN, 0.6) or f"; a bot is {known}"
        raise InvalidInput("unknown-bot", f"there is no bot {quoted(spec)}{hint}")
    if not allow_code:
        raise Forbidden(
            "code-not-allowed",
            f"the bot {quoted(spec)} is code to run, which only the local operator can allow",
        )
    problem = _program_problem(spec) if spec.startswith(EXEC) else _class_problem(spec)
    if problem:
        raise InvalidInput("bad-bot", f"the bot {quoted(spec)} can't be run: {problem}")
    return spec


def in_own_process(
    spec: str, name: str, pack: Pack, seed: int, seconds: float = SECONDS
) -> ProgramBot:
    """Any checked bot, to be started when it is first asked for a move."""
    if spec.startswith(EXEC):
        return ProgramBot(shlex.split(spec.removeprefix(EXEC)), name, pack, seed, seconds)
    host = (*_HOST, "class" if is_code(spec) else "built-in", spec)
    return ProgramBot(host, name, pack, seed, seconds, greets=True)


def _program_problem(spec: str) -> str | None:
    try:
        words = shlex.split(spec.removeprefix(EXEC))
    except ValueError:
        return "a quotation mark is not closed"
    if not words:
        return "the command is missing"
    if shutil.which(words[0]) is None:
        if os.path.isfile(words[0]):  # noqa: PTH113 (pathlib raises where it may not look)
            return (
                f"{quoted(words[0])} is a file, but no program: put its interpreter in front, "
                "or make it executable and give its path"
            )
        return f"there is no program {quoted(words[0])}"
    if len(words) > 1 and _SCRIPT.fullmatch(words[1]) and not os.path.exists(words[1]):  # noqa: PTH110
        return f"there is no file {quoted(words[1])}"
    return None


def _class_problem(spec: str) -> str | None:
    try:
        _load_once(spec, Path.cwd())
    except BotFault as error:
        return error.message
    return None


@lru_cache(maxsize=limits.ENTRANTS)
def _load_once(spec: str, folder: Path) -> None:
    """Loads the class in a process of its own. Only a success is remembered."""
    child = Child((*_HOST, "check", spec), lambda _: None)
    try:
        problem = child.ask(b"", START_SECONDS).decode(errors="replace")
    finally:
        child.close()
    if problem != "ok":
        raise BotFault("bad-bot", quoted(problem, 300)[1:-1])
