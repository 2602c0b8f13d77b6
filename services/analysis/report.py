"""The statistics as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator
from importlib.resources import files

from markupsafe import Markup

from littletown.events.goods import counted
from littletown.services.analysis.charts import VERDICTS, growth, heat_maps, whisker
from littletown.services.analysis.estimates import FEW, Mean, Rate, Wins
from littletown.services.analysis.sections import (
    Section,
    Value,
    figure,
    interval,
    mark,
    method,
    scope,
    sections,
)
from littletown.services.analysis.stats import Stats
from littletown.services.files.markup import tag

_OPEN_ROWS = 10
_MOST_ROWS = 1024
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LEGEND = (
    "In each drawing the dot is the rate, the bar its interval, and the tick the expected rate."
)


def html_report(stats: Stats) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    found = {f"part-{number}": section for number, section in enumerate(sections(stats), 1)}
    body = [_section(stats, section, id) for id, section in found.items()]
    if damaged := [tag("li", message) for message in stats.left_out]:
        body.append(tag("section", tag("h2", "Logs that were left out"), tag("ul", damaged)))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Little Town: {counted(stats.games, 'game')}"),
        tag("style", Markup(style)),
    )
    header = tag(
        "header",
        tag("p", "littletown stats", class_="brand"),
        tag("h1", "What wins in Little Town"),
        tag("p", " ".join(scope(stats))),
        tag("div", _headlines(stats), class_="headlines"),
        tag("p", f"{method(stats)} {_LEGEND}", class_="note"),
        tag("nav", (tag("a", _short_title(each), href=f"#{id}") for id, each in found.items())),
    )
    main = tag("main", body or tag("section", tag("p", "There is no finished game to count.")))
    return f"<!doctype html>\n{tag('html', head, tag('body', header, main), lang='en')}\n"


def _short_title(section: Section) -> str:
    return f"board {section.board.board}" if section.board else section.key.replace("_", " ")


def _headlines(stats: Stats) -> Iterator[Markup]:
    """The first seat, and the best of each list if it is marked: a list's top may be chance."""
    firsts = [each for each in stats.seats if each.seat == 1 and each.wins.n >= FEW]
    for first in sorted(firsts, key=lambda each: -each.wins.n)[:1]:
        yield _headline(f"First seat of {first.table}", figure(first.wins), _record(first.wins))
    tops = [
        *(("Top building", each.id, each.wins) for each in stats.buildings[:1]),
        *(("Top card", each.name or each.id, each.wins) for each in stats.cards[:1]),
        *(("Top objective", each.id, each.wins) for each in stats.objectives[:1]),
        *(("Top opening", each.opening, each.wins) for each in stats.openings[:1]),
    ]
    for label, name, wins in tops:
        if wins and wins.verdict > 0:
            yield _headline(label, name, _record(wins))
        else:
            yield _headline(label, "None yet", "every lead may be chance")


def _record(wins: Wins) -> str:
    return (
        f"wins {figure(wins)} ({interval(wins)}) of {wins.n:,}, "
        f"against {wins.expected:.0%}{'' if wins.verdict else ': may be chance'}"
    )


def _headline(label: str, name: str, detail: str) -> Markup:
    return tag("div", tag("span", label), tag("strong", name), tag("small", detail))


def _section(stats: Stats, section: Section, id: str) -> Markup:
    rows, drawings = section.rows[:_MOST_ROWS], []
    shown = _OPEN_ROWS if section.ranked and len(rows) > _OPEN_ROWS + 2 else len(rows)
    if section.board:
        drawings, shown = heat_maps(section.board), 5
    elif section.key == "rounds":
        drawings, shown = growth(stats.rounds), 0
    most = max(0.6, max((v.high for row in rows for v in row if isinstance(v, Wins)), default=1))
    lead = [tag("code", text) if n % 2 else text for n, text in enumerate(section.lead.split("`"))]
    parts = [tag("h2", section.title), tag("p", lead)]
    if drawings:
        parts.append(tag("div", drawings, class_="figures"))
    if shown:
        parts.append(_table(section.header, rows[:shown], most))
    if rest := rows[shown:]:
        summary = f"The next {len(rest):,} of {len(section.rows):,}" if shown else "The figures"
        parts.append(tag("details", tag("summary", summary), _table(section.header, rest, most)))
    return tag("section", parts, id=id)


def _table(header: tuple[str, ...], rows: list[tuple[Value, ...]], most: float) -> Markup:
    head = (
        tag("th", name, scope="col", class_="wide" if name in ("wins", "ahead") else None)
        for name in header
    )
    body = (tag("tr", (_cell(value, most) for value in row)) for row in rows)
    drawn = any(isinstance(value, Wins) for row in rows for value in row)
    table = tag("table", tag("thead", tag("tr", head)), body, class_=None if drawn else "plain")
    return tag("div", table, class_="scroll")


def _cell(value: Value, most: float) -> Markup:
    if not isinstance(value, Rate | Mean):
        return tag("td", tag("bdi", figure(value)), class_="name")
    detail = " · ".join(filter(None, (interval(value), f"n={value.n:,}")))
    if not isinstance(value, Wins):
        return tag("td", tag("b", figure(value)), tag("small", detail))
    rate = tag("b", f"{figure(value)} {mark(value)}", class_=VERDICTS[value.verdict + 1])
    words = tag("div", rate, tag("small", f"{detail} · expected {value.expected:.0%}"))
    kind = "wins few" if value.n < FEW else "wins"
    return tag("td", tag("div", words, whisker(value, most), class_=kind))
