"""Players' logs on the journal, one subject each."""

from collections.abc import Callable
from contextlib import aclosing

import structlog
from cachetools import LRUCache

from littletown.aggregate.player import Player, evolve_player, first_player
from littletown.events.canonical import digest, encode
from littletown.events.errors import DamagedLog, NotFound, quoted
from littletown.events.player import Made, PlayerBody, PlayerRecord, decode_player_record
from littletown.events.records import FIRST_PREV, is_game_id
from littletown.services.store.broker import Entry, Journal, LostRecords
from littletown.services.store.chain import Chain, PendingRecord

PLAYERS_KEPT = 4096

logger = structlog.get_logger()


class PlayerChain(Chain[PlayerRecord]):
    def __init__(self, journal: Journal, id: str) -> None:
        self.id = id
        super().__init__(journal, f"player.{id}")

    def clear(self) -> None:
        super().clear()
        self.found: Player | None = None

    @property
    def player(self) -> Player:
        if self.found is None:
            raise _no_such_player(self.id)
        return self.found

    def decode(self, line: bytes) -> PlayerRecord:
        return decode_player_record(line)

    async def start(self, record: PlayerRecord, entry: Entry) -> None:
        self.found = first_player(record, entry.data)

    def fold(self, record: PlayerRecord, line: bytes) -> None:
        self.found = evolve_player(self.player, record, line)

    async def read_on(self) -> None:
        try:
            await super().read_on()
        except LostRecords:
            raise
        except DamagedLog as error:
            error.message = f"player {self.id}: {error.message}"
            raise


class PlayerLogs:
    """Any number may serve one player: each write is guarded, and each read is fresh."""

    def __init__(self, journal: Journal, now: Callable[[], int]) -> None:
        self._journal = journal
        self._now = now
        self._cache = LRUCache[str, PlayerChain](PLAYERS_KEPT)

    async def create(self, id: str, made: Made, command: str) -> Player:
        """The player with this id, who is someone else's `made` if they wrote first."""
        record = PlayerRecord(id, 0, self._now(), command, FIRST_PREV, made)
        await PlayerChain(self._journal, id).begin(encode(record))
        return await self.load(id)

    async def load(self, id: str) -> Player:
        return (await self._caught_up(id)).player

    async def append(self, id: str, decide: Callable[[Player], PlayerBody | None]) -> Player:
        """Stores what `decide` makes of the latest state, and asks it again after a lost race."""
        chain = await self._caught_up(id)
        tried: PendingRecord[PlayerRecord] | None = None

        def next_draft() -> PendingRecord[PlayerRecord] | None:
            nonlocal tried
            player = chain.player
            if (tried and player.head == digest(tried.line)) or (body := decide(player)) is None:
                return None
            record = PlayerRecord(id, player.seq + 1, self._now(), "", player.head, body)
            tried = PendingRecord(record, encode(record))
            return tried

        async with chain.lock:
            await chain.extend(next_draft, fresh=True)
            return chain.player

    async def everyone(self) -> list[Player]:
        """All whose logs can be read, oldest first. It reads every one: lists use the directory."""
        chains: dict[str, PlayerChain] = {}
        damaged: set[str] = set()
        async with aclosing(self._journal.scan("player.*")) as entries:
            async for entry in entries:
                id = entry.subject.removeprefix("player.")
                try:
                    await chains.setdefault(id, PlayerChain(self._journal, id)).take(entry)
                except DamagedLog as error:
                    logger.error("damaged player skipped", player=id, code=error.code)
                    damaged.add(id)
        return [
            chain.player
            for id, chain in chains.items()
            if chain.found and not chain.damage and id not in damaged
        ]

    async def _caught_up(self, id: str) -> PlayerChain:
        if not is_game_id(id):
            raise _no_such_player(id)
        chain = self._cache.get(id) or PlayerChain(self._journal, id)
        async with chain.lock:
            await chain.read_on()
        # Only one that exists is cached, or asking for wrong ids would push out the right ones.
        self._cache[chain.player.id] = chain
        return chain


def _no_such_player(id: str) -> NotFound:
    return NotFound("no-such-player", f"there is no player {quoted(id)}")
