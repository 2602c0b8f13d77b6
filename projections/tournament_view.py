"""A tournament as anyone may see it. It holds no secret, and no bot's path or command."""

from msgspec import Struct
from msgspec.structs import asdict

from littletown.aggregate.tournament.pairing import Status, status
from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable, Source
from littletown.events import tournament as stored
from littletown.events.records import Clock, Result, Variant
from littletown.projections.ratings import ratings
from littletown.projections.standings import Standing, standings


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


class RatedStanding(Standing, frozen=True):
    rating: float
    uncertainty: float
    bot: bool


class TableSeat(Struct, frozen=True):
    """`score`, `place` and `points` are null until the table has a result."""

    name: str
    bot: bool
    absent: bool
    score: int | None
    place: int | None
    points: int | None


class TableView(Struct, frozen=True):
    """`result` says where the result came from, and is null while the table is open."""

    round: int
    table: int
    games: tuple[str, ...]
    players: tuple[TableSeat, ...]
    result: Source | None


class Ruling(Struct, frozen=True):
    """One of the director's decisions, in words."""

    seq: int
    time: int
    text: str


class TournamentView(TournamentSummary, frozen=True):
    """`tables` and `byes` are of one round: the latest, unless another was asked for."""

    mirrored: bool
    cardboard: bool
    clock: Clock | None
    tables: tuple[TableView, ...]
    byes: tuple[str, ...]
    standings: tuple[RatedStanding, ...]
    rulings: tuple[Ruling, ...]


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
    return TournamentView(
        **asdict(summary(tournament)),
        mirrored=tournament.terms.mirrored,
        cardboard=tournament.terms.cardboard,
        clock=tournament.clock,
        tables=tuple(table_view(tournament, table) for table in shown.tables) if shown else (),
        byes=shown.byes if shown else (),
        standings=rated_standings(tournament),
        rulings=tuple(Ruling(r.seq, r.time, in_words(r.body)) for r in tournament.decisions),
    )


def rated_standings(tournament: Tournament) -> tuple[RatedStanding, ...]:
    rated = ratings(tournament)
    return tuple(
        RatedStanding(
            **asdict(row), **rated[row.name]._asdict(), bot=bool(tournament.players[row.name].bot)
        )
        for row in standings(tournament)
    )


def table_view(tournament: Tournament, table: RoundTable) -> TableView:
    results = {result.name: result for result in table.results}
    points = tournament.regulations.table_points(table.results, len(table.players))
    seats = tuple(
        TableSeat(
            name=name,
            bot=bool(tournament.players[name].bot),
            absent=name in table.absent,
            score=results[name].score if name in results and table.source != "forfeit" else None,
            place=results[name].place if name in results else None,
            points=points.get(name, 0) if table.settled else None,
        )
        for name in table.players
    )
    return TableView(table.round, table.number, table.games, seats, table.source)


def in_words(body: stored.TournamentBody) -> str:
    match body:
        case stored.Opened():
            return f"{body.name} opened with {len(body.entrants)} entrants"
        case stored.Entered():
            return f"{body.entrant.name} entered late"
        case stored.Left():
            return f"{body.name} withdrew" + (f": {body.reason}" if body.reason else "")
        case stored.Paired():
            return f"round {body.round} was paired"
        case stored.Played():
            return f"table {body.table} of round {body.round} finished"
        case stored.Reported():
            where = f"table {body.table} of round {body.round}"
            return f"{where} was played on cardboard: {_scores(body.results)}"
        case stored.Corrected():
            where = f"table {body.table} of round {body.round}"
            return f"{where} was corrected to {_scores(body.results)}: {body.reason}"
        case stored.Missed():
            return f"{body.name} did not show up for round {body.round}"
        case stored.Penalised():
            change = "lost" if body.points > 0 else "got back"
            return f"{body.name} {change} {abs(body.points)} points: {body.reason}"
        case stored.ClockSet():
            if body.clock is None:
                return "the coming rounds have no clock"
            bank, increment = body.clock.bank / 1000, body.clock.increment / 1000
            return f"the coming rounds have a clock of {bank:g} s and {increment:g} s a turn"
        case stored.Stopped():
            return f"no more rounds are paired: {body.reason}"


def _scores(results: tuple[Result, ...]) -> str:
    ranked = sorted(results, key=lambda result: result.place)
    return ", ".join(f"{r.place}. {r.name} {r.score}" for r in ranked) or "nobody present"
