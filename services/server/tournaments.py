"""The part of the service that is about tournaments: what may be asked, and who may ask it."""

import asyncio
import time
from dataclasses import dataclass, field

import structlog
from cachetools import LRUCache

from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.state import Tournament
from littletown.events.errors import Forbidden, InvalidInput, LittleTownError, quoted
from littletown.events.text import check_name
from littletown.events.tournament import ClockSet, Entrant, TournamentBody
from littletown.projections.tournament_view import TournamentView, tournament_view
from littletown.services.bots import check_bot
from littletown.services.client import tournament_wire as wire
from littletown.services.referee import Referee
from littletown.services.runtime.tasks import stop_all
from littletown.services.server.access import Caller
from littletown.services.store.directory import Directory
from littletown.services.store.tournaments import command_for
from littletown.services.tournaments import rulings
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.export import write_archive
from littletown.services.tournaments.links import as_links, paired_round
from littletown.services.tournaments.run import Run
from littletown.services.tournaments.terms import opening

# Checking every open game of a large round is slow. After a check that took longer than this,
# readers get the last result for `_REST` times as long, so that checks take a fifth of the time.
_SLOW_SECONDS = 0.25
_REST = 4
_KEPT = 64

logger = structlog.get_logger()


@dataclass
class _Throttle:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_at: float = 0.0


class TournamentService:
    def __init__(self, referee: Referee, directory: Directory) -> None:
        self.director = Director(referee, directory)
        self._runs: dict[str, asyncio.Task[None]] = {}
        self._throttles = LRUCache[str, _Throttle](_KEPT)
        self._views = LRUCache[tuple[str, int | None], TournamentView](_KEPT)
        self._archive = ("", b"")
        self._archiving = asyncio.Lock()

    async def page(self, limit: int, after: str | None) -> wire.TournamentPage:
        for each in await self.director.directory.tournaments():
            if each.status == "playing":
                await self._current(each.tournament)
        found = await self.director.directory.tournaments()
        ids = [each.tournament for each in found]
        if after is not None and after not in ids:
            raise InvalidInput("bad-cursor", f"{quoted(after)} is not the `next` of any page")
        start = 0 if after is None else ids.index(after) + 1
        page = found[start : start + limit]
        more = start + limit < len(found)
        return wire.TournamentPage(page, page[-1].tournament if more else None)

    async def view(self, id: str, round: int | None = None) -> TournamentView:
        return self._view(await self._current(id), round)

    async def archive(self, caller: Caller, id: str) -> bytes:
        tournament = await self._current(id)
        if status(tournament) != "finished" and not caller.operator:
            raise Forbidden("unfinished", "the archive is public once the tournament has finished")
        async with self._archiving:
            if self._archive[0] != (head := tournament.head):
                self._archive = head, await write_archive(self.director, id)
            return self._archive[1]

    async def open(self, caller: Caller, asked: wire.NewTournament) -> TournamentView:
        caller.check_operator()
        pack = await self.director.referee.store.packs.named(asked.pack, asked.variant)
        opened = opening(
            asked.name,
            [_entrant(each) for each in asked.entrants],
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
        )
        return self._view(await self.director.open(opened, pack))

    async def pair(self, caller: Caller, id: str, base_url: str) -> wire.PairedRound:
        caller.check_operator()
        tournament = await self.director.pair(id)
        return paired_round(tournament, await self.director.issue_tokens(tournament), base_url)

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
        command = None if key is None else command_for(key, ascii(asked).encode())
        return self._view(await self.director.decide(id, lambda t: _body(t, asked), command))

    async def run(self, caller: Caller, id: str) -> TournamentView:
        """Plays for the built-in bots only: a remote caller never has anyone's code run."""
        caller.check_operator()
        run = Run(self.director, id, pairs_people=False)
        await run.check_bots()
        if id not in self._runs:
            self._runs[id] = asyncio.create_task(self._run_to_the_end(run))
        return self._view(await self.director.logs.load(id))

    async def close(self) -> None:
        await stop_all(self._runs.values())

    async def _current(self, id: str) -> Tournament:
        """The tournament, with the results of the games that have ended."""
        await self.director.logs.load(id)
        throttle = self._throttles.setdefault(id, _Throttle())
        async with throttle.lock:
            if (start := time.monotonic()) >= throttle.next_at:
                await self.director.catch_up(id)
                if (took := time.monotonic() - start) > _SLOW_SECONDS:
                    throttle.next_at = time.monotonic() + _REST * took
        return await self.director.logs.load(id)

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


def _body(tournament: Tournament, asked: wire.Ruling) -> TournamentBody:
    match asked:
        case wire.NewEntrant():
            entrant = _entrant(asked)
            return rulings.late_entry(tournament, entrant.name, entrant.bot)
        case wire.Withdrawal():
            return rulings.withdrawal(tournament, asked.name, asked.reason)
        case wire.NoShow():
            return rulings.no_show(tournament, asked.name)
        case wire.CardboardResult():
            return rulings.cardboard_result(tournament, asked.scores, asked.places)
        case wire.Correction():
            return rulings.correction(
                tournament, asked.round, asked.scores, asked.places, asked.reason, asked.absent
            )
        case wire.Penalty():
            return rulings.penalty(tournament, asked.name, asked.points, asked.reason)
        case wire.NewClock():
            return ClockSet(asked.clock)
        case wire.EarlyEnd():
            return rulings.early_end(asked.reason)


def _entrant(asked: str | wire.NewEntrant) -> Entrant:
    if isinstance(asked, str):
        return Entrant(check_name(asked))
    return Entrant(check_name(asked.name), check_bot(asked.bot) if asked.bot else None)
