"""Tables of clients who play game after game, and write down every answer that they get."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from littletown.aggregate.rules import legal_moves, spelled_out
from littletown.events.errors import Conflict, LittleTownError, Unreachable
from littletown.events.records import VARIANTS, Receipt
from littletown.events.signatures import act_message
from littletown.services.audit.keys import Key
from littletown.services.client import wire
from littletown.services.client.asynchronous import AsyncClient
from littletown.services.client.blocking import Client, _call
from littletown.services.files.exports import read_export
from tests.faults.site import PATIENCE, wait_for
from tests.games import NAMES

# The shares of moves that are sent to both referees at once: with a rival move, or twice over.
RACED, REPEATED = 0.1, 0.05
# The share of games with a clock, whose bank is shorter than the longer outages.
TIMED, CLOCK = 0.5, {"bank": 8000, "increment": 100}
_IDLE_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Attempt:
    """It has a `receipt` if it was acknowledged, and otherwise the code of its `refusal`."""

    game: str
    player: str
    key: str
    move: str
    receipt: Receipt | None
    refusal: str | None


class _Client(Client):
    write = _call(AsyncClient._write)
    """The tables sign from their own copy of the game, which saves asking for a view each time."""


class Players:
    """`surprises` are answers that no correct service gives, whatever the faults.

    `sent` has the time at which each game's creation, and then each of its moves, was first sent,
    and last the time at which the table left it. `late` are the games that it left at a time-out.
    Past `quota` moves the tables slow down, which leaves the processor to the faults.
    """

    def __init__(self, urls, operator, seed, tables):
        self.attempts, self.games, self.surprises, self.feeds = [], [], [], {}
        self.moves, self.quota, self.sent, self.late = 0, float("inf"), {}, set()
        self.latest = [0.0] * tables
        """When each table's last acknowledged move was sent."""
        self._urls, self._operator = urls, operator
        self._stop, self._counting = threading.Event(), threading.Lock()
        self._rivals = ThreadPoolExecutor(tables + 2)
        self._threads = [
            threading.Thread(
                target=self._sit, args=[table, random.Random(f"{seed} {table}")], daemon=True
            )
            for table in range(tables)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, failure, *_):
        self._stop.set()
        if failure is None:
            for thread in self._threads:
                thread.join()
        self._rivals.shutdown(wait=failure is None)

    def _sit(self, table, chance):
        try:
            while not self._stop.is_set():
                with ExitStack() as clients:
                    self._play(table, chance, clients)
        except Exception as error:
            self.surprises.append(f"table {table} stopped: {error!r}")

    def _client(self, clients, token, side=0):
        urls = self._urls[side:] + self._urls[:side]
        return clients.enter_context(_Client(urls, token, patience=PATIENCE))

    def _play(self, table, chance, clients):
        operator = self._client(clients, self._operator, table % len(self._urls))
        names, variant = NAMES[: chance.randint(2, 4)], chance.choice(VARIANTS)
        clock, sent = CLOCK if chance.random() < TIMED else None, time.monotonic()
        seated = _insist(lambda: operator.create(names, variant=variant, clock=clock))
        game, keys = seated.game, {name: Key() for name in names}
        self.sent[game] = [sent]
        self.games.append(game)
        seats = {
            seat.name: [self._client(clients, seat.token, side) for side in (0, -1)]
            for seat in seated.seats
        }
        if table == 0:
            self._rivals.submit(self._watch, game)
        # The table's own copy of the game, from which it chooses, learns only of acknowledgements.
        mirror = read_export(_insist(lambda: operator.log(game)))
        seen = mirror.table.head
        if mirror.table.moves:
            self.late.add(game)
        while mirror.table.status == "playing" and not (self._stop.is_set() or game in self.late):
            if self.moves > self.quota:
                time.sleep(chance.uniform(0, 2 * _IDLE_SECONDS))
            name, sent = mirror.table.state.player.name, time.monotonic()
            self.sent[game].append(sent)
            made = self._move(mirror.table, seats[name], keys[name], seen, chance)
            if made is None:
                break
            mirror.play(made.move)
            seen = made.receipt.hash
            with self._counting:
                self.moves += 1
                self.latest[table] = sent
        self.sent[game].append(time.monotonic())
        # The referee may have played a game to its end for players who ran out of time.
        if mirror.table.status == "playing":
            with suppress(Conflict):
                _insist(lambda: operator.abort(game, "the table has left"))

    def _move(self, table, clients, signer, seen, chance):
        """The one attempt that was acknowledged."""
        game, at, state = table.game, table.moves, table.state
        name, legal = state.player.name, legal_moves(state)

        def signed():
            text = str(spelled_out(state, chance.choice(legal)))
            value = signer.sign(act_message("move", game, name, at, seen, text))
            return wire.NewMove(text, at, wire.Signed(signer.public, seen, value))

        near, far = chance.sample(clients, 2)
        move, key, draw = signed(), f"{at}", chance.random()
        tries = [(near, move, key)]
        if draw < RACED + REPEATED:
            tries.append((far, *((signed(), f"{at} rival") if draw < RACED else (move, key))))
        others = [self._rivals.submit(_attempt, game, name, *each) for each in tries[1:]]
        attempts = [_attempt(game, name, *tries[0]), *(each.result() for each in others)]
        self.attempts += attempts
        receipts = {attempt.receipt for attempt in attempts} - {None}
        refusals = {attempt.refusal for attempt in attempts} - {None}
        if table.clock and not receipts and refusals == {"stale"}:
            # `check_clocks` looks for the time-out, and asks whether it was fair.
            self.late.add(game)
            return None
        if len(receipts) != 1 or refusals != ({"stale"} if draw < RACED else set()):
            self.surprises.append(
                f"game {game}, move {at}: {len(receipts)} acknowledged, refusals {sorted(refusals)}"
            )
            return None
        return next(attempt for attempt in attempts if attempt.receipt)

    def _watch(self, game):
        heard = self.feeds[game] = []
        with ExitStack() as clients:
            spectator = self._client(clients, None)
            _insist(lambda: spectator.view(game))
            heard.extend(event.seq for event in spectator.follow(game))


def _attempt(game, name, client, asked, key):
    path = f"/v1/games/{game}/moves"
    try:
        played = _insist(lambda: client.write(path, asked, wire.Played, key))
    except LittleTownError as error:
        return Attempt(game, name, key, asked.move, None, error.code)
    return Attempt(game, name, key, asked.move, played.receipt, None)


def _insist(request):
    """A client gives up early on a creation, and on servers that it has never heard from."""

    def answered():
        try:
            return request()
        except Unreachable as error:
            if error.code in ("internal", "not-a-referee"):
                raise
            return None

    return wait_for("an answer", answered)
