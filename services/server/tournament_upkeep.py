"""Keeps tournaments going while nobody looks: games are made, bots play, and results count.

Every referee does this for every tournament. The guard on each write lets only one through.
"""

import asyncio
from collections.abc import Awaitable, Callable, Container
from functools import partial

import structlog

from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.bots import is_code
from littletown.services.client.wire import PlayerEvent
from littletown.services.runtime.tasks import stop_all
from littletown.services.server.player_feeds import PlayerFeeds
from littletown.services.server.watch import Watch
from littletown.services.store.broker import Entry
from littletown.services.store.game_chain import milestone
from littletown.services.tournaments.director import Director, bots_at, people_at
from littletown.services.tournaments.run import Run

_PAIRED, _RESUMED = b'"kind":"paired"', b'"kind":"resumed"'
_CHANGES_A_ROUND = _PAIRED, _RESUMED, b'"kind":"unpaired"', b'"kind":"paused"'
_RETRY_SECONDS = 1.0

Work = Callable[[], Awaitable[None]]

logger = structlog.get_logger()


class TournamentUpkeep:
    """`running` has the tournaments whose bots this referee already plays for."""

    def __init__(self, director: Director, feeds: PlayerFeeds, running: Container[str]) -> None:
        self._director = director
        self._feeds = feeds
        self._running = running
        self._tables: dict[str, tuple[Run, RoundTable]] = {}
        """The open tables, by the id of each of their games."""
        self._untold = set[str]()
        """The tournaments with a pairing that the entrants' feeds have not been told of."""
        self._due: dict[str, Work] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def run(self, watch: Watch) -> None:
        try:
            with watch.listening(self._notice):
                for each in await self._director.directory.tournaments():
                    if each.status == "playing":
                        self._wake_round(each.tournament)
                await asyncio.Event().wait()
        finally:
            await stop_all(self._tasks.values())

    def _notice(self, entry: Entry) -> None:
        kind, _, id = entry.subject.partition(".")
        if kind == "tournament" and any(sign in entry.data for sign in _CHANGES_A_ROUND):
            if _PAIRED in entry.data:
                self._untold.add(id)
            self._wake_round(id)
        elif kind == "game" and id in self._tables and _ends_or_resumes(entry):
            self._wake_table(*self._tables[id])

    def _wake_round(self, id: str) -> None:
        self._wake(f"tournament {id}", partial(self._attend_round, id))

    def _wake_table(self, run: Run, table: RoundTable) -> None:
        self._wake(f"table of {table.games[0]}", partial(self._attend_table, run, table))

    async def _attend_round(self, id: str) -> None:
        tournament = await self._director.logs.load(id)
        await self._director.make_games(tournament)
        if id in self._untold:
            self._untold.remove(id)
            self._tell_paired(tournament)
        run = Run(self._director, id)
        # Kept before the games are read, so that one which ends meanwhile is not missed.
        self._tables = {game: each for game, each in self._tables.items() if each[0].id != id}
        self._tables |= {game: (run, t) for t in tournament.open_tables for game in t.games}
        for table in (await self._director.catch_up(id)).open_tables:
            if table.games and _only_built_in_bots(tournament, table):
                self._wake_table(run, table)

    async def _attend_table(self, run: Run, known: RoundTable) -> None:
        tournament = await self._director.logs.load(run.id)
        if table := tournament.current(known):
            if _only_built_in_bots(tournament, table) and run.id not in self._running:
                await run.attend(table)
            else:
                await self._director.take_in(tournament, table)
        if table is None or table.settled:
            for game in known.games:
                self._tables.pop(game, None)

    def _tell_paired(self, tournament: Tournament) -> None:
        for entrant in tournament.players.values() if tournament.rounds else ():
            table = entrant.tables.get(len(tournament.rounds))
            if entrant.player and (table or entrant.name in tournament.round().byes):
                game = table.games[0] if table and table.games else None
                seat = table.seat_of(entrant.name) if table else entrant.name
                event = PlayerEvent("paired", game, seat, tournament=tournament.id)
                self._feeds.tell(entrant.player, event)

    def _wake(self, subject: str, work: Work) -> None:
        """Does the work, or does it once more if it is already being done."""
        self._due[subject] = work
        if subject not in self._tasks:
            self._tasks[subject] = asyncio.create_task(self._work_on(subject))

    async def _work_on(self, subject: str) -> None:
        try:
            while work := self._due.pop(subject, None):
                try:
                    await work()
                except Unreachable:
                    self._due.setdefault(subject, work)
                    await asyncio.sleep(_RETRY_SECONDS)
                except LittleTownError as error:
                    logger.error("tournament not kept up", subject=subject, code=error.code)
                except Exception:
                    logger.exception("tournament upkeep failed", subject=subject)
        finally:
            del self._tasks[subject]


def _ends_or_resumes(entry: Entry) -> bool:
    return milestone(entry) == "sealed" or _RESUMED in entry.data


def _only_built_in_bots(tournament: Tournament, table: RoundTable) -> bool:
    bots = bots_at(tournament, table).values()
    return not people_at(tournament, table) and not any(map(is_code, bots))
