"""A finished game's review, for its page. None of it is public API.

Each request takes the work a step further, in the background process. So an audit never waits
long behind a review, and one that nobody waits for is left where it is.
"""

import time
from functools import lru_cache

from cachetools import LRUCache
from litestar import Router, get
from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.services.analysis.review.report import CostlyTurn
from littletown.services.analysis.review.reviewer import Look, Options, Reviewer
from littletown.services.files.exports import read_export, write_export
from littletown.services.pages.review import ShownReview, shown_review
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import Asking

STEP_SECONDS = 1.0
BUDGET_SECONDS = 60.0
"""The CPU time after which a game's review is given up."""
KEPT_GAMES = 256


class ReviewSoFar(Struct, frozen=True):
    """Ask again until there is a `review`, or it is `given_up`. `done` runs from 0 to 1."""

    done: float = 0.0
    review: ShownReview | None = None
    given_up: bool = False


class Work(Struct, frozen=True):
    answer: ReviewSoFar = ReviewSoFar()
    seconds: float = 0.0
    looks: tuple[Look, ...] = ()
    measured: tuple[CostlyTurn, ...] = ()


_kept: LRUCache[str, Work] = LRUCache(KEPT_GAMES)
"""By the head of a game's log."""


@get("/{id:str}/review", response_headers={"Cache-Control": "no-store"})
async def review_game(request: Asking, id: GameId) -> ReviewSoFar:
    """For anyone who may see the game, once its deal is public."""
    service = service_of(request)
    log = await service.open(caller_of(request), id)
    await service.referee.check_released(log)
    head = log.table.head
    work = _kept.get(head, Work())
    if not (work.answer.review or work.answer.given_up):
        key = (head, work.seconds)
        work = _kept[head] = await service.background.run(key, work_on, write_export(log), work)
    return work.answer


def work_on(export: bytes, work: Work) -> Work:
    """Goes on for `STEP_SECONDS`, and to the end of the turn that it is then busy with."""
    start = time.process_time()
    log, reviewer = _opened(export)
    turns = list(reviewer.turns)
    while True:
        if len(work.looks) < len(turns):
            looks = (*work.looks, reviewer.look(turns[len(work.looks)]))
            work, done = replace(work, looks=looks), len(looks) / len(turns) / 2
        elif len(work.measured) < len(suspects := reviewer.suspects(work.looks)):
            measured = (*work.measured, reviewer.measure(suspects[len(work.measured)]))
            work, done = replace(work, measured=measured), (1 + len(measured) / len(suspects)) / 2
        else:
            found = reviewer.report(work.looks, work.measured)
            return Work(ReviewSoFar(1.0, shown_review(log, found)))
        spent = time.process_time() - start
        if work.seconds + spent > BUDGET_SECONDS:
            return Work(ReviewSoFar(done, given_up=True))
        if spent >= STEP_SECONDS:
            return replace(work, answer=ReviewSoFar(done), seconds=work.seconds + spent)


@lru_cache(maxsize=4)
def _opened(export: bytes) -> tuple[Log, Reviewer]:
    log = read_export(export)
    return log, Reviewer(log, Options(), released=True)


router = Router("/v1/games", route_handlers=[review_game], include_in_schema=False)
