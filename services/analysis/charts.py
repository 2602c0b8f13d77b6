"""The report's drawings, as SVG that takes its colours from the page."""

from math import ceil, floor, log10

from markupsafe import Markup

from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.services.analysis.estimates import FEW, Mean, Wins
from littletown.services.analysis.sections import figure, interval, mark
from littletown.services.analysis.stats import BoardStats, CellStats, RoundStats
from littletown.services.files.markup import tag

VERDICTS = ("below", "even", "above")

_CELL, _MARGIN = 50, 18
_SQUARE = {"x": 1.5, "y": 1.5, "width": 47, "height": 47, "rx": 7}
_TERRAIN = {
    "F": ("forest", "M25 9l9 14h-5l8 12H27v6h-4v-6H13l8-12h-5z"),
    "M": ("mountain", "M8 38l13-25 8 14 4-6 9 17z"),
    "L": ("lake", "M10 19q7-7 15 0t15 0v5q-7 7-15 0t-15 0zM10 29q7-7 15 0t15 0v5q-7 7-15 0t-15 0z"),
}


def whisker(wins: Wins, most: float) -> Markup:
    """A rate and its interval on a scale from 0 to `most`, with a tick at the expected rate."""
    low, high, rate, expected = (
        f"{2 + 96 * value / most:.1f}%" for value in (wins.low, wins.high, wins.rate, wins.expected)
    )
    parts = [
        tag("line", class_="track", x1="2%", x2="98%", y1=11, y2=11),
        tag("line", class_="range", x1=low, x2=high, y1=11, y2=11),
        tag("line", class_="tick", x1=expected, x2=expected, y1=0, y2=22),
        tag("circle", cx=rate, cy=11, r=4.5),
    ]
    return tag("svg", parts, class_=f"whisker {VERDICTS[wins.verdict + 1]}", aria_hidden="true")


def heat_maps(board: BoardStats) -> list[Markup]:
    busiest = max(cell.taken.rate for cell in board.cells) or 1
    # With a floor under the scale, mere noise never gets the strongest colour.
    widest = max(0.08, *(abs(cell.wins.edge) for cell in board.cells))
    popular = {
        each.cell: ("warm", each.taken.rate / busiest, figure(each.taken)) for each in board.cells
    }
    winning = {
        each.cell: (
            "above" if each.wins.edge > 0 else "below",
            abs(each.wins.edge) / widest,
            f"{(each.wins.rate - each.wins.expected) * 100:+z.0f}{mark(each.wins)}",
        )
        for each in board.cells
        if each.wins.n >= FEW
    }
    edges = f"Their wins, in percentage points above expected (from {FEW} seats)"
    return [
        _heat_map(board, popular, "Where players gather: the share of seats"),
        _heat_map(board, winning, edges),
    ]


def _heat_map(board: BoardStats, shades: dict[str, tuple[str, float, str]], caption: str) -> Markup:
    cells = {each.cell: each for each in board.cells}
    parts = [_axis(name, _MARGIN + (n + 0.5) * _CELL, 12) for n, name in enumerate(COLUMNS)]
    parts += [_axis(name, 7, _MARGIN + (n + 0.6) * _CELL) for n, name in enumerate(ROWS)]
    for index, (cell, sign) in enumerate(zip(CELLS, "".join(board.terrain), strict=False)):
        y, x = (_MARGIN + _CELL * step for step in divmod(index, len(COLUMNS)))
        if sign in _TERRAIN:
            name, path = _TERRAIN[sign]
            body = tag("title", f"{cell}: {name}") + tag("path", class_=name, d=path)
        else:
            body = tag("title", _about(cell, cells.get(cell)))
            body += tag("rect", class_="grass", **_SQUARE)
        if cell in shades:
            colour, strength, label = shades[cell]
            body += tag(
                "rect", class_=f"shade {colour}", opacity=f"{0.7 * strength:.2f}", **_SQUARE
            )
            body += tag("text", label, x=25, y=30)
        parts.append(tag("g", body, transform=f"translate({x} {y})"))
    width, height = (_MARGIN + _CELL * len(side) for side in (COLUMNS, ROWS))
    return _figure("heat", width, height, parts, caption)


def _about(cell: str, found: CellStats | None) -> str:
    if found is None:
        return f"{cell}: nobody gathered here"
    taken, wins = found.taken, found.wins
    return (
        f"{cell}: {figure(taken)} of {taken.n:,} seats gathered here ({interval(taken)}). "
        f"Of those {wins.n:,}, {figure(wins)} won ({interval(wins)}); "
        f"{wins.expected:.0%} were expected to."
    )


def growth(rounds: list[RoundStats]) -> list[Markup]:
    """One chart for each table size, all on one scale."""
    means = [mean.mean for each in rounds for mean in (each.score, each.winners) if mean]
    low, high = min(0, *means), max(1, *means)
    power = 10 ** floor(log10(max(1, (high - low) / 4)))
    step = next(power * n for n in (1, 2, 5, 10) if power * n * 5 >= high - low)
    ticks = range(floor(low / step) * step, (ceil(high / step)) * step + 1, step)
    sizes = sorted({each.table for each in rounds})
    return [_growth([r for r in rounds if r.table == size], ticks) for size in sizes]


def _growth(rounds: list[RoundStats], ticks: range) -> Markup:
    last = rounds[-1].round

    def y(score: float) -> float:
        within = min(max(score, ticks[0]), ticks[-1])
        return round(196 - 180 * (within - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    def x(number: int) -> float:
        return round(36 + 236 * number / last, 1)

    parts = [
        tag("line", class_="track", x1=36, x2=272, y1=y(tick), y2=y(tick))
        + _axis(tick, 17, y(tick) + 4)
        for tick in ticks
    ] + [_axis(number, x(number), 214) for number in range(last, 0, -ceil(last / 10))]
    series: dict[str, list[tuple[int, Mean]]] = {
        "even": [(each.round, each.score) for each in rounds],
        "above": [(each.round, each.winners) for each in rounds if each.winners],
    }
    for colour, found in series.items():
        if not found:
            continue
        start = f"{x(0)},{y(0)}"
        line = [f"{x(n)},{y(mean.mean)}" for n, mean in found]
        band = [f"{x(n)},{y(m.mean if m.high is None else m.high)}" for n, m in found]
        band += [f"{x(n)},{y(m.mean if m.low is None else m.low)}" for n, m in reversed(found)]
        number, final = found[-1]
        who, nudge = ("winners", -2) if colour == "above" else ("all", 10)
        drawn = [
            tag("polygon", points=" ".join([start, *band])),
            tag("polyline", points=" ".join([start, *line])),
            *(tag("circle", cx=x(n), cy=y(mean.mean), r=3) for n, mean in found),
            tag("text", f"{who} {final.mean:z.0f}", x=x(number) + 8, y=y(final.mean) + nudge),
        ]
        parts.append(tag("g", drawn, class_=colour))
    return _figure("growth", 360, 222, parts, f"{rounds[0].table} players, by round")


def _figure(kind: str, width: int, height: int, parts: list[Markup], caption: str) -> Markup:
    box = f"0 0 {width} {height}"
    drawing = tag("svg", parts, class_=kind, viewBox=box, role="img", aria_label=caption)
    return tag("figure", drawing, tag("figcaption", caption))


def _axis(label: str | int, x: float, y: float) -> Markup:
    return tag("text", label, class_="axis", x=x, y=y)
