"""The legal moves taken apart, each with what it would cost and give. All of it is public."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from littletown.aggregate.position.box import DECKS
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import decide, legal_moves
from littletown.events import facts as f
from littletown.events import moves as m
from littletown.events.goods import NOTHING, Goods, Resource

Action = Literal["gather", "build", "use", "card", "hire", "upgrade", "cycle", "feed", "end"]
_ACTIONS: dict[type, Action] = {
    m.Gather: "gather",
    m.Build: "build",
    m.Use: "use",
    m.UseCard: "card",
    m.Hire: "hire",
    m.Upgrade: "upgrade",
    m.Cycle: "cycle",
    m.Feed: "feed",
    m.End: "end",
}
# Only the move's own points are previewed. An objective's points would reveal a secret hand.
_OWN_POINTS = ("build", "building", "artisan", "card", "hunger")


class Outcome(Struct, frozen=True):
    """What leaves and joins the mover's stock, tolls and cubes for cards included."""

    pays: Goods
    gains: Goods
    points: int


class Choice(Struct, frozen=True, omit_defaults=True):
    """One legal move: its notation, its outcome, and those of its clauses that it has."""

    move: str
    action: Action
    outcome: Outcome
    worker: int = 0
    tile: str | None = None
    cell: str | None = None
    card: int = 0
    option: int = 0
    again: str | None = None
    deck: f.Deck | None = None
    cube: Resource | None = None
    food: Goods | None = None
    pay: Goods | None = None
    take: Goods | None = None
    less: Goods | None = None
    buy: Goods | None = None


def choices(state: State) -> list[Choice]:
    found = []
    outcomes: dict[m.Move, Outcome] = {}
    for move in legal_moves(state):
        # Most moves are one building on many cells, and it costs and gives the same on each.
        alike = replace(move, cell="") if isinstance(move, m.Build) else move
        if alike not in outcomes:
            outcomes[alike] = _outcome(state, move)
        clauses = {name: value for name, value in asdict(move).items() if value}
        if isinstance(move, m.Cycle):
            clauses = {"deck": DECKS[move.kind, move.level]}
        found.append(Choice(str(move), _ACTIONS[type(move)], outcomes[alike], **clauses))
    return found


def _outcome(state: State, move: m.Move) -> Outcome:
    pays, gains, points = NOTHING, NOTHING, 0
    for fact in decide(state, move):
        match fact:
            case f.TurnPassed():
                break
            case f.Paid():
                pays += fact.goods
            case f.TollPaid():
                pays += Goods(coins=fact.coins)
            case f.CubePlaced():
                pays += Goods.of([fact.cube])
            case f.Gained():
                gains += fact.goods
            case f.Scored() if fact.why in _OWN_POINTS:
                points += fact.points
    return Outcome(pays, gains, points)
