"""The director, who keeps a tournament's log and its games in step.

The log is written first, and the games are then made to fit it. Each such step can be done again
with no effect, so after a crash the next command simply does what is left.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

import structlog

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.tournament.decide import tournament_id
from littletown.aggregate.tournament.pairing import pair_round
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.aggregate.tournament.table_games import check_game, game_result
from littletown.events.errors import (
    Conflict,
    DamagedLog,
    IllegalMove,
    NotFound,
    did_you_mean,
    quoted,
)
from littletown.events.tournament import Opened, Paired, Played
from littletown.services.bots import is_code
from littletown.services.referee import Referee, Seats
from littletown.services.store.directory import Directory
from littletown.services.store.tournaments import Decide, TournamentLogs
from littletown.services.tournaments.links import SeatToken

logger = structlog.get_logger()


class Director:
    """A `Tournament` that it returns is its own, and changes as the log grows: only read it."""

    def __init__(self, referee: Referee, directory: Directory | None = None) -> None:
        self.referee = referee
        self.logs = TournamentLogs(referee.journal)
        self._seats = Seats(referee.journal)
        self.directory = directory or Directory(referee.journal)

    async def open(self, opened: Opened, pack: Pack) -> Tournament:
        await self.referee.store.packs.put(pack)
        return await self.logs.create(opened)

    async def find(self, name: str) -> Tournament:
        """By name or id, with the results of all the games that have ended."""
        for id in (tournament_id(name), name.strip().lower()):
            with suppress(NotFound):
                return await self.catch_up(id)
        hint = did_you_mean(name, [each.name for each in await self.directory.tournaments()])
        raise NotFound("no-such-tournament", f"there is no tournament {quoted(name)}{hint}")

    async def catch_up(self, id: str) -> Tournament:
        tournament = await self.logs.load(id)
        for table in tournament.rounds[-1].tables if tournament.rounds else ():
            await self.take_in(tournament, table)
        return await self.logs.load(id)

    async def decide(self, id: str, decide: Decide, command: str | None = None) -> Tournament:
        # A game that has ended counts before any ruling about its table can.
        await self.catch_up(id)
        await self.logs.append(id, decide, command)
        return await self.catch_up(id)

    async def pair(self, id: str) -> Tournament:
        """Pairs the next round and makes its games. Of two who ask at once, one is refused."""
        before = len((await self.catch_up(id)).rounds)

        def decide(tournament: Tournament) -> Paired:
            if len(tournament.rounds) != before:
                raise Conflict("round-paired", f"someone else has just paired round {before + 1}")
            return pair_round(tournament)

        tournament = await self.logs.append(id, decide)
        await self.make_games(tournament)
        return tournament

    async def make_games(self, tournament: Tournament) -> None:
        for table in tournament.open_tables:
            people = people_at(tournament, table)
            built_in = {n: bot for n, bot in bots_at(tournament, table).items() if not is_code(bot)}
            # Bots queue for a core, and their clocks must not run while they wait for it.
            for game in table.games if people or not table.clock else ():
                # `take_in` reports a damaged game, and it must not hold up the other tables.
                with suppress(DamagedLog):
                    await self.game(tournament, table, game)
                if people and built_in:
                    # Any server then answers for these bots, with no `run` kept open.
                    await self._seats.seat_bots(game, built_in)

    async def game(self, tournament: Tournament, table: RoundTable, id: str) -> Log:
        """One of the table's games, which is made now if it is not there yet."""
        if log := await self._existing(tournament, table, id):
            return log
        # The first game is the only place that keeps a mirrored deal's secret.
        first = None if id == table.games[0] else await self.game(tournament, table, table.games[0])
        await self.referee.create(
            tournament.setup(table, id),
            await self.referee.store.packs.get(tournament.terms.pack),
            id=id,
            secret=first.table.created.secret if first else None,
            mirrors=table.mirrors,
            tournament=tournament.id,
        )
        return await self.game(tournament, table, id)

    async def take_in(self, tournament: Tournament, table: RoundTable) -> None:
        """Counts the table if its games have ended, or ends its games if it was settled first."""
        if table.played:
            return
        try:
            found = [await self._existing(tournament, table, id) for id in table.games]
        except DamagedLog as error:
            # The other tables go on, and the director can still rule on this one.
            logger.warning("table not counted", table=table.number, cause=error.message)
            return
        logs = list(filter(None, found))
        if table.settled:
            for log in logs:
                if log.table.status != "finished":
                    with suppress(Conflict):
                        await self.referee.abort(log.id, _WHY_ENDED[table.source or ""])
            return
        results = tuple(filter(None, map(game_result, logs)))
        if results and len(results) == len(table.games):
            played = Played(table.round, table.number, results)
            await self.logs.append(
                tournament.id,
                lambda now: None if now.table(table.round, table.number).settled else played,
            )

    async def issue_tokens(
        self, tournament: Tournament, names: Collection[str] | None = None
    ) -> list[SeatToken]:
        """New tokens for these people, or for all, at the open tables. Their old ones end."""
        wanted = None if names is None else {tournament.player(name).name for name in names}
        seated = [(table, people_at(tournament, table)) for table in tournament.open_tables]
        playing = {name for table, people in seated if table.games for name in people}
        if idle := sorted((wanted or set()) - playing):
            raise Conflict("not-seated", f"{idle[0]} has no game to play by link in this round")
        await self.make_games(tournament)
        issued = []
        for table, people in seated:
            chosen = [name for name in people if wanted is None or name in wanted]
            for game in table.games if chosen else ():
                tokens = await self._seats.issue(game, chosen)
                issued += [SeatToken(table.number, game, name, tokens[name]) for name in chosen]
        return issued

    async def _existing(self, tournament: Tournament, table: RoundTable, id: str) -> Log | None:
        """The game with its time-outs written and its absent players resigned, if it was made."""
        try:
            log = await self.referee.settle(id)
            check_game(tournament, table, id, log.table.created)
        except NotFound:
            return None
        for name in () if table.settled else _still_seated(log, table.absent):
            with suppress(IllegalMove):
                await self.referee.resign(id, name)
        return log


_WHY_ENDED = {
    "cardboard": "the table was played on cardboard",
    "forfeit": "the table was forfeited",
    "corrected": "the director gave the table its result",
}


def people_at(tournament: Tournament, table: RoundTable) -> list[str]:
    """Those who play through a link: people, and bots that run somewhere else."""
    return [name for name in table.present if not tournament.players[name].bot]


def bots_at(tournament: Tournament, table: RoundTable) -> dict[str, str]:
    return {name: bot for name in table.present if (bot := tournament.players[name].bot)}


def _still_seated(log: Log, names: Iterable[str]) -> list[str]:
    state = log.table.state
    if state is None or log.table.status != "playing":
        return []
    gone = {state.players[seat].name for seat in state.withdrawn}
    return [name for name in names if name not in gone]
