"""The questions that the directory answers: lists, players' profiles, and the server's feed."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from littletown.events.errors import NotFound, quoted
from littletown.events.records import is_game_id
from littletown.projections.announcements import Announcement
from littletown.projections.profile import PlayerPage, Profile
from littletown.projections.summary import PAGE, GamePage, Summary, is_turn_of
from littletown.projections.tournament_view import TournamentSummary
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.directory import answers, feed, results
from littletown.services.store.directory.keys import player_tag
from littletown.services.store.directory.mirror import Mirror
from littletown.services.store.directory.question import ListQuery, check_page
from littletown.services.store.directory.reader import STRANGER, Reader
from littletown.services.store.directory.search import Search
from littletown.services.store.directory.upkeep import T, Upkeep
from littletown.services.store.game_chain import milestone

# A follower looks this often even if nobody calls `notice`.
_LOOK_SECONDS = 5.0
# Each look writes the rows of all games under way, so on a busy server followers wait this long.
_GATHER_SECONDS = 0.2


class Directory(Upkeep):
    """Every answer has all that was stored before the call, and no game hidden from its reader."""

    def __init__(self, journal: Journal, data_dir: Path | None = None) -> None:
        super().__init__(journal, data_dir)
        self._noticed = asyncio.Event()

    async def page(
        self,
        status: str | None = None,
        player: str | None = None,
        limit: int = PAGE,
        after: str | None = None,
        *,
        q: str | None = None,
        tournament: str | None = None,
        forks: bool | None = None,
        since: int | None = None,
        reader: Reader = STRANGER,
    ) -> GamePage:
        """`player` is a seat's name or a player's id, and `tournament` a name or an id."""
        question = ListQuery(reader, limit, after, status, player, q, tournament, forks, since)
        return await self._answer(partial(answers.game_page, question))

    async def games_of(
        self, player: str, status: str | None = None, limit: int = PAGE, after: str | None = None
    ) -> GamePage:
        """The games of the player with this id, as that player sees them, the newest first."""
        question = ListQuery(Reader(player=player), limit, after, status, own=True)
        return await self._answer(partial(answers.game_page, question))

    async def unfinished_of(self, player: str) -> list[Summary]:
        """All of this player's games that are not over, first those where it is their turn."""
        games = await self._answer(partial(answers.unfinished, player_tag(player)))
        return sorted(games, key=lambda game: (not is_turn_of(game, player), -game.created))

    async def unfinished(self, *, timed: bool = False) -> list[str]:
        """The ids of all games that are not over, or of those that have a clock or a check-in."""
        games = await self._answer(partial(answers.unfinished, "timed" if timed else "game"))
        return [game.game for game in games]

    async def tournaments(self) -> list[TournamentSummary]:
        """Newest first."""
        found = await self._answer(
            lambda mirror, complete: Search(mirror.db, complete).tagged("tournament").newest()
        )
        summaries = filter(None, (revision.row.tournament for revision in found))
        return sorted(summaries, key=lambda each: (-each.opened, each.tournament))

    async def player(self, id: str, *, reader: Reader = STRANGER) -> Profile:
        """Raises `NotFound`. Only the operator is shown `ref`."""
        found = None
        if is_game_id(id):
            found = await self._with_careers(
                lambda mirror, _: answers.profile(mirror, mirror.latest(f"player.{id}"), reader)
            )
        if not found:
            raise NotFound("no-such-player", f"there is no player {quoted(id)}")
        return found

    async def players(self, limit: int = PAGE, after: str | None = None) -> PlayerPage:
        """The newest first, each with their `ref`, so this is for the operator alone."""
        check_page(limit, after, "players")
        return await self._with_careers(partial(answers.player_page, limit, after))

    async def follow(
        self, after: str | None = None, *, reader: Reader = STRANGER
    ) -> AsyncGenerator[Announcement, None]:
        """Each start and end after the one with the id `after`, or from now on, for ever.

        With `after="0"` it gives all. A wrong id is refused by this call, before any iteration.
        """
        return self._follow(await self._answer(partial(answers.place, reader, after)), reader)

    async def latest_id(self, *, reader: Reader = STRANGER) -> str:
        """The `after` that means "from now on": the id of the reader's last event, or `0`."""
        return await self._answer(partial(answers.latest_id, reader))

    def notice(self, entry: Entry) -> None:
        """Give it each new entry of the journal, and followers are woken without delay."""
        kind = entry.subject.partition(".")[0]
        if kind == "tournament" or (kind == "game" and milestone(entry)):
            self._noticed.set()

    async def _follow(
        self, place: feed.Place, reader: Reader
    ) -> AsyncGenerator[Announcement, None]:
        while True:
            if self._noticed.is_set():
                self._noticed = asyncio.Event()
            noticed = self._noticed
            found = await self._answer(partial(answers.announcements, reader, place))
            for _, announcement in found:
                yield announcement
            if found:
                place = found[-1][0]
            if len(found) < answers.ANNOUNCEMENTS_AT_ONCE:
                await asyncio.sleep(_GATHER_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(noticed.wait(), _LOOK_SECONDS)

    async def _with_careers(self, query: Callable[[Mirror, int], T]) -> T:
        """Counts the new results first, a few at a time, so that other requests get their turn."""

        def attempt(mirror: Mirror, complete: int) -> list[T]:
            # A mirror that is made for one use would never get further than its first few.
            while results.count_more(mirror.db, complete):
                if mirror is self._mirror:
                    return []
            return [query(mirror, complete)]

        while not (answered := await self._answer(attempt)):
            pass
        return answered[0]
