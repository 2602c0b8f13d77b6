"""One table of a tournament as anyone may see it."""

from typing import Literal

from msgspec import Struct

from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable, Source
from littletown.events import tournament as stored
from littletown.projections.live_table import LiveGame
from littletown.projections.rulings import Ruling, ruling

TableStatus = Literal["playing", "paused", "needs-ruling", "settled"]


class TableSeat(Struct, frozen=True):
    """`score`, `place` and `points` are null until the table has a result.

    `seat` is the name in the table's games, which differs after a renaming.
    """

    name: str
    bot: bool
    absent: bool
    score: int | None
    place: int | None
    points: int | None
    seat: str = ""
    left: stored.Departure | None = None
    faults: int = 0


class TableView(Struct, frozen=True):
    """`result` says where the result came from, and is null while the table is open.

    `replays` are its ended games that are worth watching. `goes_on` won it in a knockout. `note`
    explains whatever the scores don't, and `corrections` are the rulings that changed its result.
    `live` is how an open table's game stands.
    """

    round: int
    table: int
    games: tuple[str, ...]
    players: tuple[TableSeat, ...]
    result: Source | None
    status: TableStatus = "playing"
    replays: tuple[str, ...] = ()
    goes_on: str | None = None
    note: str = ""
    corrections: tuple[Ruling, ...] = ()
    live: LiveGame | None = None


def table_view(tournament: Tournament, table: RoundTable) -> TableView:
    points = tournament.regulations.awards(tournament, table)
    knockout = tournament.terms.system == "knockout"
    goes_on = tournament.regulations.winner(tournament, table.results) if knockout else None
    return TableView(
        round=table.round,
        table=table.number,
        games=table.games,
        players=tuple(_seat(tournament, table, n, points.get(n, 0)) for n in table.players),
        result=table.source,
        status=_status(tournament, table),
        replays=tuple(
            game.game
            for game in table.archived
            if not game.conduct or any(each.moves for each in game.conduct)
        ),
        goes_on=goes_on,
        note=_note(tournament, table, goes_on),
        corrections=tuple(
            ruling(tournament, record)
            for record in table.records
            if isinstance(record.body, stored.Corrected | stored.Overruled)
        ),
    )


def table_of_game(tournament: Tournament, game: str) -> TableView | None:
    table = next((table for table in tournament.tables() if game in table.games), None)
    return table_view(tournament, table) if table else None


def _seat(tournament: Tournament, table: RoundTable, name: str, points: int) -> TableSeat:
    result = next((result for result in table.results if result.name == name), None)
    conduct = table.conduct(name)
    absent = name in table.absent
    left = next((each.left for each in conduct if each.left), None)
    return TableSeat(
        name=name,
        bot=bool(tournament.players[name].bot),
        absent=absent,
        score=result.score if result and table.source != "forfeit" else None,
        place=result.place if result else None,
        points=points if table.settled else None,
        seat=table.seat_of(name),
        left=left or ("forfeited" if absent else None),
        faults=sum(each.faults for each in conduct),
    )


def _status(tournament: Tournament, table: RoundTable) -> TableStatus:
    if table.settled:
        return "settled"
    if table.stalled:
        return "needs-ruling"
    return "paused" if tournament.rounds[table.round - 1].paused else "playing"


def _note(tournament: Tournament, table: RoundTable, goes_on: str | None) -> str:
    if not table.settled:
        return f"Its game was {table.stalled}, so it needs a ruling." if table.stalled else ""
    notes = []
    if not table.results:
        notes.append("Nobody played.")
    elif len(table.results) == 1:
        notes.append(f"{table.results[0].name} wins by forfeit.")
    elif goes_on and sum(result.place == 1 for result in table.results) > 1:
        notes.append(f"A tie: {goes_on} goes on as the better seed.")
    for player in (tournament.players[name] for name in table.players):
        if player.annulled:
            notes.append(f"{player.name} withdrew, so results against them don't count.")
    return " ".join(notes)
