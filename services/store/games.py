"""The stored games, behind a cache that can be dropped at any time."""

from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

import structlog

from littletown.aggregate.game.log import Log
from littletown.events.errors import InvalidInput, NotFound, Unreachable, did_you_mean, quoted
from littletown.events.records import Receipt, Record, is_game_id
from littletown.services.store.broker import Journal
from littletown.services.store.chain import PendingRecord
from littletown.services.store.game_cache import GameCache
from littletown.services.store.game_chain import LENGTH, GameChain
from littletown.services.store.packs import PackStore
from littletown.services.store.secrecy import Load, secrecy_of

NextDraft = Callable[[Log], PendingRecord[Record] | None]

logger = structlog.get_logger()


class GameStore:
    """A `Log` that it returns is the cached one, and grows as the game goes on: only read it."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.packs = PackStore(journal)
        self.cache = GameCache()
        # Everyone at work on one game shares its chain and its lock, cached or not.
        self._in_use = WeakValueDictionary[str, GameChain]()

    @property
    def cached(self) -> int:
        return len(self.cache)

    async def find(self, prefix: str) -> str:
        """The id of the one game that starts with `prefix`."""
        wanted = prefix.strip().lower()
        if is_game_id(wanted) and await self.journal.last(f"game.{wanted}"):
            return wanted
        counts = await self.journal.subjects("game.*")
        await self.journal.losses.survey()
        held = [subject for subject in self.journal.losses.held if subject.startswith("game.")]
        ids = [subject.removeprefix("game.") for subject in {*counts, *held}]
        matches = [id for id in ids if wanted and id.startswith(wanted)]
        if len(matches) < 10:
            matches = [
                id
                for id in matches
                if f"game.{id}" in held or await self._has_length(id, counts[f"game.{id}"])
            ]
        if len(matches) > 1:
            some = ", ".join(sorted(matches)[:5])
            raise InvalidInput(
                "ambiguous-game",
                f"{len(matches)} games start with {quoted(prefix)}, such as {some}",
            )
        if not matches:
            starts = {id[: max(len(wanted), 4)]: id for id in ids if not id.startswith(wanted)}
            near = did_you_mean(wanted, starts, cutoff=0.6)
            hint = next((f"; did you mean {id}?" for s, id in starts.items() if s in near), "")
            raise NotFound("no-such-game", f"there is no game or file {quoted(prefix)}{hint}")
        return matches[0]

    async def _has_length(self, id: str, count: int) -> bool:
        first = await self.journal.first(f"game.{id}")
        return first is not None and count >= int(first.headers.get(LENGTH, 1))

    async def load(self, game: str, *, sequence: int | None = None) -> Log:
        """The game with this whole id, up to date, or at least up to that journal `sequence`."""
        chain = self._chain(game)
        async with chain.lock:
            if chain.stale or (not chain.sealed if sequence is None else chain.sequence < sequence):
                await chain.read_on()
            return self._keep(chain)

    async def cached_or_load(self, game: str) -> Log:
        """The game as it was last read, which may be out of date."""
        chain = self._chain(game)
        return chain.log if chain.whole else await self.load(game)

    async def read(self, game: str) -> tuple[Log | None, bool]:
        """Past the cache: whatever is stored under this id, and whether it is a whole game."""
        chain = GameChain(self.journal, self.packs, game)
        await chain.read_on()
        return chain.found, chain.whole

    async def is_hidden(self, log: Log) -> bool:
        """Whether only the operator and the game's own seats may know that it exists.

        That is a private game, and a fork whose play would show the secrets of a running one.
        """
        table = log.table
        return await self._is_hidden(log, self.load) if table.forked else table.created.private

    async def players(self, game: str) -> Mapping[str, str]:
        """The id of the player in each seat that has one here. An imported game has none."""
        chain = self._chain(game)
        log = chain.log if chain.whole else await self.load(game)
        return {} if chain.imported else log.table.players

    async def put(
        self,
        log: Log,
        *,
        at_once: bool = True,
        imported: bool = False,
        then: NextDraft | None = None,
    ) -> Log:
        """Stores what is missing of `log`, or raises `Conflict` if the stored one differs.

        With `at_once`, the game can't be found until it is all there. `then` is as in `extend`.
        """
        await self.packs.put(log.pack)
        chain = self._chain(log.id)
        async with chain.lock:
            await chain.put(log, at_once=at_once, imported=imported)
            if then:
                await chain.extend(lambda: then(chain.log), fresh=True)
            return self._keep(chain)

    async def extend(self, game: str, next_draft: NextDraft) -> Log:
        """Brings the game up to date, and stores what `next_draft` gives until it gives None."""
        chain = self._chain(game)
        async with chain.lock:
            if not chain.sealed:
                await chain.read_on()
                await chain.extend(lambda: next_draft(chain.log), fresh=True)
            return self._keep(chain)

    async def write(
        self, game: str, command: str, next_draft: NextDraft, then: NextDraft
    ) -> tuple[Log, Record]:
        """Stores what `next_draft` gives until the log has a record of `command`, and gives that.

        `then` is as in `extend`, but its failure does not undo the answer.
        """
        chain = self._chain(game)
        async with chain.lock:
            await self.journal.losses.check(chain.subject)
            if fresh := chain.stale or not chain.whole:
                await chain.read_on()
            try:
                await chain.extend(
                    lambda: (then if command in chain.commands else next_draft)(chain.log),
                    fresh=fresh,
                )
            except Unreachable as error:
                if command not in chain.commands:
                    raise
                logger.warning("not settled", game=game, code=error.code)
            finally:
                if chain.whole:
                    self._keep(chain)
            return chain.log, chain.commands[command]

    async def first_receipt(self, game: str, seq: int) -> Receipt | None:
        """The receipt that was given for this record when it was written, by whichever referee."""
        chain = self._chain(game)
        async with chain.lock:
            if chain.stale or len(chain.sequences) <= seq:
                await chain.read_on()
            return await chain.first_receipt(seq)

    def _chain(self, game: str) -> GameChain:
        chain = self._in_use.get(game)
        if chain is None:
            if not is_game_id(game):
                raise NotFound("no-such-game", f"there is no game {quoted(game)}")
            chain = GameChain(self.journal, self.packs, game, self._is_hidden_while_locked)
            self._in_use[game] = chain
        return chain

    async def _is_hidden_while_locked(self, log: Log) -> bool:
        """It waits for no other writer, who might be waiting for this one."""

        async def load(game: str) -> Log:
            chain = self._chain(game)
            return chain.log if chain.whole and chain.lock.locked() else await self.load(game)

        return await self._is_hidden(log, load)

    async def _is_hidden(self, log: Log, load: Load) -> bool:
        chain = self._chain(log.id)
        if log.table.created.private:
            return True
        if chain.public or log.table.forked is None:
            chain.public = True
            return False
        # A running fork of a file is looked at again each time: its parent may yet be imported.
        shared, chain.public = await secrecy_of(log, load)
        return shared

    def _keep(self, chain: GameChain) -> Log:
        log = chain.log
        self.cache.keep(chain)
        return log
