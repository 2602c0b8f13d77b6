"""Many games between bots, on many cores, and what they add up to."""

from collections import Counter
from collections.abc import Generator, Iterable
from functools import partial

from msgspec import Struct, field

from littletown.aggregate.packs.stand_ins import stand_ins
from littletown.events.records import Variant
from littletown.projections.intervals import wilson
from littletown.services.bots.match import MatchResult, Plan, Start, play_match
from littletown.services.runtime.workers import in_order

_RANDOM_BATCH_GAMES = 50
"""Random games are so short that handing them out one at a time would cost as much again."""


class WinRate(Struct, frozen=True):
    """A shared win counts in equal parts. `interval` is Wilson's, at 95%, for `win_rate`."""

    wins: float
    win_rate: float
    interval: tuple[float, float]
    mean_score: float


class BotTally(WinRate, frozen=True):
    """`faults` counts the turns that it lost, by reason."""

    name: str
    bot: str
    faults: dict[str, int]


class ForkPoint(Struct, frozen=True):
    """The position that all games were played from. `players` are in turn order.

    The referee plays for those who had `resigned` by then. `distinct` counts the games that differ.
    A repeat is no new evidence, so intervals rest on that.
    """

    game: str
    at: int
    players: list[str]
    resigned: list[str]
    distinct: int


class Simulation(Struct, frozen=True):
    """`seats` are in turn order. `seed` is text, as it may be too large for a JSON number."""

    games: int
    moves: int
    seed: str
    variant: Variant
    board: str
    pack: str
    mirror: bool
    stand_ins: list[str]
    bots: list[BotTally]
    seats: list[WinRate]
    vary: int = 0
    all_orders: bool = False
    origin: ForkPoint | None = field(default=None, name="from")


def simulate(plan: Plan, games: int, jobs: int) -> Generator[MatchResult, None, None]:
    """The games in order. Closing it early ends the workers and their bots at once."""
    size = _RANDOM_BATCH_GAMES if set(plan.bots) == {"random"} else 1
    starts = range(0, games, size)
    jobs = min(jobs, len(starts))
    if jobs <= 1:
        yield from (play_match(plan, number) for number in range(games))
        return
    batches = (range(start, min(start + size, games)) for start in starts)
    yield from in_order(jobs, partial(_play_batch, plan), batches, ahead=4 * jobs)


def _play_batch(plan: Plan, numbers: range) -> list[MatchResult]:
    return [play_match(plan, number) for number in numbers]


def summarise(plan: Plan, outcomes: Iterable[MatchResult]) -> Simulation:
    games = moves = 0
    # Wins are counted in twelfths, which two, three or four winners can share exactly.
    twelfths, scores = Counter[str | int](), Counter[str | int]()
    faults = {name: Counter[str]() for name in plan.setup.players}
    courses = set[str | None]()
    for outcome in outcomes:
        games, moves = games + 1, moves + outcome.moves
        courses.add(outcome.course)
        winners = sum(result.place == 1 for result in outcome.results)
        for seat, result in enumerate(outcome.results):
            for key in (seat, result.name):
                twelfths[key] += 12 // winners if result.place == 1 else 0
                scores[key] += result.score
        for name, reason in outcome.faults:
            faults[name][reason] += 1

    origin = _fork_point(plan.start, len(courses)) if plan.start else None
    trials = origin.distinct if origin else games

    def tally(key: str | int) -> tuple[float, float, tuple[float, float], float]:
        wins = twelfths[key] / 12
        return wins, wins / games, wilson(wins * (trials / games), trials), scores[key] / games

    return Simulation(
        games=games,
        moves=moves,
        seed=str(plan.seed),
        variant=plan.setup.variant,
        board=plan.setup.board,
        pack=plan.pack.hash,
        mirror=plan.mirror,
        stand_ins=stand_ins(plan.pack, plan.setup.variant),
        bots=[
            BotTally(*tally(name), name, bot, dict(faults[name].most_common()))
            for name, bot in zip(plan.setup.players, plan.bots, strict=True)
        ],
        seats=[WinRate(*tally(seat)) for seat in range(len(plan.bots))],
        vary=plan.vary,
        all_orders=plan.all_orders,
        origin=origin,
    )


def _fork_point(start: Start, distinct: int) -> ForkPoint:
    state = start.state
    names = [player.name for player in state.players]
    resigned = [names[seat] for seat in state.withdrawn]
    return ForkPoint(start.log.id, start.at, names, resigned, distinct)
