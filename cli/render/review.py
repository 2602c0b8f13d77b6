"""A review: the chart of chances, and the costly turns with the commands to try them again."""

import shlex
from itertools import zip_longest
from statistics import fmean

from rich.cells import cell_len

from littletown.cli.render import terminal
from littletown.cli.render.colours import player_colours
from littletown.cli.render.page import Line, Page, glued, width_of
from littletown.events.goods import counted
from littletown.services.analysis.review.report import (
    Chance,
    CostlyTurn,
    PlayerReview,
    RatedTurn,
    Review,
    TurnChance,
)

LABEL_WIDTH = 8
"""Room for `round 1`."""
AROUND_TRACK_WIDTH = 7
"""Room for the figure before a player's track, and the mark after it."""
LONGEST_TRACK = 41
_STATUS = {"waiting": "not dealt", "playing": "unfinished"}
_PLACES = ("1st", "2nd", "3rd", "4th")


def print_review(review: Review, program: str, source: str) -> None:
    """`program` and `source`, which names the game, are quoted for a shell."""
    page = Page(terminal())
    status = _STATUS.get(review.status, review.status)
    page.paragraph([(f"Review of {review.game}", "bold"), (f" ({status}, seed {review.seed})", "")])
    if any(player.chances for player in review.players):
        colours = player_colours([player.name for player in review.players])
        _chart(page, review, colours)
        _means(page, review, colours)
        _costliest(page, review, colours, program, source)
        page.add()
        caveat = (
            "These are the expert bot's estimates, from what the player could see. "
            "A loss's interval allows for the bot's usual error, and a chance's only for luck."
        )
        if any(turn.slip for turn in review.costliest):
            caveat += " In this order, a slip counts for more than a missed plan."
        page.paragraph([(caveat, "dim")])
    else:
        page.paragraph([("There is no whole turn to review.", "")])
    page.print()


def _chart(page: Page, review: Review, colours: dict[str, str]) -> None:
    page.heading([("Chance to win, after each of the player's own turns", "bold")])
    marks = {turn.at: str(rank) for rank, turn in enumerate(review.costliest[:9], 1)}
    # If the terminal is too narrow for all players, they are charted in groups.
    abreast = min(len(review.players), (page.width - LABEL_WIDTH) // (AROUND_TRACK_WIDTH + 9))
    track = min((page.width - LABEL_WIDTH) // abreast - AROUND_TRACK_WIDTH, LONGEST_TRACK)
    width = track + AROUND_TRACK_WIDTH

    def row(label: str, cells: list[Line]) -> None:
        line: Line = [(label.ljust(LABEL_WIDTH), "dim")]
        for cell in cells:
            line += [*cell, (" " * (width - width_of(cell)), "")]
        page.add(line)

    def cell(player: PlayerReview, turn: TurnChance | None) -> Line:
        if turn is None:
            return []
        drawn = _track(turn, track, colours[player.name])
        return [(f"{turn.chance:4.0%} ", ""), *drawn, (marks.get(turn.at, ""), "bold")]

    for first in range(0, len(review.players), abreast):
        players = review.players[first : first + abreast]
        row("", [[(page.cut(p.name, width - 1), f"bold {colours[p.name]}")] for p in players])
        for number in sorted({turn.round for player in players for turn in player.chances}):
            columns = [[t for t in player.chances if t.round == number] for player in players]
            for index, turns in enumerate(zip_longest(*columns)):
                cells = [cell(*pair) for pair in zip(players, turns, strict=True)]
                row("" if index else f"round {number}", cells)
        label = "result" if review.status == "finished" else "so far"
        row(label, [[(page.cut(_result(player), width - 1), "")] for player in players])
    page.add()
    key = f"Each track runs from 0 to 100%. ─●─ is the 95% interval of {review.playouts} playouts."
    page.paragraph([(key + (" A digit marks a turn below." if marks else ""), "dim")])
    for player in review.players:
        if player.lost_turns:
            lost = counted(player.lost_turns, "turn")
            page.paragraph([(f"Not judged: {lost} that the referee played for {player.name}.", "")])


def _means(page: Page, review: Review, colours: dict[str, str]) -> None:
    page.heading([("Beside the bot", "bold")])
    for player in review.players:
        if turns := [turn for turn in player.turns if turn.kind == "turn"]:
            loss, alike = fmean(t.loss for t in turns), sum(t.bot_choice for t in turns)
            told = f" lost {loss:.1f} points a turn, and chose alike in {alike} of {len(turns)}."
            page.paragraph([(player.name, f"bold {colours[player.name]}"), (told, "")], hang=2)


def _track(chance: Chance, width: int, colour: str) -> Line:
    low, high, at = (round(share * (width - 1)) for share in (*chance.interval, chance.chance))
    interval = "─" * (at - low) + "●" + "─" * (high - at)
    return [("·" * low, "dim"), (interval, colour), ("·" * (width - 1 - high), "dim")]


def _result(player: PlayerReview) -> str:
    if player.resigned:
        return "resigned"
    points = counted(player.score, "point")
    return f"{_PLACES[player.place - 1]}, {points}" if player.place else points


def _costliest(
    page: Page, review: Review, colours: dict[str, str], program: str, source: str
) -> None:
    page.heading([("Worst turns, in points of expected lead", "bold")])
    if not review.costliest:
        page.paragraph([("None to show.", "")])
    for rank, turn in enumerate(review.costliest, 1):
        if rank > 1:
            page.add()
        name = (turn.player, f"bold {colours[turn.player]}")
        page.paragraph([(f"{rank}. ", "bold"), name, *_verdict(turn)], hang=3)
        label = "better" if turn.is_mistake else "or try"
        page.paragraph(_moves("played", turn.played), indent=3, hang=8)
        page.paragraph(_moves(label, turn.better), indent=3, hang=8)
        chances = f"{_percent(turn.played)} as played, {_percent(turn.better)} the other way"
        page.paragraph([("chance  ", "dim"), (chances, "")], indent=3, hang=8)
        _command(page, [f"game=$({program}", "fork", source, f"--at {turn.at})"])
        _command(page, [program, "move", '"$game"', *map(shlex.quote, turn.better.moves)])


def _verdict(turn: CostlyTurn) -> Line:
    low, high = turn.interval
    what = f"'s {turn.kind} in round {turn.round} {'cost' if turn.clear else 'may have cost'} "
    return [
        (what, ""),
        (glued(f"{turn.loss:.1f} points"), "bold"),
        (" " + glued(f"(95%: {low:.1f} to {high:.1f})"), ""),
        ("" if turn.is_mistake else ", which is within the noise", ""),
        (". It was a slip: even the greedy bot does better." if turn.slip else "", ""),
    ]


def _moves(label: str, played: RatedTurn) -> Line:
    return [(f"{label}  ", "dim"), (", ".join(played.moves), "")]


def _percent(chance: Chance) -> str:
    low, high = chance.interval
    return glued(f"{chance.chance:.0%} ({low * 100:.0f}–{high:.0%})")


def _command(page: Page, words: list[str]) -> None:
    """Wraps a command only in ways that a shell still reads as one command."""
    line = f"   {words[0]}"
    for word in words[1:]:
        if cell_len(f"{line} {word} \\") > page.width:
            page.add([(f"{line} \\", "cyan")])
            line = "    "
        line += f" {word}"
    page.add([(line, "cyan")])
