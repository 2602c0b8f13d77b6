"""Runs a Python bot as a program that speaks JSON lines: `host class|built-in|check SPEC`."""

import importlib
import importlib.util
import inspect
import os
import random
import sys
import traceback
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import msgspec

from littletown.events.errors import InvalidInput, did_you_mean
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.services.bots.bot import Bot
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.program import Answer, Question


def main(kind: str, spec: str) -> None:
    questions, answers = _private_pipes()
    if kind == "check":
        answers.write(" ".join(_verdict(spec).split()).encode(errors="replace") + b"\n")
        return
    bot, first = None, None
    for line in questions:
        question = msgspec.json.decode(line, type=Question)
        first = first or question
        try:
            bot = _make(kind, spec, first) if bot is None else bot
            moves = [parse_move(move) for move in question.moves]
            # The first request has no moves: its answer says that the bot has loaded.
            answer = _answer(bot.choose(question.view, moves)) if moves else Answer()
        except Exception as error:
            # The answer is public, so it leaves out the error's message, which may hold secrets.
            answer = Answer(error=f"it raised {type(error).__name__}")
            below = error.__traceback__ and error.__traceback__.tb_next
            _show_once("".join(traceback.format_exception(type(error), error, below)))
        answers.write(msgspec.json.encode(answer) + b"\n")


def _answer(move: object) -> Answer:
    if isinstance(move, str | Move):
        return Answer(move=str(move).encode(errors="replace").decode())
    # As text it could hold the bot's hand, or an address that differs from run to run.
    what = "None" if move is None else f"a value of type {type(move).__name__}"
    return Answer(error=f"it returned {what}, not a move")


@lru_cache(maxsize=64)
def _show_once(text: str) -> None:
    """Prints each distinct error once, because a bot's bug usually recurs in every turn."""
    sys.stderr.write(text)


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Takes stdin and stdout away from the bot, so that a `print` is not taken for a move."""
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return questions, answers


def _make(kind: str, spec: str, first: Question) -> Bot:
    assert first.pack is not None and first.seed is not None
    if kind == "built-in":
        return built_in(spec, first.pack, first.seed)
    random.seed(first.seed)
    made = _load(spec)
    bot: Bot = made(**_arguments(made, first.pack, first.seed))
    return bot


def _arguments(made: type, pack: object, seed: object) -> dict[str, object]:
    wanted = inspect.signature(made).parameters
    return {name: value for name, value in (("pack", pack), ("seed", seed)) if name in wanted}


def _load(spec: str) -> type:
    place, _, name = spec.rpartition(":")
    if place.endswith(".py"):
        path = Path(place).expanduser().resolve()
        found = importlib.util.spec_from_file_location("littletown_bot", path)
        if not (path.is_file() and found and found.loader):
            raise InvalidInput("bad-bot", f"there is no file {place}")
        sys.path.insert(0, str(path.parent))
        module = sys.modules[found.name] = importlib.util.module_from_spec(found)
        found.loader.exec_module(module)
    else:
        sys.path.insert(0, str(Path.cwd()))
        module = importlib.import_module(place)
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if name not in classes:
        raise InvalidInput("bad-bot", f"{place} has no class {name}{did_you_mean(name, classes)}")
    return classes[name]


def _verdict(spec: str) -> str:
    try:
        made = _load(spec)
        if not callable(getattr(made, "choose", None)):
            return "the class has no method choose(view, moves)"
        signature = inspect.signature(made)
    except InvalidInput as error:
        return error.message
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    try:
        signature.bind(**_arguments(made, None, None))
    except TypeError:
        return "its constructor may need only `pack` and `seed`"
    return "ok"


if __name__ == "__main__":
    main(*sys.argv[1:])
