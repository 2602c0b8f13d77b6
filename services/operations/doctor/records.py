"""Checks of what is stored."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from littletown.events.canonical import decode
from littletown.events.errors import DamagedLog, NotFound, Unreachable
from littletown.services.audit import check_log
from littletown.services.operations.doctor.finding import Finding
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.chain import wall_clock
from littletown.services.store.game_chain import signer_of
from littletown.services.store.games import GameStore
from littletown.services.store.heartbeat import Heartbeats
from littletown.services.store.players import PlayerLogs
from littletown.services.store.tournaments import TournamentLogs

_RECENT = 50
_HEARTBEAT_SECONDS = 2
_SKEW_MILLISECONDS = 2000


async def check_recent(journal: Journal, keys: list[str]) -> list[Finding]:
    """What the newest records say of the referees that wrote them. `keys` are this machine's."""
    after = max(await journal.end() - _RECENT, 0)
    entries = [entry async for entry in journal.scan("game.*", after=after)]
    heartbeat = None
    # Play goes on without the heartbeat's stream, and so do the other checks.
    with suppress(Unreachable, TimeoutError):
        async with asyncio.timeout(_HEARTBEAT_SECONDS):
            heartbeat = await Heartbeats(journal).read()
    last_beat = heartbeat.time if heartbeat else 0
    return [*_check_signers(entries, keys), *_check_clock(entries, last_beat)]


def _check_signers(entries: list[Entry], keys: list[str]) -> Iterator[Finding]:
    signers = set(filter(None, map(signer_of, entries)))
    if signers and not keys:
        yield Finding(
            "warning",
            "key-missing",
            f"recent moves were signed with {', '.join(sorted(signers))}, and there is no key "
            "here; put that key back, or the next referee makes one that players don't know",
        )
    elif others := sorted(signers - set(keys)):
        yield Finding(
            "warning",
            "other-key",
            f"recent moves were signed with {', '.join(others)}, which is not the key here; "
            "if this one was made anew, put the old one back, and "
            "give all referees the same one with LITTLETOWN_KEY_FILE",
        )


def _check_clock(entries: list[Entry], last_beat: int) -> Iterator[Finding]:
    newest = 0
    for entry in entries:
        with suppress(DamagedLog):
            newest = max(newest, decode(entry.data).time)
    what = "a recent record" if newest >= last_beat else "the referees' last heartbeat"
    if (ahead := max(newest, last_beat) - wall_clock()) > _SKEW_MILLISECONDS:
        yield Finding(
            "warning",
            "clock-skew",
            f"{what} is dated {ahead / 1000:,.0f} seconds ahead of this machine's clock; "
            "one of the two clocks is wrong, so set both by NTP",
        )


async def check_games(journal: Journal) -> AsyncIterator[Finding]:
    store, sound = GameStore(journal), 0
    for subject in await journal.subjects("game.*"):
        id = subject.removeprefix("game.")
        try:
            log, whole = await store.read(id)
            if not log:
                continue
            if not whole:
                text = (
                    f"game {id} was cut off while it was imported or forked. That is harmless: "
                    "nobody can find it, and the same import or fork completes it"
                )
                yield Finding("warning", "cut-off-import", text)
                continue
            check_log(log)
        except (DamagedLog, NotFound) as error:
            why = str(error).removeprefix(f"game {id}: ")
            yield Finding("problem", "damaged-game", f"game {id}: {why}")
        else:
            sound += 1
    yield Finding("ok", "games", f"games that pass their audit: {sound:,}")
    logs = TournamentLogs(journal)
    for subject in await journal.subjects("tournament.*"):
        id = subject.removeprefix("tournament.")
        try:
            with suppress(NotFound):
                await logs.load(id)
        except DamagedLog as error:
            yield Finding("problem", "damaged-tournament", f"tournament {id}: {error}")
    players = PlayerLogs(journal, wall_clock)
    for subject in await journal.subjects("player.*"):
        try:
            with suppress(NotFound):
                await players.load(subject.removeprefix("player."))
        except DamagedLog as error:
            yield Finding("problem", "damaged-player", str(error))
