"""Checks that do what play does: write, and keep the directory."""

from collections.abc import AsyncIterator

from littletown.events.errors import Unreachable
from littletown.services.operations.doctor.finding import Finding
from littletown.services.store.broker import Journal
from littletown.services.store.directory import Directory


async def try_play(journal: Journal, *, write: bool) -> AsyncIterator[Finding]:
    if journal.losses.unusable:
        # The check for lost records has reported it.
        return
    try:
        if write:
            await journal.health.probe()
        await journal.check()
    except Unreachable as error:
        yield Finding("problem", error.code, str(error))
        return
    if write:
        yield Finding("ok", "write", "the stream stores a write")
    try:
        await Directory(journal).catch_up()
        # Reading took more subscriptions, which the account may have refused.
        await journal.check()
    except Unreachable as error:
        text = f"the list of games, which bots and clocks need too, can't be kept: {error}"
        yield Finding("problem", "no-directory", text)
    else:
        yield Finding("ok", "directory", "the list of games is up to date")
