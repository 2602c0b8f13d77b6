"""One run: play, break things, mend them, and check what is left."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from littletown.events.errors import LittleTownError
from littletown.events.records import Outage, TimedOut
from littletown.services.audit.keys import load_key
from littletown.services.referee import Referee
from littletown.services.store.broker import open_journal
from tests.faults import checks
from tests.faults.faults import KINDS, Faults, schedule
from tests.faults.players import Players
from tests.faults.site import Site, Stuck, wait_for


@dataclass
class Outcome:
    """`moves` were acknowledged, and `problems` is empty if the service held."""

    version: str = ""
    moves: int = 0
    refused: int = 0
    games: int = 0
    strays: int = 0
    outages: int = 0
    time_outs: int = 0
    refills: int = 0
    seconds: float = 0
    faults: Counter = field(default_factory=Counter)
    stops: dict = field(default_factory=dict)
    problems: dict = field(default_factory=lambda: defaultdict(list))


def trial(
    folder,
    *,
    program=None,
    moves,
    faults,
    kinds=KINDS,
    seed=0,
    tables=8,
    workers=1,
    without=None,
    tell=print,
):
    """The seed fixes the faults and their order. When each one strikes is up to the machine."""
    outcome, chance, began = Outcome(), random.Random(seed), time.monotonic()
    splittable = any(kind.startswith("split") for kind in kinds)
    with Site(folder, program, without=without, splittable=splittable, workers=workers) as site:
        with Players(site.urls, site.operator, seed, tables) as players:
            breaker = Faults(site, players, chance)
            share = moves // (faults + 1)

            def play_until(count):
                while players.moves < count and not players.surprises:
                    made = players.moves
                    wait_for("a move", lambda made=made: players.moves > made or players.surprises)

            try:
                for number, kind in enumerate(schedule(chance, faults, kinds), 1):
                    # Every fault strikes while the tables play at full speed.
                    players.quota = max(share * number, players.moves + 3 * tables)
                    play_until(players.quota - tables)
                    players.quota = max(share * (number + 1), players.moves + 3 * tables)
                    if players.surprises:
                        break
                    tell(f"{time.monotonic() - began:5.0f} s {players.moves:7,} moves  {kind}")
                    getattr(breaker, kind)()
                    outcome.faults[kind] += 1
                    site.wait_until_whole()
                    if dead := site.deaths():
                        raise Stuck(f"{', '.join(dead)} exited unasked")
                players.quota = float("inf")
                play_until(max(moves, players.moves + tables))
            except Stuck as error:
                outcome.problems["stuck"].append(str(error))
                tell(f"Stuck: {error}")
                site.mend()
        outcome.seconds, outcome.stops = time.monotonic() - began, breaker.stops
        outcome.refills = breaker.refills
        asyncio.run(_check(site, players, breaker, outcome))
    return outcome


async def _check(site, players, breaker, outcome):
    problems = outcome.problems
    if players.surprises:
        problems["surprise"] = players.surprises
    outcome.moves = len({attempt.receipt for attempt in players.attempts} - {None})
    outcome.refused = sum(not attempt.receipt for attempt in players.attempts)
    async with open_journal(site.cluster.settings) as journal:
        outcome.version = ".".join(map(str, (await journal.condition()).version))
        referee = Referee(journal, load_key(site.cluster.key_file.parent))
        logs = await checks.stored_logs(referee, problems)
        outcome.games, outcome.strays = len(logs), await checks.count_strays(journal, logs)
        try:
            await checks.check_directory(referee, logs, site, problems)
        except LittleTownError as error:
            problems["directory"].append(str(error))
    checks.check_moves(logs, players.attempts, problems)
    checks.check_clocks(logs, players, breaker.outages, problems)
    outcome.outages = checks.count_records(logs, Outage)
    outcome.time_outs = checks.count_records(logs, TimedOut)
    checks.check_audits(logs, players, referee.key.public, problems)
    checks.check_feeds(logs, players.feeds, problems)
    checks.check_replicas(site.cluster.servers, problems)
