"""The part of the service that is about tournaments: what may be asked, and who may ask it."""

import asyncio
from functools import partial
from typing import NamedTuple

import msgspec
import structlog
from cachetools import LRUCache

from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import Tournament
from littletown.events.errors import Forbidden, InvalidInput, LittleTownError, NotFound, quoted
from littletown.events.tournament import Paired, TournamentReceipt
from littletown.projections.live_table import LiveGame
from littletown.projections.table_view import table_of_game
from littletown.projections.tournament_view import (
    TournamentView,
    entrant_rounds,
    summary,
    table_with_live,
    tournament_view,
    with_live,
)
from littletown.services.client import tournament_wire as wire
from littletown.services.referee import Referee
from littletown.services.runtime.tasks import stop_all
from littletown.services.server import tournament_requests as requests
from littletown.services.server.caller import Caller, checked_key
from littletown.services.server.compressed import Compressed
from littletown.services.server.player_feeds import PlayerFeeds
from littletown.services.server.table_checks import TableChecks
from littletown.services.server.tournament_upkeep import TournamentUpkeep
from littletown.services.server.watch import Watch
from littletown.services.store.directory import Directory
from littletown.services.tournaments import rulings
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.export import write_archive
from littletown.services.tournaments.link_sheet import entrant_tokens, link_sheet, replace_lost
from littletown.services.tournaments.links import as_links, paired_round
from littletown.services.tournaments.run import Run
from littletown.services.tournaments.standings_csv import standings_download
from littletown.services.tournaments.terms import opening

_KEPT = 64
_ARCHIVES_KEPT_BYTES = 256 * 1024 * 1024

_ViewKey = tuple[str, int | None]
"""A tournament's head, and the round that is asked for."""

logger = structlog.get_logger()


class Download(NamedTuple):
    """`title` is the tournament's name, to name the file after."""

    title: str
    data: bytes


class TournamentService:
    def __init__(self, referee: Referee, directory: Directory) -> None:
        self.director = Director(referee, directory)
        self._runs: dict[str, asyncio.Task[None]] = {}
        self._checks = LRUCache[str, TableChecks](_KEPT)
        self._views = LRUCache[_ViewKey, TournamentView](_KEPT)
        self._encoded = LRUCache[_ViewKey, tuple[dict[str, LiveGame], Compressed]](_KEPT)
        # One that is larger than the whole cache is kept alone.
        self._archives = LRUCache[str, bytes](
            _ARCHIVES_KEPT_BYTES, lambda archive: min(len(archive), _ARCHIVES_KEPT_BYTES)
        )
        self._archiving = asyncio.Lock()

    async def page(
        self, limit: int, after: str | None, event: str | None = None
    ) -> wire.TournamentPage:
        for each in await self.director.directory.tournaments():
            if each.status == "playing":
                await self._current(each.tournament, event)
        found = await self.director.directory.tournaments()
        ids = [each.tournament for each in found]
        if after is not None and after not in ids:
            raise InvalidInput("bad-cursor", f"{quoted(after)} is not the `next` of any page")
        start = 0 if after is None else ids.index(after) + 1
        page = found[start : start + limit]
        more = start + limit < len(found)
        return wire.TournamentPage(page, page[-1].tournament if more else None)

    async def view(self, id: str) -> TournamentView:
        tournament, live = await self._current(id)
        return with_live(self._view(tournament), live)

    async def encoded_view(self, id: str, round: int | None, event: str | None) -> Compressed:
        """As JSON, made once for all who ask: it takes no caller, and is the same for everyone."""
        tournament, live = await self._current(id, event)
        key = (tournament.head, round)
        kept = self._encoded.get(key)
        if kept is None or kept[0] != live:
            view = with_live(self._view(tournament, round), live)
            kept = self._encoded[key] = live, Compressed(msgspec.json.encode(view))
        return kept[1]

    async def entrant(self, caller: Caller, id: str, event: str | None = None) -> wire.EntrantView:
        player = caller.own_player()
        tournament, live = await self._current(id, event)
        name = next((p.name for p in tournament.players.values() if p.player == player), None)
        if name is None:
            raise NotFound("no-such-entrant", f"you are not entered in {tournament.name}")
        standing = next(row for row in self._view(tournament).standings if row.name == name)
        rounds, about = entrant_rounds(tournament, name), summary(tournament)
        latest = rounds[-1] if rounds and rounds[-1].round == about.round else None
        table = table_with_live(latest.table, live) if latest and latest.table else None
        present = table and not any(seat.absent for seat in table.players if seat.name == name)
        game = table.live if table and present else None
        return wire.EntrantView(
            tournament=about,
            name=name,
            player=player,
            standing=standing,
            table=table,
            bye=latest is not None and table is None,
            game=game.game if game and game.status != "finished" else None,
            rounds=rounds,
            receipts=await self.director.receipts(id, name),
        )

    async def table_of(self, id: str, game: str) -> wire.GameTable:
        tournament = await self.director.logs.load(id)
        if (table := table_of_game(tournament, game)) is None:
            raise NotFound("no-such-table", f"no table of {tournament.name} has that game")
        return wire.GameTable(summary(tournament), table)

    async def receipts(self, caller: Caller, id: str, name: str) -> list[TournamentReceipt]:
        caller.check_operator()
        await self._current(id)
        return await self.director.receipts(id, name)

    async def standings(self, id: str, *, excel: bool) -> Download:
        view = await self.view(id)
        return Download(view.name, standings_download(view.standings, excel=excel))

    async def archive(self, caller: Caller, id: str) -> Download:
        tournament = await self.director.logs.load(id)
        # The upkeep takes results in, so a repeated download need not look at the open games.
        if tournament.head not in self._archives or not _may_download(caller, tournament):
            tournament, _ = await self._current(id)
        if not _may_download(caller, tournament):
            raise Forbidden("unfinished", "the archive is public once the tournament has finished")
        if (archive := self._archives.get(tournament.head)) is None:
            async with self._archiving:
                if (archive := self._archives.get(head := tournament.head)) is None:
                    archive = self._archives[head] = await write_archive(self.director, id)
        return Download(tournament.name, archive)

    async def read_entrants(
        self,
        caller: Caller,
        data: bytes,
        name_column: str | None,
        encoding: str | None,
        sheet: str | None,
    ) -> wire.EntrantsFile:
        caller.check_operator()
        players = self.director.referee.players
        return await requests.read_file(players, data, name_column, encoding, sheet)

    async def open(
        self, caller: Caller, asked: wire.NewTournament, key: str | None = None
    ) -> TournamentView:
        caller.check_operator()
        pack = await self.director.referee.store.packs.named(asked.pack, asked.variant)
        opened = opening(
            asked.name,
            [requests.entrant_of(each) for each in asked.entrants],
            asked.format,
            pack,
            table=asked.table,
            rounds=asked.rounds,
            variant=asked.variant,
            board=asked.board,
            market=asked.market,
            mirrored=asked.mirrored,
            cardboard=asked.cardboard,
            clock=asked.clock,
            check_in=asked.check_in,
        )
        refs = requests.refs_of(asked.entrants)
        return self._view(await self.director.open(opened, pack, refs, caller.retry_key(key)))

    async def pair(
        self,
        caller: Caller,
        id: str,
        base_url: str,
        key: str | None = None,
        by_hand: wire.HandPairing | None = None,
    ) -> wire.PairedRound:
        """A repeat with the same `key` gives the same round, with more tokens that work."""
        caller.check_operator()
        command = requests.command_of(checked_key(key), by_hand)

        def pairing(now: Tournament) -> Paired:
            if by_hand is None:
                return pair_round(now)
            return rulings.hand_pairing(now, by_hand.tables, by_hand.byes, by_hand.reason)

        tournament = await self.director.pair(id, pairing, command)
        round = await self.director.paired_by(id, command) if command else tournament.round()
        tokens = await self.director.add_tokens(tournament, round)
        self._checks.pop(id, None)
        return paired_round(tournament, round, tokens, base_url)

    async def link_sheet(
        self, caller: Caller, id: str, base_url: str, lost: wire.LostLink | None = None
    ) -> wire.LinkSheet:
        """Everyone's link, or only a new one in place of the `lost` one."""
        caller.check_operator()
        tournament, referee = await self.director.logs.load(id), self.director.referee
        if lost:
            tokens = [await replace_lost(referee, tournament, lost.name)]
        else:
            tokens = await entrant_tokens(referee, tournament)
        return await link_sheet(tournament, tokens, base_url)

    async def replace_links(
        self, caller: Caller, id: str, asked: wire.NewLinks, base_url: str
    ) -> list[wire.Link]:
        caller.check_operator()
        tokens = await self.director.issue_tokens(await self.director.catch_up(id), asked.names)
        return as_links(tokens, base_url)

    async def rule(
        self, caller: Caller, id: str, asked: wire.Ruling, key: str | None
    ) -> TournamentView:
        caller.check_operator()
        await requests.carry_out(self.director, id, asked, key)
        self._checks.pop(id, None)
        return await self.view(id)

    async def run(self, caller: Caller, id: str) -> TournamentView:
        """Plays for the built-in bots only, so that a remote caller can't make code run."""
        caller.check_operator()
        run = Run(self.director, id, pairs_people=False)
        await run.check_bots()
        if id not in self._runs:
            self._runs[id] = asyncio.create_task(self._run_to_the_end(run))
        return self._view(await self.director.logs.load(id))

    async def keep_up(self, watch: Watch, feeds: PlayerFeeds) -> None:
        await TournamentUpkeep(self.director, feeds, self._runs).run(watch)

    async def close(self) -> None:
        await stop_all(self._runs.values())

    async def _current(
        self, id: str, event: str | None = None
    ) -> tuple[Tournament, dict[str, LiveGame]]:
        """The tournament with the results of the games that have ended, and its open games."""
        if id not in self._checks:
            await self.director.logs.load(id)
        checks = self._checks.setdefault(id, TableChecks(partial(self.director.live, id)))
        live = await checks.live(event)
        return await self.director.logs.load(id), live

    def _view(self, tournament: Tournament, round: int | None = None) -> TournamentView:
        key = (tournament.head, round)
        if key not in self._views:
            self._views[key] = tournament_view(tournament, round)
        return self._views[key]

    async def _run_to_the_end(self, run: Run) -> None:
        try:
            await run.to_the_end()
        except LittleTownError as error:
            logger.warning("tournament run stopped", tournament=run.id, code=error.code)
        except Exception:
            logger.exception("tournament run failed", tournament=run.id)
        finally:
            del self._runs[run.id]


def _may_download(caller: Caller, tournament: Tournament) -> bool:
    return caller.operator or status(tournament) == "finished"
