"""The games by status and by player. A row follows from its game's log alone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import islice
from typing import get_args

import msgspec
import structlog

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Status
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, Unreachable, quoted
from littletown.events.records import Forked
from littletown.events.text import name_key
from littletown.projections.view import ForkView
from littletown.services.client.wire import LONGEST_PAGE, PAGE, GamePage, Standing, Summary
from littletown.services.referee import Referee
from littletown.services.store.directory.consumer import Consumer
from littletown.services.store.directory.index import END, Index, Place
from littletown.services.store.lock import FailFastLock

STATUSES: tuple[Status, ...] = get_args(Status)
_AT_ONCE = 16
_TIMED = b"timed"
_decode_summary = msgspec.json.Decoder(Summary).decode

logger = structlog.get_logger()


class Lobby:
    """Keys are `status.STATUS` and `player.HASH`, followed by the game's place.

    Only a finished game's row is stored. Others change with every move, and are read when listed.
    """

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._index = Index(referee.journal)
        self._catching_up = FailFastLock()
        self._rounds_begun = self._thorough_round = 0

    async def page(
        self,
        status: str | None = None,
        player: str | None = None,
        limit: int = PAGE,
        after: str | None = None,
    ) -> GamePage:
        """It has every game that was stored before the call."""
        if status is not None and status not in STATUSES:
            raise InvalidInput(
                "bad-status", f"the status is waiting, playing or finished, not {quoted(status)}"
            )
        if not 1 <= limit <= LONGEST_PAGE:
            raise InvalidInput("bad-limit", f"a page has from 1 to {LONGEST_PAGE} games")
        before = _position(after)
        # A rebuild empties the index under whoever is reading it, who then starts again.
        while True:
            edition = await self._index.edition()
            try:
                page = await self._read_page(status, player, limit, before)
            except Unreachable as error:
                if error.code != "nats-error" or edition == await self._index.edition():
                    raise
            else:
                if edition == await self._index.edition():
                    return page

    async def _read_page(
        self, status: str | None, player: str | None, limit: int, before: int
    ) -> GamePage:
        await self.catch_up()
        # Few games are unfinished, while one player may have finished any number.
        by_player = player is not None and status in (None, "finished")
        group = _player_group(player or "") if by_player else f"status.{status or '*'}"
        wanted = None if player is None else name_key(player)
        games: list[Summary] = []
        async for place, keys in self._index.newest(group, before):
            row = await self._row(place, keys)
            if row is None or status not in (None, row.status):
                continue
            if wanted is None or any(name_key(each.name) == wanted for each in row.players):
                if len(games) == limit:
                    return GamePage(games, str(before))
                games.append(row)
                before = place.sequence
        return GamePage(games, None)

    async def unfinished(self, *, timed: bool = False) -> AsyncIterator[str]:
        """The ids of the games that are not over, or of those of them that have a clock."""
        await self.catch_up()
        for group in ("status.waiting", "status.playing"):
            async for place, _ in self._index.newest(group, END):
                if not timed or await self._index.get(place.key(group)) == _TIMED:
                    yield place.game

    async def catch_up(self, *, thorough: bool = True) -> None:
        """Takes in what is new. Unless `thorough`, it leaves what another referee has in hand."""
        begun = self._rounds_begun
        async with self._catching_up:
            # Callers who queued are all served by one round that began after they came.
            if self._thorough_round > begun:
                return
            self._rounds_begun += 1
            consumer = Consumer(self._referee.journal, await self._index.edition())
            await consumer.deliver(self._take, thorough=thorough)
            if thorough:
                self._thorough_round = self._rounds_begun

    async def rebuild(self) -> int:
        """Starts again from nothing, and gives the number of games. Referees may be running."""
        await self._index.drop()
        await Consumer(self._referee.journal, await self._index.edition()).retire_others()
        await self.catch_up()
        count = 0
        async for _ in self._index.newest("status.*", END):
            count += 1
        return count

    async def dump(self) -> dict[str, bytes]:
        """All that is stored, once it has caught up. A rebuild must come to the same."""
        await self.catch_up()
        return {
            key: await self._index.get(key) or b""
            async for _, keys in self._index.newest("*.*", END)
            for key in keys
        }

    async def _row(self, place: Place, keys: list[str]) -> Summary | None:
        if stored := await self._index.get(place.key("status.finished")):
            # A cluster can bring removed keys back when a server is killed (seen on 2.11 to 2.14).
            for key in keys:
                if key.startswith(("status.waiting.", "status.playing.")):
                    with suppress(Unreachable):
                        await self._index.remove(key)
            return _decode_summary(stored)
        try:
            return summary(await self._referee.load(place.game))
        except (DamagedLog, NotFound):
            return None

    async def _take(self, games: dict[str, int]) -> None:
        changes = iter(games.items())
        while some := list(islice(changes, _AT_ONCE)):
            await asyncio.gather(*(self._refresh(*change) for change in some))

    async def _refresh(self, game: str, sequence: int) -> None:
        """Needs no lock among referees: each writes, looks again, and mends what it made stale."""
        try:
            log = await self._referee.load(game, sequence=sequence)
            first = await self._referee.journal.first(f"game.{game}")
            assert first
            place, written = Place(first.sequence, game), None
            while written != log.table.status:
                written = log.table.status
                await self._write(place, log)
                if written != "finished":
                    log = await self._referee.load(game)
        except NotFound as error:
            if error.code != "no-such-game":
                await self._unlist(game, error.code)
        except DamagedLog as error:
            await self._unlist(game, error.code)

    async def _write(self, place: Place, log: Log) -> None:
        table, index = log.table, self._index
        status = table.status
        if status == "finished":
            value = msgspec.json.encode(summary(log))
        else:
            value = _TIMED if table.clock else b""
        await asyncio.gather(
            index.put(place.key(f"status.{status}"), value),
            *(index.put(place.key(_player_group(name))) for name in table.created.setup.players),
        )
        for earlier in STATUSES[: STATUSES.index(status)]:
            await index.remove(place.key(f"status.{earlier}"))

    async def _unlist(self, game: str, code: str) -> None:
        logger.error("damaged game left out of the lobby", game=game, code=code)
        if first := await self._referee.journal.first(f"game.{game}"):
            await self._index.remove(Place(first.sequence, game).key("*.*"))


def summary(log: Log) -> Summary:
    table, state = log.table, log.table.state
    if state is None:
        players = [Standing(name, 0, None) for name in table.created.setup.players]
    else:
        players = [
            Standing(player.name, player.score, state.places[seat] if state.places else None)
            for seat, player in enumerate(state.players)
        ]
    forkings = (record for record in reversed(log.records) if isinstance(record.body, Forked))
    return Summary(
        game=log.id,
        status=table.status,
        variant=table.box.variant,
        players=players,
        move=table.moves,
        round=state.round if state else 0,
        to_move=state.player.name if state and table.status == "playing" else None,
        winners=[player.name for player in players if player.place == 1],
        created=(next(forkings) if table.forked else log.records[0]).time,
        aborted=table.aborted,
        forked=ForkView(table.forked.parent, table.forked.at) if table.forked else None,
        tournament=None if table.forked else table.created.tournament,
    )


def _player_group(name: str) -> str:
    return f"player.{digest(name_key(name).encode(errors='surrogatepass'))[:20]}"


def _position(after: str | None) -> int:
    if after is None:
        return END
    if not (after.isascii() and after.isdigit() and len(after) < 16):
        raise InvalidInput("bad-cursor", f"{quoted(after)} is not the `next` of any page")
    return int(after)
