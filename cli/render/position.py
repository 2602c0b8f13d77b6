"""A whole position, with what matters most at the top."""

from rich.console import Console

from littletown.aggregate.views.view import View
from littletown.cli.render.colours import player_colours
from littletown.cli.render.offers import draw_buildings, draw_decks, draw_market
from littletown.cli.render.page import Line, Page, terminal
from littletown.cli.render.players import draw_players, draw_stocks
from littletown.cli.render.town import draw_town
from littletown.events.goods import counted, listed
from littletown.projections.story import fork_maker, moment, who_wins


def print_view(view: View, console: Console | None = None, *, brief: bool = False) -> None:
    """With `brief`, only the board and the stocks."""
    page = Page(console or terminal())
    _draw_title(page, view)
    draw_town(page, view)
    if view.phase != "waiting" and view.first is not None:
        if page.coloured:
            page.add()
        draw_stocks(page, view)
        if not brief:
            if view.status == "playing":
                draw_market(page, view)
            draw_buildings(page, view)
            if view.status == "playing":
                draw_decks(page, view)
            draw_players(page, view)
    page.print()


def situation(view: View) -> Line:
    """Whose move it is and what is asked of them, or how the game ended."""
    if view.aborted is not None:
        return [("Aborted", "bold"), (f": {view.aborted}", "")]
    if view.status == "waiting":
        missing = [player.name for player in view.players if not player.joined]
        return [(f"Waiting for {listed(missing)} to join" if missing else "Not dealt yet", "bold")]
    if view.to_move is None:
        score = max((p.score for p in view.players if p.name in view.winners), default=0)
        return [
            (who_wins(view.winners), "bold"),
            (f" with {counted(score, 'point')}", ""),
        ]
    colour = player_colours([player.name for player in view.players])[view.to_move]
    return [(view.to_move, f"bold {colour}"), (" to move", "bold"), (f": {_task(view)}", "")]


def _draw_title(page: Page, view: View) -> None:
    about = [view.variant, f"board {view.board.id}"]
    if view.private:
        about.insert(0, "private")
    if view.round:
        about += [f"round {view.round} of {view.rounds}", f"move {view.move}"]
    page.paragraph([(f"Game {view.game}", "bold"), *((f" · {part}", "dim") for part in about)])
    if fork := view.forked:
        maker = fork_maker(fork.by, visitor=fork.visitor)
        page.paragraph([(f"Forked from {fork.parent} after move {fork.at}{maker}", "dim")])
    if view.paused:
        page.paragraph([("Paused", "bold"), (": no clock runs, and nobody may move", "")])
    page.paragraph(situation(view))
    if view.check_in_deadline is not None:
        page.paragraph([(f"The check-in ends at {moment(view.check_in_deadline)}", "dim")])


def _task(view: View) -> str:
    turn = view.turn
    if view.phase == "place":
        return "gather or build"
    if view.phase == "feed":
        return f"feed {counted(view.players[0].workers, 'worker')}"
    if view.phase == "upgrade":
        return "the Upgrade phase"
    if view.phase == "visit":
        doing = f"visiting from {turn.cell}"
    else:
        doing = f"gathering at {turn.cell}" if turn.action == "gather" else "has built"
        doing += f" with worker {turn.worker}" if view.decks else ""
    used = [*turn.used, *([f"card {turn.card}"] if turn.card else [])]
    return f"{doing}, used {listed(used)}" if used else doing
