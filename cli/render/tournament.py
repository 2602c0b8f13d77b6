"""A tournament's tables, standings and list, for a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from littletown.cli.render.page import Line, Page, terminal
from littletown.events.goods import counted, listed
from littletown.projections.live_table import LiveGame
from littletown.projections.tournament_view import (
    RatedStanding,
    TableSeat,
    TableView,
    TournamentSummary,
    TournamentView,
)
from littletown.services.client.tournament_wire import EntrantLink, Link

_STANDINGS = ("#", "name", "points", "games", "wins", "opposition", "score", "rating", "")
_OPEN = {"playing": "open", "paused": "paused", "needs-ruling": "needs a ruling"}


def progress(tournament: TournamentSummary) -> str:
    round = f"round {tournament.round}" + (f" of {tournament.rounds}" if tournament.rounds else "")
    if tournament.status == "finished":
        return f"finished after {counted(tournament.round, 'round')}"
    if tournament.status == "playing":
        if isinstance(tournament, TournamentView) and tournament.paused:
            return f"{round} is paused"
        return f"playing {round}"
    return f"after {round}" if tournament.round else "not started"


def print_standings(view: TournamentView) -> None:
    page = _titled(view)
    rows = [
        (
            row.rank,
            row.name,
            row.points,
            row.games,
            row.wins,
            f"{row.opposition:.2f}",
            row.score,
            f"{row.rating:.1f} ± {row.uncertainty:.1f}",
            ", ".join(_remarks(row)),
        )
        for row in view.standings
    ]
    _table(page, _STANDINGS, rows, right=(0, 2, 3, 4, 5, 6, 7))
    if view.champion:
        how = " by walkover" if view.champion.walkover else ""
        page.paragraph([(view.champion.name, "bold"), (f" wins{how}.", "")], indent=2)
    page.print()


def print_tables(view: TournamentView, *, rulings: bool = False) -> None:
    page = _titled(view)
    if view.tables:
        header = ("table", f"round {view.tables[0].round}, in turn order", "game", "result")
        _table(page, header, map(_table_row, view.tables), right=(0,))
    for table in view.tables:
        if note := table.note or (table.live and _how_it_stands(table.live)):
            page.paragraph([(f"Table {table.table}: ", "bold"), (note, "")], indent=2, hang=2)
    if view.byes:
        page.paragraph([("Sitting out: ", "bold"), (", ".join(view.byes), "")], indent=2)
    if rulings and view.rulings:
        page.heading([("The director's rulings", "bold")])
        for ruling in view.rulings:
            page.paragraph([(ruling.text, "")], indent=2, hang=2)
    page.print()


def print_links(links: Sequence[Link]) -> None:
    _print_whole([(f"{link.table:7}  {link.name}", link.link) for link in links])


def print_sheet(links: Sequence[EntrantLink]) -> None:
    _print_whole([(link.name, link.link) for link in links])


def _print_whole(links: Sequence[tuple[str, str]]) -> None:
    """One line for each label and link, never wrapped, so that the link can be copied whole."""
    page = Page(terminal())
    width = max(cell_len(label) for label, _ in links)
    for label, link in links:
        page.add([(f"{set_cell_size(label, width)}  {link}", "")])
    page.print()


def print_list(tournaments: Iterable[TournamentSummary]) -> None:
    page = Page(terminal())
    rows = ((t.name, t.tournament, t.format, t.entrants, progress(t)) for t in tournaments)
    _table(page, ("name", "id", "format", "entrants", "status"), rows, right=(3,))
    page.print()


def _titled(view: TournamentView) -> Page:
    page = Page(terminal())
    page.paragraph([(view.name, "bold"), (f": {view.format}, {progress(view)}", "")])
    return page


def _table_row(table: TableView) -> tuple[object, ...]:
    players = ", ".join(map(_seat, table.players))
    result = table.result or _OPEN[table.status]
    return table.table, players, " ".join(table.games), result


def _how_it_stands(game: LiveGame) -> str:
    if game.status == "waiting":
        missing = [seat.name for seat in game.players if not seat.checked_in]
        return f"Waiting for {listed(missing)} to check in." if missing else ""
    scores = ", ".join(f"{seat.name} {seat.score}" for seat in game.players)
    turn = f" {game.to_move} is to move." if game.to_move else ""
    return f"Round {game.round} of {game.rounds}. {scores}.{turn}"


def _remarks(row: RatedStanding) -> Iterator[str]:
    if row.withdrawn:
        yield "withdrawn"
    if row.penalty:
        yield f"{-row.penalty:+}"
    for count, noun in (row.byes, "bye"), (row.no_shows, "no-show"), (row.faults, "fault"):
        if count:
            yield counted(count, noun)


def _seat(seat: TableSeat) -> str:
    faults = [counted(seat.faults, "fault")] if seat.faults else []
    if seat.absent:
        return f"{seat.name} ({', '.join(['absent', *faults])})"
    if seat.score is None:
        return seat.name
    remarks = [f"+{seat.points}", *filter(None, [seat.left]), *faults]
    return f"{seat.name} {seat.score} ({', '.join(remarks)})"


def _table(
    page: Page, header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int]
) -> None:
    titles: list[Line] = [[(title, "dim")] for title in header]
    cells: list[list[Line]] = [[[(str(cell), "")] for cell in row] for row in rows]
    # In a file or a pipe a row stays on one line, so that a search for a name finds it.
    whole = Page(page.console)
    whole.width = page.width if page.console.is_terminal else sys.maxsize
    whole.table([titles, *cells], right)
    page.lines += whole.lines
