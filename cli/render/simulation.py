"""The win rates of `simulate`, as a table."""

from littletown.cli.render import terminal
from littletown.cli.render.page import Line, Page
from littletown.events.goods import counted
from littletown.services.bots.simulation import Simulation, WinRate


def print_simulation(summary: Simulation) -> None:
    def row(name: str, tally: WinRate) -> list[Line]:
        low, high = tally.interval
        wins = f"{tally.wins:.2f}".rstrip("0").rstrip(".")
        texts = wins, f"{tally.win_rate:.1%}", f"{low:.1%} – {high:.1%}", f"{tally.mean_score:.1f}"
        return [[(text, "")] for text in (name, *texts)]

    page, gap = Page(terminal()), [Line()] * 5
    games = counted(summary.games, "mirrored game" if summary.mirror else "game")
    about = f"{summary.variant} variant, board {summary.board}, seed {summary.seed}"
    bots = [row(bot.name, bot) for bot in summary.bots]
    seats = [row(f"seat {number}", seat) for number, seat in enumerate(summary.seats, 1)]
    if origin := summary.origin:
        about = f"from move {origin.at} of {origin.game}, seed {summary.seed}"
        seats = []
        for name, seat, bot in zip(origin.players, summary.seats, summary.bots, strict=True):
            note = "resigned" if name in origin.resigned else "" if summary.mirror else bot.bot
            seats.append(row(f"{name} ({note})" if note else name, seat))
        if not summary.mirror:
            bots, seats = seats, []
    page.paragraph([(f"{games}, {summary.moves} moves", "bold"), (f" ({about})", "")])
    page.add()
    page.table(
        [
            [[(text, "bold")] for text in ("", "wins", "rate", "95% interval", "mean score")],
            *bots,
            *([gap, *seats] if seats else []),
        ],
        right=(1, 2, 3, 4),
    )
    if origin and origin.distinct < summary.games:
        page.add()
        ways = f"The games went only {counted(origin.distinct, 'way')}"
        page.paragraph(
            [(f"{ways}, which the intervals allow for. A higher --vary gives more.", "")]
        )
    for bot in summary.bots:
        if bot.faults:
            page.add()
            lost = counted(sum(bot.faults.values()), "turn")
            page.paragraph([(f"{bot.name} lost {lost}, which the referee played:", "bold")])
            for reason, count in list(bot.faults.items())[:5]:
                page.paragraph([(f"{count} × {reason}", "")], indent=2, hang=2)
    page.print()
