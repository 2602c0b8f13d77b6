"""A tournament as anyone may see it. It holds no secret, and no bot's path or command."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict, replace

from littletown.aggregate.tournament.pairing import Status, status
from littletown.aggregate.tournament.state import Tournament
from littletown.events import tournament as stored
from littletown.events.goods import listed
from littletown.events.records import Clock, Variant
from littletown.projections.bracket import BracketRound, Champion, bracket, champion
from littletown.projections.explained_standings import RatedStanding as RatedStanding
from littletown.projections.explained_standings import rated_standings as rated_standings
from littletown.projections.live_table import LiveGame
from littletown.projections.rulings import Ruling as Ruling
from littletown.projections.rulings import in_words as in_words
from littletown.projections.rulings import rulings
from littletown.projections.table_view import TableSeat as TableSeat
from littletown.projections.table_view import TableView as TableView
from littletown.projections.table_view import table_view as table_view


class TournamentSummary(Struct, frozen=True):
    """`round` is the latest that was paired. `rounds` is null if the format decides."""

    tournament: str
    name: str
    format: stored.System
    table: int
    variant: Variant
    status: Status
    round: int
    rounds: int | None
    entrants: int
    opened: int


class TournamentView(TournamentSummary, frozen=True):
    """`tables` and `byes` are of one round: the latest, unless another was asked for.

    `rounds_over` have every result. `regulations` is the version of pairing and scoring. Only a
    knockout has a `bracket`. `warnings` are for the director.
    """

    mirrored: bool
    cardboard: bool
    clock: Clock | None
    tables: tuple[TableView, ...]
    byes: tuple[str, ...]
    standings: tuple[RatedStanding, ...]
    rulings: tuple[Ruling, ...]
    rounds_over: int = 0
    paused: bool = False
    check_in: int | None = None
    regulations: int = 1
    bracket: tuple[BracketRound, ...] = ()
    champion: Champion | None = None
    warnings: tuple[str, ...] = ()


class EntrantRound(Struct, frozen=True):
    """A round as one entrant had it. With no `table`, it was a bye."""

    round: int
    table: TableView | None


def summary(tournament: Tournament) -> TournamentSummary:
    return TournamentSummary(
        tournament=tournament.id,
        name=tournament.name,
        format=tournament.terms.system,
        table=tournament.terms.table,
        variant=tournament.terms.variant,
        status=status(tournament),
        round=len(tournament.rounds),
        rounds=tournament.terms.rounds,
        entrants=len(tournament.players),
        opened=tournament.opened,
    )


def tournament_view(tournament: Tournament, round: int | None = None) -> TournamentView:
    shown = tournament.round(round) if tournament.rounds or round is not None else None
    standings = rated_standings(tournament)
    return TournamentView(
        **asdict(summary(tournament)),
        mirrored=tournament.terms.mirrored,
        cardboard=tournament.terms.cardboard,
        clock=tournament.clock,
        tables=tuple(table_view(tournament, table) for table in shown.tables) if shown else (),
        byes=shown.byes if shown else (),
        standings=standings,
        rulings=rulings(tournament),
        rounds_over=len(tournament.rounds) - bool(tournament.open_tables),
        paused=tournament.paused,
        check_in=tournament.terms.check_in,
        regulations=tournament.pairing,
        bracket=bracket(tournament),
        champion=champion(tournament, standings),
        warnings=warnings(tournament),
    )


def warnings(tournament: Tournament) -> tuple[str, ...]:
    if tournament.terms.mirrored and not all(player.bot for player in tournament.active):
        return (
            "Mirrored tables play one deal from every seat, so an entrant who plays by link "
            "sees their opponents' secret objectives.",
        )
    return ()


def with_live(view: TournamentView, live: Mapping[str, LiveGame]) -> TournamentView:
    """`live` is by the id of each table's first game."""
    return replace(view, tables=tuple(table_with_live(t, live) for t in view.tables))


def table_with_live(table: TableView, live: Mapping[str, LiveGame]) -> TableView:
    game = live.get(table.games[0]) if table.games and table.result is None else None
    if game is None:
        return table
    return replace(table, live=game, note=table.note or _why_it_waits(table, game))


def _why_it_waits(table: TableView, game: LiveGame) -> str:
    """A game's log can forfeit a seat only after the deal, so an empty seat holds it up."""
    out = [s.name for s in game.players if s.checked_in is None]
    if game.status != "waiting" or not out or len(out) == len(table.players):
        return ""
    missing = [seat.name for seat in game.players if seat.checked_in is False]
    awaited = f" Waiting for {listed(missing)} to check in." if missing else ""
    return f"The game begins without {listed(out)} when the check-in time is over.{awaited}"


def entrant_rounds(tournament: Tournament, name: str) -> tuple[EntrantRound, ...]:
    """Each round in which the entrant had a table or a bye."""
    player = tournament.player(name)
    return tuple(
        EntrantRound(round.number, table_view(tournament, table) if table else None)
        for round in tournament.rounds
        if (table := player.tables.get(round.number)) or player.name in round.byes
    )
