"""What the players hold: stocks side by side, then each one's artisans, objectives and points."""

from collections.abc import Iterator

from littletown.aggregate.views.board import CardView
from littletown.aggregate.views.describe import ROMAN
from littletown.aggregate.views.scores import SOURCES
from littletown.aggregate.views.view import PlayerView, View
from littletown.cli.render.colours import GOODS, KINDS, player_colours, tinted
from littletown.cli.render.page import GLUE, Line, Page, glued
from littletown.events.goods import RESOURCES

_STOCKS = ("coins", *RESOURCES)
_NUMBERS_WIDTH = 63
_CLOCK_WIDTH = 8
_SHORTEST_NAME = 6


def draw_stocks(page: Page, view: View) -> None:
    colours = player_colours([player.name for player in view.players])
    room = page.width - _NUMBERS_WIDTH - (_CLOCK_WIDTH if view.clock else 0)
    titles = [("score", "bold"), *((kind, GOODS[kind]) for kind in _STOCKS)]
    titles += [("workers", "dim"), ("houses", "dim"), *([("time", "dim")] if view.clock else [])]
    rows: list[list[Line]] = [[[], *([title] for title in titles)]]
    for seat, player in enumerate(view.players, 1):
        colour, free = colours[player.name], len(player.free_workers)
        mark = "►" if player.name == view.to_move else " "
        row: list[Line] = [
            [
                (
                    glued(f"{mark} {seat} {page.cut(player.name, max(room, _SHORTEST_NAME))}"),
                    f"bold {colour}",
                )
            ],
            [(str(player.score), "bold")],
            *(_count(getattr(player, kind)) for kind in _STOCKS),
            [("●" * free, colour), ("○" * (player.workers - free), "dim")],
            _count(player.houses),
        ]
        rows.append([*row, [(_duration(player.time_left or 0), "")]] if view.clock else row)
    supply: list[Line] = [[(str(count), "dim")] for count in view.supply.counts]
    rows.append([[(glued("    supply"), "dim")], [], [], *supply, *[Line()] * (len(titles) - 6)])
    if room >= _SHORTEST_NAME:
        page.table(rows, right=range(1, len(titles) + 1))
        return
    # Too narrow for columns, so each number is told with its title.
    for name, *numbers in rows[1:]:
        said = ([(f" {t}{GLUE}", s), *n] for (t, s), n in zip(titles, numbers, strict=True) if n)
        page.paragraph([*name, *(span for part in said for span in part)], hang=4)


def draw_players(page: Page, view: View) -> None:
    colours = player_colours([player.name for player in view.players])
    for seat, player in enumerate(view.players, 1):
        notes = ["you"] if player.name == view.viewer else []
        notes += ["forfeited"] if player.forfeited else ["resigned"] if player.resigned else []
        if player.keys:
            notes += [
                "signs, with a key added on the token alone" if player.added_keys else "signs"
            ]
        notes += [f"place {player.place}"] if player.place else []
        colour = colours[player.name]
        name = (f"{seat} {player.name}", f"bold {colour}")
        page.heading([name, *((f" · {n}", "dim") for n in notes)])
        sections = {
            "artisans": list(_artisans(player, colour)),
            "objectives": list(_objectives(view, player)),
            "points": [_points(player)],
        }
        page.table(
            [[("" if index else title, "dim")], line]
            for title, lines in sections.items()
            for index, line in enumerate(lines)
        )


def card_title(card: CardView) -> Line:
    return [(glued(f"{card.kind.title()} {ROMAN[card.level]}"), KINDS[card.kind])]


def _artisans(player: PlayerView, colour: str) -> Iterator[Line]:
    """The row as it lies, with each worker between its two cards. Then what the cards do."""
    row: Line = []
    for position, card in enumerate(player.row, 1):
        if card:
            row.append((glued(f"[{position} {card.name or card.id}]"), f"bold {KINDS[card.kind]}"))
        else:
            row.append((f"[{position}]", "dim"))
        if position in player.free_workers:
            row.append((f" ●{position} ", f"bold {colour}"))
        elif position < len(player.row):
            row.append((" ○ ", "dim"))
    if row:
        yield row
    for position, card in enumerate(player.row, 1):
        if card:
            cubes = [(glued(f" ■{cube}"), GOODS[cube]) for cube in card.cubes]
            yield [(f"{position} ", "dim"), *card_title(card), *cubes, *tinted(f": {card.text}")]


def _objectives(view: View, player: PlayerView) -> Iterator[Line]:
    for id in player.objectives:
        objective = view.objectives[id]
        if id in player.achieved:
            yield [("✓ ", KINDS["gather"]), (f"{id} ({objective.vp}): {objective.text}", "dim")]
        else:
            yield [("· ", "dim"), (id, "bold"), (f" ({objective.vp}): {objective.text}", "")]
    if player.hidden_objectives:
        yield [(f"{player.hidden_objectives} secret", "dim")]


def _points(player: PlayerView) -> Line:
    line: Line = []
    for source, words in SOURCES.items():
        if points := [row.points for row in player.points if row.source == source]:
            line += [(", ", "")] if line else []
            line += [(glued(f"{words} "), ""), (str(sum(points)), "bold")]
    return line or [("none", "dim")]


def _count(count: int) -> Line:
    return [(str(count), "" if count else "dim")]


def _duration(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d"
    return f"{hours}h{minutes:02}" if hours else f"{minutes}:{seconds:02}"
