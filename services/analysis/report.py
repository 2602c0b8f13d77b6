"""The statistics as one HTML file, with no script and nothing to fetch."""

import re
from html import escape
from importlib.resources import files

from littletown.events.goods import counted
from littletown.services.analysis.charts import VERDICTS, growth, heat_maps, whisker
from littletown.services.analysis.estimates import FEW, Mean, Rate, Wins
from littletown.services.analysis.sections import (
    RANKING,
    Section,
    Value,
    figure,
    interval,
    mark,
    scope,
    sections,
)
from littletown.services.analysis.stats import Stats

_OPEN_ROWS = 10
_MOST_ROWS = 1024
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def html_report(stats: Stats) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    found = sections(stats)
    links = "".join(
        f'<a href="#part-{number}">{escape(_short_title(section))}</a>'
        for number, section in enumerate(found, 1)
    )
    body = "".join(_section(stats, section, number) for number, section in enumerate(found, 1))
    damaged = "".join(f"<li>{escape(message)}</li>" for message in stats.left_out)
    if damaged:
        body += f"<section><h2>Logs that were left out</h2><ul>{damaged}</ul></section>"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Little Town: {counted(stats.games, "game")}</title><style>{style}</style></head>
<body><header><p class="brand">littletown stats</p>
<h1>What wins in Little Town</h1><p>{escape(" ".join(scope(stats)))}</p>
<div class="headlines">{_headlines(stats)}</div>
<p class="note">{escape(stats.note)} {RANKING}
In each drawing the dot is the rate, the bar its interval, and the tick the expected rate.</p>
<nav>{links}</nav></header>
<main>{body or "<section><p>There is no finished game to count.</p></section>"}</main>
</body></html>
"""


def _short_title(section: Section) -> str:
    return f"board {section.board.board}" if section.board else section.key.replace("_", " ")


def _headlines(stats: Stats) -> str:
    firsts = [each for each in stats.seats if each.seat == 1]
    leaders = [
        (f"First seat of {each.table}", None, each.wins)
        for each in sorted(firsts, key=lambda each: -each.wins.n)[:1]
    ]
    tops = [
        *(("Top building", each.id, each.wins) for each in stats.buildings[:1]),
        *(("Top card", each.id, each.wins) for each in stats.cards[:1]),
        *(("Top objective", each.id, each.wins) for each in stats.objectives[:1]),
    ]
    tops = [top for top in tops if top[2] and top[2].edge > 0]
    return "".join(
        f"<div><span>{label}</span><strong>{escape(name or figure(wins))}</strong>"
        f"<small>wins {figure(wins)} ({interval(wins)}) of {wins.n:,}, "
        f"against {wins.expected:.0%}{'' if wins.verdict else ': may be chance'}</small></div>"
        for label, name, wins in (*leaders, *tops)
        if wins and wins.n >= FEW
    )


def _section(stats: Stats, section: Section, number: int) -> str:
    rows, drawings = section.rows[:_MOST_ROWS], ""
    shown = _OPEN_ROWS if section.ranked and len(rows) > _OPEN_ROWS + 2 else len(rows)
    if section.board:
        drawings, shown = heat_maps(section.board), 5
    elif section.key == "rounds":
        drawings, shown = growth(stats.rounds), 0
    most = max((v.high for row in rows for v in row if isinstance(v, Wins)), default=1)
    most = max(most, 0.6)
    tables = _table(section.header, rows[:shown], most) if shown else ""
    if rest := rows[shown:]:
        summary = f"The next {len(rest):,} of {len(section.rows):,}" if shown else "The figures"
        tables += (
            f"<details><summary>{summary}</summary>{_table(section.header, rest, most)}</details>"
        )
    lead = re.sub("`(.*?)`", r"<code>\1</code>", escape(section.lead))
    return (
        f'<section id="part-{number}"><h2>{escape(section.title)}</h2><p>{lead}</p>'
        + (f'<div class="figures">{drawings}</div>' if drawings else "")
        + f"{tables}</section>\n"
    )


def _table(header: tuple[str, ...], rows: list[tuple[Value, ...]], most: float) -> str:
    head = "".join(
        f'<th scope="col" class="{"wide" if name in ("wins", "ahead") else ""}">{name}</th>'
        for name in header
    )
    body = "".join(f"<tr>{''.join(_cell(value, most) for value in row)}</tr>\n" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _cell(value: Value, most: float) -> str:
    if not isinstance(value, Rate | Mean):
        return f'<td class="name"><bdi>{escape(figure(value))}</bdi></td>'
    detail = " · ".join(filter(None, (interval(value), f"n={value.n:,}")))
    if not isinstance(value, Wins):
        return f"<td><b>{figure(value)}</b><small>{detail}</small></td>"
    return (
        f'<td><div class="wins{" few" * (value.n < FEW)}"><div>'
        f'<b class="{VERDICTS[value.verdict + 1]}">{figure(value)} '
        f"{mark(value)}</b><small>{detail} · expected {value.expected:.0%}</small></div>"
        f"{whisker(value, most)}</div></td>"
    )
