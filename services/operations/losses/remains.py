"""What is left of a log, read without refusing its damage."""

from collections.abc import Iterable
from typing import Any

from littletown.aggregate.game.log import Log
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.chain import Chain
from littletown.services.store.game_chain import GameChain
from littletown.services.store.packs import PackStore
from littletown.services.store.players import PlayerChain
from littletown.services.store.tournaments import TournamentChain


class Remains:
    """`records` are the messages that form a chain from the log's start."""

    def __init__(self, journal: Journal, subject: str) -> None:
        kind, _, id = subject.partition(".")
        self.records: list[Entry] = []
        self.chain: Chain[Any]
        if kind == "game":
            self.chain = GameChain(journal, PackStore(journal), id)
        elif kind == "player":
            self.chain = PlayerChain(journal, id)
        else:
            self.chain = TournamentChain(journal, subject)

    @classmethod
    async def stored(cls, journal: Journal, subject: str) -> "Remains":
        remains = cls(journal, subject)
        await remains.take(await journal.surviving(subject))
        return remains

    async def take(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            await self.chain.take(entry)
            if len(self.chain.sequences) > len(self.records):
                self.records.append(entry)

    async def add(self, line: bytes) -> Entry:
        """Takes a new record, and gives the entry to store."""
        await self.take([entry := Entry(self.chain.subject, 0, line, {})])
        return entry

    @property
    def open_game(self) -> Log | None:
        """The log, if it is that of a whole game with no seal."""
        chain = self.chain
        if isinstance(chain, GameChain) and chain.whole and not chain.log.table.sealed:
            return chain.log
        return None
