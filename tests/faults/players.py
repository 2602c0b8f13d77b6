"""Tables of clients who play game after game, and write down every answer that they get."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from littletown.aggregate.rules import legal_moves
from littletown.events.errors import LittleTownError, Unreachable
from littletown.events.records import VARIANTS, Receipt
from littletown.services.client.blocking import Client
from littletown.services.files.exports import read_export
from tests.faults.site import PATIENCE, wait_for
from tests.games import NAMES

# The shares of moves that are sent to both referees at once: with a rival move, or twice over.
RACED, REPEATED = 0.1, 0.05


@dataclass(frozen=True, slots=True)
class Attempt:
    """It has a `receipt` if it was acknowledged, and otherwise the code of its `refusal`."""

    game: str
    player: str
    key: str
    move: str
    receipt: Receipt | None
    refusal: str | None


class Players:
    """`surprises` are answers that no correct service gives, whatever the faults."""

    def __init__(self, urls, operator, seed, tables):
        self.attempts, self.games, self.surprises, self.feeds = [], [], [], {}
        self.moves = 0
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
        return clients.enter_context(Client(urls, token, patience=PATIENCE))

    def _play(self, table, chance, clients):
        operator = self._client(clients, self._operator, table % len(self._urls))
        names, variant = NAMES[: chance.randint(2, 4)], chance.choice(VARIANTS)
        seated = _insist(lambda: operator.create(names, variant=variant))
        game = seated.game
        self.games.append(game)
        seats = {
            seat.name: [self._client(clients, seat.token, side) for side in (0, -1)]
            for seat in seated.seats
        }
        if table == 0:
            self._rivals.submit(self._watch, game)
        # The table's own copy of the game, from which it chooses, learns only of acknowledgements.
        mirror = read_export(_insist(lambda: operator.log(game)))
        while mirror.table.status == "playing" and not self._stop.is_set():
            state, sent = mirror.table.state, time.monotonic()
            name = state.player.name
            made = self._move(
                game, name, seats[name], legal_moves(state), mirror.table.moves, chance
            )
            if made is None:
                break
            mirror.play(made)
            with self._counting:
                self.moves += 1
                self.latest[table] = sent
        if mirror.table.status == "playing":
            operator.abort(game, "the run is over")

    def _move(self, game, name, clients, legal, at, chance):
        """The one move that was acknowledged."""
        near, far = chance.sample(clients, 2)
        move, key, draw = chance.choice(legal), f"{at}", chance.random()
        tries = [(near, move, key)]
        if draw < RACED + REPEATED:
            tries.append(
                (far, *((chance.choice(legal), f"{at} rival") if draw < RACED else (move, key)))
            )
        others = [self._rivals.submit(_attempt, game, name, at, *each) for each in tries[1:]]
        attempts = [_attempt(game, name, at, *tries[0]), *(each.result() for each in others)]
        self.attempts += attempts
        receipts = {attempt.receipt for attempt in attempts} - {None}
        refusals = {attempt.refusal for attempt in attempts} - {None}
        if len(receipts) != 1 or refusals != ({"stale"} if draw < RACED else set()):
            self.surprises.append(
                f"game {game}, move {at}: {len(receipts)} acknowledged, refusals {sorted(refusals)}"
            )
            return None
        return next(each[1] for each, done in zip(tries, attempts, strict=True) if done.receipt)

    def _watch(self, game):
        heard = self.feeds[game] = []
        with ExitStack() as clients:
            spectator = self._client(clients, None)
            _insist(lambda: spectator.view(game))
            heard.extend(event.seq for event in spectator.follow(game))


def _attempt(game, name, at, client, move, key):
    try:
        played = _insist(lambda: client.move(game, str(move), at, key=key))
    except LittleTownError as error:
        return Attempt(game, name, key, str(move), None, error.code)
    return Attempt(game, name, key, str(move), played.receipt, None)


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
