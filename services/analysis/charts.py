"""The report's drawings, as SVG that takes its colours from the page."""

from html import escape
from math import ceil, floor, log10

from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.services.analysis.estimates import FEW, Mean, Wins
from littletown.services.analysis.sections import figure, interval, mark
from littletown.services.analysis.stats import BoardStats, CellStats, RoundStats

VERDICTS = ("below", "even", "above")

_CELL, _MARGIN = 50, 18
_TERRAIN = {
    "F": ("forest", "M25 9l9 14h-5l8 12H27v6h-4v-6H13l8-12h-5z"),
    "M": ("mountain", "M8 38l13-25 8 14 4-6 9 17z"),
    "L": ("lake", "M10 19q7-7 15 0t15 0v5q-7 7-15 0t-15 0zM10 29q7-7 15 0t15 0v5q-7 7-15 0t-15 0z"),
}


def whisker(wins: Wins, most: float) -> str:
    """A rate and its interval on a scale from 0 to `most`, with a tick at the expected rate."""
    low, high, rate, expected = (
        f"{2 + 96 * value / most:.1f}%" for value in (wins.low, wins.high, wins.rate, wins.expected)
    )
    return (
        f'<svg class="whisker {VERDICTS[wins.verdict + 1]}" aria-hidden="true">'
        '<line class="track" x1="2%" x2="98%" y1="11" y2="11"/>'
        f'<line class="range" x1="{low}" x2="{high}" y1="11" y2="11"/>'
        f'<line class="tick" x1="{expected}" x2="{expected}" y1="0" y2="22"/>'
        f'<circle cx="{rate}" cy="11" r="4.5"/></svg>'
    )


def heat_maps(board: BoardStats) -> str:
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
    return _heat_map(board, popular, "Where players gather: the share of seats") + _heat_map(
        board, winning, f"Their wins, in percentage points above expected (from {FEW} seats)"
    )


def _heat_map(board: BoardStats, shades: dict[str, tuple[str, float, str]], caption: str) -> str:
    cells = {each.cell: each for each in board.cells}
    parts = [
        f'<text class="axis" x="{_MARGIN + (index + 0.5) * _CELL}" y="12">{column}</text>'
        for index, column in enumerate(COLUMNS)
    ] + [
        f'<text class="axis" x="7" y="{_MARGIN + (index + 0.6) * _CELL}">{row}</text>'
        for index, row in enumerate(ROWS)
    ]
    square = 'x="1.5" y="1.5" width="47" height="47" rx="7"'
    for index, (cell, sign) in enumerate(zip(CELLS, "".join(board.terrain), strict=False)):
        y, x = (_MARGIN + _CELL * step for step in divmod(index, len(COLUMNS)))
        if sign in _TERRAIN:
            name, path = _TERRAIN[sign]
            body = f'<title>{cell}: {name}</title><path class="{name}" d="{path}"/>'
        else:
            body = f'<title>{_about(cell, cells.get(cell))}</title><rect class="grass" {square}/>'
        if cell in shades:
            colour, strength, label = shades[cell]
            body += (
                f'<rect class="shade {colour}" {square} opacity="{0.7 * strength:.2f}"/>'
                f'<text x="25" y="30">{label}</text>'
            )
        parts.append(f'<g transform="translate({x} {y})">{body}</g>')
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


def growth(rounds: list[RoundStats]) -> str:
    """One chart for each table size, all on one scale."""
    means = [mean.mean for each in rounds for mean in (each.score, each.winners) if mean]
    low, high = min(0, *means), max(1, *means)
    power = 10 ** floor(log10(max(1, (high - low) / 4)))
    step = next(power * n for n in (1, 2, 5, 10) if power * n * 5 >= high - low)
    ticks = range(floor(low / step) * step, (ceil(high / step)) * step + 1, step)
    sizes = sorted({each.table for each in rounds})
    return "".join(_growth([r for r in rounds if r.table == size], ticks) for size in sizes)


def _growth(rounds: list[RoundStats], ticks: range) -> str:
    last = rounds[-1].round

    def y(score: float) -> float:
        within = min(max(score, ticks[0]), ticks[-1])
        return round(196 - 180 * (within - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    def x(number: int) -> float:
        return round(36 + 236 * number / last, 1)

    parts = [
        f'<line class="track" x1="36" x2="272" y1="{y(tick)}" y2="{y(tick)}"/>'
        f'<text class="axis" x="17" y="{y(tick) + 4}">{tick}</text>'
        for tick in ticks
    ] + [
        f'<text class="axis" x="{x(number)}" y="214">{number}</text>'
        for number in range(last, 0, -ceil(last / 10))
    ]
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
        dots = "".join(f'<circle cx="{x(n)}" cy="{y(mean.mean)}" r="3"/>' for n, mean in found)
        number, final = found[-1]
        nudge = -2 if colour == "above" else 10
        parts.append(
            f'<g class="{colour}"><polygon points="{start} {" ".join(band)}"/>'
            f'<polyline points="{start} {" ".join(line)}"/>{dots}'
            f'<text x="{x(number) + 8}" y="{y(final.mean) + nudge}">'
            f"{'winners' if colour == 'above' else 'all'} {final.mean:z.0f}</text></g>"
        )
    return _figure("growth", 360, 222, parts, f"{rounds[0].table} players, by round")


def _figure(kind: str, width: int, height: int, parts: list[str], caption: str) -> str:
    return (
        f'<figure><svg class="{kind}" viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="{escape(caption)}">{"".join(parts)}</svg>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
