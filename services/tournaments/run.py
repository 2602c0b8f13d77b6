"""Playing a tournament on: pairing each round, and moving for its bots."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field

from littletown.aggregate.game.table import Table
from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.events.errors import Conflict, DamagedLog, LittleTownError
from littletown.services.bots import check_bot, play_seats
from littletown.services.bots.bot import SECONDS
from littletown.services.runtime.workers import cores
from littletown.services.tournaments.director import Director, bots_at, people_at

# These spend their time waiting for the store, so many tables at once cost less than few.
_QUICK_BOTS = frozenset({"random", "greedy"})
_QUICK_TABLES = 16
_LOOKS_A_SECOND = 100
_SHORTEST_PAUSE = 0.25


async def _nothing(_: Tournament) -> None:
    return None


@dataclass
class Run:
    """It keeps no state, so it can be killed at any time, and several can run at once.

    With `wait` it stays for the tables that need a person. Else it ends when only those are left.
    """

    director: Director
    id: str
    allow_code: bool = False
    wait: bool = False
    jobs: int | None = None
    seconds: float = SECONDS
    on_paired: Callable[[Tournament], Awaitable[None]] = _nothing
    on_result: Callable[[Tournament], Awaitable[None]] = _nothing
    pairs_people: bool = True
    """Whether it also pairs rounds that have people in them, and not only those of bots."""
    _cores: asyncio.Semaphore = field(init=False)
    _quick: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._cores = asyncio.Semaphore(self.jobs or cores())
        self._quick = asyncio.Semaphore(self.jobs or _QUICK_TABLES)

    async def check_bots(self) -> None:
        """A bot that can't start here would lose every turn, so refuse before the first."""
        tournament = await self.director.logs.load(self.id)
        for bot, name in {p.bot: p.name for p in tournament.active if p.bot}.items():
            try:
                await asyncio.to_thread(check_bot, bot, allow_code=self.allow_code)
            except LittleTownError as error:
                error.message = f"{name}: {error.message}"
                raise

    async def to_the_end(self) -> Tournament:
        await self.check_bots()
        attended = 0
        while True:
            tournament = await self.director.catch_up(self.id)
            now, round = status(tournament), tournament.rounds[-1].seq if tournament.rounds else 0
            if now == "finished" or (now == "playing" and attended == round):
                return tournament
            if now == "waiting":
                if not (self.pairs_people or all(player.bot for player in tournament.active)):
                    return tournament
                await self._pair()
            else:
                attended = round
                await self._play_round(tournament)

    async def _pair(self) -> None:
        try:
            tournament = await self.director.pair(self.id)
        except Conflict:
            # Another run was quicker, or the director has just ended the tournament.
            if status(await self.director.logs.load(self.id)) == "waiting":
                raise
        else:
            await self.on_paired(tournament)

    async def _play_round(self, tournament: Tournament) -> None:
        await self.director.make_games(tournament)
        tasks = [asyncio.create_task(self.attend(table)) for table in tournament.open_tables]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def attend(self, table: RoundTable) -> None:
        """Plays for the table's bots and takes in its result. Bots alone wait out a pause."""
        while True:
            tournament = await self.director.logs.load(self.id)
            if (current := tournament.current(table)) is None:
                return None
            table, round = current, tournament.round(current.round)
            pauses, was_paused = round.pauses, round.paused
            async with self._queue(tournament, table):
                await self._play(tournament, table)
            if table.settled:
                return await self.on_result(tournament)
            # Read again, since another process may have paused the round meanwhile.
            await self.director.logs.load(self.id)
            interrupted = was_paused or round.pauses != pauses
            if not (self.wait or (interrupted and not people_at(tournament, table))):
                return None
            pause = len(tournament.open_tables) / _LOOKS_A_SECOND
            await asyncio.sleep(max(_SHORTEST_PAUSE, pause))

    def _queue(
        self, tournament: Tournament, table: RoundTable
    ) -> AbstractAsyncContextManager[None]:
        """A bot that faces a person plays at once. Other slow bots queue for a core."""
        if people_at(tournament, table):
            return nullcontext()
        quick = _QUICK_BOTS.issuperset(bots_at(tournament, table).values())
        return self._quick if quick and not table.clock else self._cores

    async def _play(self, tournament: Tournament, table: RoundTable) -> None:
        for game in table.games:
            if table.settled:
                return
            try:
                playing = (await self.director.game(tournament, table, game)).table
            except DamagedLog:
                # `take_in` reports it, and the director can rule on the table.
                break
            bots = bots_at(tournament, table)
            if _waits_for(playing, bots):
                await play_seats(
                    self.director.referee,
                    game,
                    bots,
                    allow_code=self.allow_code,
                    seconds=self.seconds,
                )
        await self.director.take_in(tournament, table)


def bots_that_never_moved(tournament: Tournament) -> list[str]:
    """The entrants whose bot has faults and not one move, which means that it is broken."""
    silent = []
    for player in tournament.players.values():
        games = [each for table in player.tables.values() for each in table.conduct(player.name)]
        if any(each.faults for each in games) and not any(each.moves for each in games):
            silent.append(player.name)
    return silent


def _waits_for(game: Table, bots: Collection[str]) -> bool:
    if game.status == "waiting":
        return any(seat not in game.nonces for seat in bots)
    running = game.status == "playing" and not game.paused
    return running and game.state is not None and game.state.player.name in bots
