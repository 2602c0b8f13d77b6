"""The referee, and the store of games beneath it."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from littletown.services.audit.keys import key_file, load_key
from littletown.services.referee.players import Players as Players
from littletown.services.referee.referee import Accepted as Accepted
from littletown.services.referee.referee import Referee as Referee
from littletown.services.referee.retries import RetryKey as RetryKey
from littletown.services.referee.seats import Seats as Seats
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal


@asynccontextmanager
async def open_referee(settings: Settings, *, lasting: bool = False) -> AsyncIterator[Referee]:
    async with open_journal(settings, lasting=lasting) as journal:
        path = key_file(settings.data_dir)
        new = not os.path.lexists(path)
        key = load_key(settings.data_dir)
        if new and await journal.has("game.*"):
            logging.getLogger("littletown.referee").warning(
                "made a new key at %s, though games are stored; if they were played with "
                "another, put that one back",
                path,
            )
        referee = Referee(journal, key)
        if referee.timekeeper:
            await referee.timekeeper.join()
        yield referee
