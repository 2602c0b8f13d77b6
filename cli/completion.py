"""What the shell offers for a game or a move. It never fails, waits long or makes a store."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from littletown.events.errors import LittleTownError

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from littletown.services.referee import Referee

T = TypeVar("T")

_TIMEOUT_SECONDS = 2


def complete_game(incomplete: str) -> list[str]:
    """Where no id fits, it offers nothing, and the shell falls back on file names."""
    if incomplete.strip("0123456789abcdef"):
        return []
    subjects = _from_store(lambda referee: referee.journal.subjects("game.*")) or {}
    ids = [subject.removeprefix("game.") for subject in subjects]
    if not any(id.startswith(incomplete) for id in ids):
        return []
    files = [path.name for path in Path().glob("*") if path.suffix in (".jsonl", ".txt")]
    return sorted(ids) + sorted(files)


def complete_move(ctx: typer.Context, incomplete: str) -> list[str]:
    """Offers moves only once the word has a space in it, which shows that it is in quotes."""
    from littletown.aggregate.rules import legal_moves

    async def listed(referee: "Referee") -> list[str]:
        log = await referee.load(await referee.store.find(ctx.params.get("game") or ""))
        rehearsal = log.prefix(len(log.lines))
        for earlier in ctx.params.get("notations") or ():
            rehearsal.play(earlier)
        state = rehearsal.table.state
        return [str(move) for move in legal_moves(state)] if state else []

    return _from_store(listed) or [] if " " in incomplete else []


def _from_store(work: "Callable[[Referee], Awaitable[T]]") -> T | None:
    import asyncio

    from littletown.cli import session
    from littletown.services.referee import open_referee

    async def ask() -> T | None:
        settings = session.settings()
        if not settings.servers and not any(settings.data_dir.glob("*")):
            return None
        async with asyncio.timeout(_TIMEOUT_SECONDS), open_referee(settings) as referee:
            return await work(referee)

    with suppress(LittleTownError, OSError):
        return session.run(ask())
    return None
