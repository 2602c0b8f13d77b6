"""Where two games part, and what came of it. It compares play, not ids or times."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Status
from littletown.aggregate.views.scores import SOURCES
from littletown.events.facts import Fact, ScoredFor
from littletown.events.records import Dealt
from littletown.projections.feed import Event, events

_PLAY = ("moved", "timed_out", "faulted", "resigned", "forfeited", "aborted")


class Finish(Struct, frozen=True):
    name: str
    score: int
    place: int | None
    points: dict[ScoredFor, int]


class Side(Struct, frozen=True):
    """`after` is all that happened in this game once the two had parted."""

    game: str
    status: Status
    sealed: bool
    aborted: str | None
    moves: int
    after: list[Event]
    players: list[Finish]


class Difference(Struct, frozen=True):
    """`at` is how many moves the games share, and `shared_records` how many records to the byte.

    `setup` names what differed before the first move. It gives no values, as some are secret.
    """

    same_play: bool
    identical: bool
    at: int
    shared_records: int
    setup: list[str]
    a: Side
    b: Side


def difference(a: Log, b: Log) -> Difference:
    one, other = _start(a), _start(b)
    setup = [part for part in one if one[part] != other[part]]
    plays = [[event for event in events(log) if event.kind in _PLAY] for log in (a, b)]
    shared = _shared([_essence(event, not setup) for event in play] for play in plays)
    return Difference(
        same_play=not setup and shared == len(plays[0]) == len(plays[1]),
        identical=a.lines == b.lines,
        at=plays[0][shared - 1].move if shared else 0,
        shared_records=_shared([a.lines, b.lines]),
        setup=setup,
        a=_side(a, plays[0][shared:]),
        b=_side(b, plays[1][shared:]),
    )


def _shared(both: Iterable[Sequence[object]]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*both, strict=False)))


def _essence(
    event: Event, with_facts: bool
) -> tuple[str, str | None, str | None, tuple[Fact, ...]]:
    """From one start, the same move with other facts is a difference: one log was forged."""
    return event.kind, event.by, event.played, event.facts if with_facts else ()


def _start(log: Log) -> dict[str, object]:
    setup = log.table.created.setup
    deal = next((r.body.deal for r in log.records if isinstance(r.body, Dealt)), None)
    return {
        "pack": log.pack.hash,
        "variant": setup.variant,
        "board": setup.board,
        "players": sorted(setup.players),
        "turn order": deal and deal.order,
        "market": deal and sorted(deal.market),
        "objectives": deal and [sorted(hand) for hand in deal.objectives],
        "decks": deal.decks if deal else {},
    }


def _side(log: Log, after: list[Event]) -> Side:
    table, players = log.table, []
    for seat, player in enumerate(table.state.players if table.state else ()):
        points: Counter[ScoredFor] = Counter()
        for fact in player.points:
            points[fact.why] += fact.points
        place = table.state.places[seat] if table.state and table.state.places else None
        by_source = {source: points[source] for source in SOURCES if points[source]}
        players.append(Finish(player.name, player.score, place, by_source))
    sealed = table.sealed is not None
    return Side(table.game, table.status, sealed, table.aborted, table.moves, after, players)
