"""The director, who keeps a tournament's log and its games in step.

The log is written first, and the games are then made to fit it. Each such step can be done again
with no effect, so after a crash the next command does what is left.
"""

from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress

import structlog
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.tournament.decide import check, tournament_id
from littletown.aggregate.tournament.model import Round
from littletown.aggregate.tournament.pairing import pair_round
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.aggregate.tournament.table_games import check_game, conduct, game_result, is_decided
from littletown.events.errors import (
    Conflict,
    DamagedLog,
    IllegalMove,
    NewerFormat,
    NotFound,
    did_you_mean,
    quoted,
)
from littletown.events.tournament import (
    Entrant,
    Mishap,
    Opened,
    Overruled,
    Paired,
    Played,
    Stalled,
    TournamentReceipt,
    Unpaired,
    read_tournament_record,
)
from littletown.projections.live_table import LiveGame, live_game
from littletown.services.bots import is_code
from littletown.services.referee import Referee, RetryKey, Seats
from littletown.services.referee.retries import reserve_id
from littletown.services.store.claims import Claims
from littletown.services.store.directory import Directory
from littletown.services.store.tournaments import Decide, TournamentLogs
from littletown.services.tournaments import rulings
from littletown.services.tournaments.entrants import as_players, follow_renaming
from littletown.services.tournaments.links import SeatToken
from littletown.services.tournaments.receipts import entrant_receipts

logger = structlog.get_logger()


class Director:
    """It returns the cached `Tournament`, which changes as the log grows: only read it."""

    def __init__(self, referee: Referee, directory: Directory | None = None) -> None:
        self.referee = referee
        self.logs = TournamentLogs(referee.journal)
        self._seats = Seats(referee.journal)
        self.directory = directory or Directory(referee.journal)

    async def open(
        self,
        opened: Opened,
        pack: Pack,
        refs: Mapping[str, str] | None = None,
        key: RetryKey | None = None,
    ) -> Tournament:
        """Makes the entrants players, and writes the tournament last. `refs` are by name.

        A repeat with the same `key` gives the same tournament.
        """
        id, journal, refs = tournament_id(opened.name), self.referee.journal, dict(refs or {})
        taken = await self._as_opened(id) is not None
        # A request that is refused must not use up its key, nor make any player.
        if key and (not taken or await Claims(journal, key.name("tournament")).current()):
            await reserve_id(journal, key, "tournament", (opened, refs), self.referee.now())
        elif taken:
            raise _exists(opened)
        if not taken:
            await self.referee.store.packs.put(pack)
            entrants = opened.entrants
            if _has_players(opened.pairing):
                entrants = await as_players(self.referee.players, entrants, refs, id)
            with suppress(Conflict):
                return await self.logs.create(replace(opened, entrants=entrants))
        if key is None or await self._as_opened(id) != opened:
            raise _exists(opened)
        return await self.logs.load(id)

    async def find(self, name: str) -> Tournament:
        """By name or id, with the results of all the games that have ended."""
        for id in (tournament_id(name), name.strip().lower()):
            with suppress(NotFound):
                return await self.catch_up(id)
        hint = did_you_mean(name, [each.name for each in await self.directory.tournaments()])
        raise NotFound("no-such-tournament", f"there is no tournament {quoted(name)}{hint}")

    async def catch_up(self, id: str) -> Tournament:
        await self._take_in_all(id)
        return await self.logs.load(id)

    async def live(self, id: str) -> dict[str, LiveGame]:
        """Catches up, and says how each open table stands, by the id of its first game."""
        tables = await self._take_in_all(id)
        return {t.games[0]: live_game(t, logs) for t, logs in tables if logs and not t.settled}

    async def decide(self, id: str, decide: Decide, command: str | None = None) -> Tournament:
        # Results are taken in first, so that a ruling can't replace one unnoticed.
        await self.catch_up(id)
        await self.logs.append(id, decide, command)
        return await self.catch_up(id)

    async def enter(
        self, id: str, entrant: Entrant, ref: str | None = None, command: str | None = None
    ) -> Tournament:
        """A late entry, or the return of someone who had withdrawn."""
        tournament, name = await self.catch_up(id), entrant.name
        if _has_players(tournament.pairing) and not tournament.find(name):
            # Checked first, so that a refused entry makes no player.
            check(tournament, rulings.late_entry(tournament, name, entrant.bot))
            players, refs = self.referee.players, {name: ref} if ref else {}
            (entrant,) = await as_players(players, [entrant], refs, tournament.head)
        return await self.decide(
            id, lambda now: rulings.late_entry(now, name, entrant.bot, entrant.player), command
        )

    async def rename(self, id: str, name: str, to: str, command: str | None = None) -> Tournament:
        tournament = await self.decide(id, lambda now: rulings.renaming(now, name, to), command)
        if (entrant := tournament.find(to)) and entrant.player:
            await follow_renaming(self.referee.players, entrant.player, name, entrant.name)
        return tournament

    async def pair(
        self,
        id: str,
        pairing: Callable[[Tournament], Paired] = pair_round,
        command: str | None = None,
    ) -> Tournament:
        """Pairs the next round and makes its games. Of two who ask at once, one is refused."""
        before = len((await self.catch_up(id)).rounds)

        def decide(tournament: Tournament) -> Paired:
            if len(tournament.rounds) != before:
                raise Conflict("round-paired", f"someone else has just paired round {before + 1}")
            return pairing(tournament)

        tournament = await self.logs.append(id, decide, command)
        await self.make_games(tournament)
        return tournament

    async def paired_by(self, id: str, command: str) -> Round:
        """The round that this command paired, which may no longer be the latest."""
        tournament, lines = await self.logs.lines(id)
        for round in reversed(tournament.rounds):
            if read_tournament_record(lines[round.seq])[0].command == command:
                return round
        raise Conflict("key-reused", "the pairing that this key made was taken back")

    async def take_back(self, id: str, reason: str, command: str | None = None) -> Tournament:
        """Takes back the latest pairing and aborts its games, unless somebody has moved."""
        tournament = await self.catch_up(id)
        checked = tournament.round().seq if tournament.rounds else None
        begun = None
        for table in tournament.rounds[-1].tables if tournament.rounds else ():
            if _has_moves(await self._games(tournament, table)):
                begun = table
                break

        def decide(now: Tournament) -> Unpaired:
            if now.round().seq != checked:
                raise Conflict("round-paired", "someone else has just changed the pairing")
            if begun:
                raise Conflict("round-begun", f"{begun} has begun, so the pairing stands")
            return rulings.taking_back(now, reason)

        await self.logs.append(id, decide, command)
        return await self.catch_up(id)

    async def receipts(self, id: str, name: str) -> list[TournamentReceipt]:
        return entrant_receipts(*await self.logs.lines(id), name, self.referee.key)

    async def make_games(self, tournament: Tournament) -> None:
        tables = tournament.open_tables
        for table in tables:
            people = people_at(tournament, table)
            built_in = {n: bot for n, bot in bots_at(tournament, table).items() if not is_code(bot)}
            # Bots queue for a core, and their clocks must not run while they wait for it.
            for game in table.games if people or not table.clock else ():
                if people and built_in:
                    # Before the game, so that a crash leaves none whose bots no server plays.
                    await self._seats.seat_bots(game, built_in)
                # `take_in` reports a damaged game, and it must not hold up the other tables.
                with suppress(DamagedLog):
                    await self.game(tournament, table, game)
        # The pairing may have been taken back while its games were being made.
        now = await self.logs.load(tournament.id)
        await self._end_unpaired(now, [table for table in tables if now.current(table) is None])

    async def game(self, tournament: Tournament, table: RoundTable, id: str) -> Log:
        """One of the table's games, which is made now if it is not there yet."""
        if log := await self._existing(tournament, table, id):
            if not table.settled:
                await self._follow_rulings(tournament, table, log)
            return log
        # Mirrored games share one secret, which is copied from the table's first game.
        first = None if id == table.games[0] else await self.game(tournament, table, table.games[0])
        await self.referee.create(
            tournament.setup(table, id),
            await self.referee.store.packs.get(tournament.terms.pack),
            id=id,
            secret=first.table.created.secret if first else None,
            mirrors=table.mirrors,
            tournament=tournament.id,
            rules=tournament.terms.rules,
            players=tournament.player_ids(table),
            check_in=tournament.check_in(table),
        )
        return await self.game(tournament, table, id)

    async def take_in(self, tournament: Tournament, table: RoundTable) -> list[Log]:
        """Counts the table if its games have ended, or ends its games if it was settled first.

        It gives the games of a table that was still open.
        """
        if table.archived:
            return []
        try:
            logs = await self._games(tournament, table)
            if table.settled:
                await self._overrule(tournament, table, logs)
                return []
            for log in logs:
                await self._follow_rulings(tournament, table, log)
        except DamagedLog as error:
            # The other tables go on, and the director can still rule on this one.
            logger.warning("table not counted", table=table.number, cause=error.message)
            if not isinstance(error, NewerFormat):
                await self._stall(tournament, table, "damaged")
            return []
        ended = tuple(filter(None, (game_result(tournament, log) for log in logs)))
        if not all(map(is_decided, ended)):
            await self._stall(tournament, table, "aborted")
        elif ended and len(ended) == len(table.games):
            played = Played(table.round, table.number, ended)
            await self._record(tournament, table, played, unless=lambda now: now.settled)
        return logs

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
        return await self._tokens(tournament, tournament.open_tables, self._seats.issue, wanted)

    async def add_tokens(self, tournament: Tournament, round: Round) -> list[SeatToken]:
        """A token for each person at the round's open tables, beside any that they have."""
        return await self._tokens(tournament, round.open_tables, self._seats.add)

    async def _tokens(
        self,
        tournament: Tournament,
        tables: list[RoundTable],
        store: Callable[[str, list[str]], Awaitable[dict[str, str]]],
        wanted: Collection[str] | None = None,
    ) -> list[SeatToken]:
        issued = []
        for table in tables:
            people = people_at(tournament, table)
            chosen = [name for name in people if wanted is None or name in wanted]
            for game in table.games if chosen else ():
                tokens = await store(game, [table.seat_of(name) for name in chosen])
                issued += [
                    SeatToken(table.number, game, n, tokens[table.seat_of(n)]) for n in chosen
                ]
        return issued

    async def _as_opened(self, id: str) -> Opened | None:
        """The first record as it was asked for: without players, or the format that they need."""
        try:
            _, lines = await self.logs.lines(id)
        except NotFound:
            return None
        opened = read_tournament_record(lines[0])[0].body
        assert isinstance(opened, Opened)
        entrants = tuple(replace(each, player=None) for each in opened.entrants)
        return replace(opened, format=1, entrants=entrants)

    async def _take_in_all(self, id: str) -> list[tuple[RoundTable, list[Log]]]:
        tournament = await self.logs.load(id)
        if tournament.taken_back:
            await self._end_unpaired(tournament, tournament.taken_back.tables)
        tables = tournament.rounds[-1].tables if tournament.rounds else []
        return [(table, await self.take_in(tournament, table)) for table in tables]

    async def _end_unpaired(self, tournament: Tournament, tables: list[RoundTable]) -> None:
        for table in tables:
            for game in table.games:
                with suppress(DamagedLog, NotFound):
                    log = await self.referee.settle(game)
                    if log.table.created.tournament == tournament.id:
                        await self._end([log], "the pairing was taken back")

    async def _existing(self, tournament: Tournament, table: RoundTable, id: str) -> Log | None:
        """The game with its time-outs written, if it was made."""
        try:
            log = await self.referee.settle(id)
        except NotFound:
            return None
        check_game(tournament, table, id, log.table.created)
        return log

    async def _games(self, tournament: Tournament, table: RoundTable) -> list[Log]:
        return [log for id in table.games if (log := await self._existing(tournament, table, id))]

    async def _follow_rulings(self, tournament: Tournament, table: RoundTable, log: Log) -> None:
        """Takes absent players out of an open table's game, and pauses it with its round."""
        for seat in _still_seated(log, table):
            with suppress(IllegalMove):
                await self.referee.forfeit(log.id, seat, "the director ruled them absent")
        round = tournament.rounds[-1] if tournament.rounds else None
        playing = log.table.status != "finished"
        if round and round.pauses and playing and round.paused != bool(log.table.paused):
            act = self.referee.pause if round.paused else self.referee.resume
            # The key makes it happen once, so the operator can still pause or resume one game.
            with suppress(Conflict):
                await act(log.id, key=f"round pause {round.pauses} {round.paused}")

    async def _overrule(self, tournament: Tournament, table: RoundTable, logs: list[Log]) -> None:
        """Ends the games of a table that a ruling settled, and keeps them if they have moves."""
        why = _WHY_ENDED.get(table.source or "")
        if why is None:
            return
        await self._end(logs, why)
        if not (tournament.regulations.records_conduct and _has_moves(logs)):
            return
        # A deal stays secret until all its mirrors have ended, even those not made yet.
        await self._end([await self.game(tournament, table, id) for id in table.games], why)
        ended = [game_result(tournament, log) for log in await self._games(tournament, table)]
        kept = Overruled(table.round, table.number, tuple(filter(None, ended)))
        await self._record(tournament, table, kept, unless=lambda now: bool(now.archived))

    async def _end(self, logs: list[Log], why: str) -> None:
        for log in logs:
            if log.table.status != "finished":
                with suppress(Conflict):
                    await self.referee.abort(log.id, why)

    async def _stall(self, tournament: Tournament, table: RoundTable, cause: Mishap) -> None:
        if not (table.settled or table.stalled):
            stalled = Stalled(table.round, table.number, cause)
            await self._record(tournament, table, stalled, lambda t: t.settled or bool(t.stalled))

    async def _record(
        self,
        tournament: Tournament,
        table: RoundTable,
        body: Played | Stalled | Overruled,
        unless: Callable[[RoundTable], bool],
    ) -> None:
        """Stores `body`, unless another process already has, or the pairing was taken back."""

        def decide(now: Tournament) -> Played | Stalled | Overruled | None:
            current = now.current(table)
            return None if current is None or unless(current) else body

        await self.logs.append(tournament.id, decide)


_WHY_ENDED = {
    "cardboard": "the table was played on cardboard",
    "forfeit": "the table was forfeited",
    "corrected": "the director gave the table its result",
}


def people_at(tournament: Tournament, table: RoundTable) -> list[str]:
    """Those who play through a link: people, and bots that run somewhere else."""
    return [name for name in table.present if not tournament.players[name].bot]


def bots_at(tournament: Tournament, table: RoundTable) -> dict[str, str]:
    """By the names of their seats in the table's games."""
    return {table.seat_of(n): bot for n in table.present if (bot := tournament.players[n].bot)}


def _has_players(regulations: int) -> bool:
    """An event of version 1 gets none, so that its log stays in format 1."""
    return regulations > 1


def _exists(opened: Opened) -> Conflict:
    return Conflict("tournament-exists", f"there is already a tournament {opened.name}")


def _has_moves(logs: list[Log]) -> bool:
    return any(each.moves for log in logs for each in conduct(log.records))


def _still_seated(log: Log, table: RoundTable) -> list[str]:
    state = log.table.state
    if state is None or log.table.status != "playing":
        return []
    gone = {state.players[seat].name for seat in state.withdrawn}
    return [seat for seat in map(table.seat_of, table.absent) if seat not in gone]
