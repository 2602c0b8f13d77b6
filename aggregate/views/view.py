"""Who sees what. A view lists what may be shown, and nothing else leaves a running game."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from littletown.aggregate.game.table import Status, Table
from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import Player, State, Turn
from littletown.aggregate.views.board import (
    BoardView,
    CardView,
    DeckView,
    OfferView,
    board_view,
    card_view,
    decks_view,
    market_view,
)
from littletown.aggregate.views.describe import describe_objective
from littletown.aggregate.views.scores import PointsView, breakdown
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Kind
from littletown.events.records import Clock, Created, Setup, Variant

PhaseView = Literal["waiting", "place", "action", "upgrade", "visit", "feed", "over"]


class ObjectiveView(Struct, frozen=True):
    vp: int
    text: str


class PlayerView(Struct, frozen=True):
    """`objectives` are all that the viewer may see, and `achieved` those of them that scored.

    None in `row` is a blank card. `time_left` is in milliseconds, as this turn began or as the
    clock last stopped. `player` is the id of the player whose seat it is. `keys` have signed for
    the seat, and `added_keys` are those of them that came on the token alone. A seat that has
    `forfeited` counts as `resigned` too.
    """

    name: str
    score: int
    coins: int
    wood: int
    stone: int
    fish: int
    wheat: int
    objectives: tuple[str, ...]
    achieved: tuple[str, ...]
    hidden_objectives: int
    workers: int
    free_workers: tuple[int, ...]
    houses: int
    row: list[CardView | None]
    points: list[PointsView]
    fish_feasts: int
    joined: bool
    resigned: bool
    place: int | None
    time_left: int | None
    player: str | None = None
    keys: tuple[str, ...] = ()
    added_keys: tuple[str, ...] = ()
    forfeited: bool = False


class TurnView(Struct, frozen=True):
    """What has happened in this turn. `used` and `scoring` are cells, `card` is a slot."""

    action: Kind | None
    worker: int | None
    cell: str | None
    used: tuple[str, ...]
    scoring: tuple[str, ...]
    mixed_payments: int
    fresh_payments: int
    gained: Goods
    card: int | None
    recruited: bool


class ForkView(Struct, frozen=True):
    """A `visitor` is anyone but the operator, and `by` is their id if they are a player."""

    parent: str
    at: int
    by: str | None = None
    visitor: bool = False


class View(Struct, frozen=True):
    """A position as one seat, or a spectator, may see it.

    `move` is how many moves were made, and `seq` the number of the last record. `first` started
    this round. `pack` is a hash. `objectives` explains those that the players' views name.
    `rules` is the version of the rules. `head` is the hash of the last record.
    """

    game: str
    move: int
    seq: int
    status: Status
    round: int
    rounds: int
    phase: PhaseView
    to_move: str | None
    first: str | None
    winners: list[str]
    viewer: str | None
    variant: Variant
    players: list[PlayerView]
    board: BoardView
    market: list[OfferView]
    decks: list[DeckView]
    supply: Goods
    turn: TurnView
    objectives: dict[str, ObjectiveView]
    pack: str
    deal: Literal["committed", "seeded", "stated"]
    commitment: str
    clock: Clock | None
    deadline: int | None
    aborted: str | None
    forked: ForkView | None
    tournament: str | None
    rules: int = 1
    head: str = ""
    paused: bool = False
    private: bool = False
    metadata: dict[str, str] = {}
    check_in_deadline: int | None = None


def view(table: Table, viewer: str | None = None, *, released: bool = False) -> View:
    """With no viewer it is a spectator's.

    `released` says that the game has ended and its deal is public. All hands are then open, at
    every position.
    """
    created, state, status = table.created, table.state, table.status
    viewer = None if viewer is None else table.player_named(viewer)
    everyone = state.players if state else [_undealt(name) for name in created.setup.players]
    players = [
        _player(table, seat, player, released or player.name == viewer)
        for seat, player in enumerate(everyone)
    ]
    return View(
        game=table.game,
        move=table.moves,
        seq=table.seq,
        status=status,
        round=state.round if state else 0,
        rounds=table.box.pack.rounds,
        phase="over" if status == "finished" else phase_of(state),
        to_move=state.player.name if state and status == "playing" else None,
        first=everyone[state.first].name if state else None,
        winners=[player.name for player in players if player.place == 1],
        viewer=viewer,
        variant=table.box.variant,
        players=players,
        board=board_view(table.box, created.setup.board, state),
        market=market_view(state) if state else [],
        decks=decks_view(state) if state else [],
        supply=state.supply.without_coins() if state else NOTHING,
        turn=_turn(state.turn if state else Turn()),
        objectives={id: _objective(table.box, id) for each in players for id in each.objectives},
        pack=created.pack,
        deal=created.deal,
        commitment=created.commitment,
        clock=table.clock,
        deadline=table.deadline,
        aborted=table.aborted,
        forked=fork_view(table),
        tournament=None if table.forked else created.tournament,
        rules=created.rules,
        head=table.head,
        paused=table.paused and status != "finished",
        private=created.private,
        metadata={} if table.forked else dict(created.metadata),
        check_in_deadline=table.check_in_deadline,
    )


def view_of_state(state: State, viewer: str | None = None) -> View:
    """The view of a position that is in no log, and so has no id, head, commitment or clock."""
    box = state.box
    setup = Setup(tuple([player.name for player in state.players]), box.variant, box.board)
    created = Created(1, state.rules, box.pack.hash, setup, "stated", commitment="", secret="")
    return view(Table("", created, box, 0, "", 0, None, {}, 1, state), viewer)


def fork_view(table: Table) -> ForkView | None:
    fork = table.forked
    return ForkView(fork.parent, fork.at, fork.by, table.forked_by_visitor) if fork else None


def _undealt(name: str) -> Player:
    return Player(name, NOTHING, free=(), hand=(), row=())


def _player(table: Table, seat: int, player: Player, open_hand: bool) -> PlayerView:
    box, state, stock = table.box, table.state, player.stock
    return PlayerView(
        name=player.name,
        score=player.score,
        coins=stock.coins,
        wood=stock.wood,
        stone=stock.stone,
        fish=stock.fish,
        wheat=stock.wheat,
        objectives=player.achieved + player.hand if open_hand else player.achieved,
        achieved=player.achieved,
        hidden_objectives=0 if open_hand else len(player.hand),
        workers=box.seating.workers,
        free_workers=player.free,
        houses=box.seating.houses - len(player.tiles),
        row=[card_view(box, each.card.id, each.cubes) if each else None for each in player.row],
        points=breakdown(player, box),
        fish_feasts=player.feasts,
        joined=player.name not in table.no_shows if state else player.name in table.nonces,
        resigned=state is not None and seat in state.withdrawn,
        place=state.places[seat] if state and state.places else None,
        time_left=table.banks[seat] if table.banks else None,
        player=table.players.get(player.name),
        keys=table.keys.get(player.name, ()),
        added_keys=tuple([added.key for added in table.added_keys if added.name == player.name]),
        forfeited=player.name in table.forfeited,
    )


def phase_of(state: State | None) -> PhaseView:
    if state is None:
        return "waiting"
    if state.phase != "work":
        return state.phase
    return "upgrade" if state.turn.upgrading else "action" if state.turn.action else "place"


def _turn(turn: Turn) -> TurnView:
    return TurnView(
        action=turn.action,
        worker=turn.worker or None,
        cell=turn.cell,
        used=cells_in(turn.used),
        scoring=cells_in(turn.scoring),
        mixed_payments=turn.mixed,
        fresh_payments=turn.fresh,
        gained=turn.gained,
        card=turn.card or None,
        recruited=turn.recruited,
    )


@lru_cache(maxsize=1024)
def _objective(box: Box, id: str) -> ObjectiveView:
    return ObjectiveView(box.objectives[id].vp, describe_objective(box.objectives[id]))
