"""A player's part of the table as HTML: stock, artisan row, objectives and points."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from math import ceil

from markupsafe import Markup

from littletown.aggregate.views.board import CardView
from littletown.aggregate.views.view import PlayerView, View
from littletown.events.facts import ScoredFor
from littletown.events.goods import RESOURCES, counted
from littletown.services.files.markup import Content, tag
from littletown.services.pages.drawing import cards
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.drawing.owners import Owner, worker
from littletown.services.pages.drawing.shapes import picture, use

PLACES = ("", "Winner", "2nd", "3rd", "4th")
_SOURCES: dict[ScoredFor, str] = {
    "build": "Putting up buildings",
    "building": "Using buildings",
    "artisan": "Taking on artisans",
    "card": "Using artisans",
    "objective": "Objectives met",
    "round_end": "Buildings that score each round",
    "hunger": "Hungry workers",
    "building_end": "Buildings that score at the end",
    "card_end": "Artisans that score at the end",
    "coins": "Coins left over",
}


@lru_cache(maxsize=1024)
def amount(count: int, icon: str, words: str) -> Markup:
    return tag(
        "span",
        picture(24, 24, use(icon, 0, 0, 24)),
        count,
        class_="amount" if count else "amount none",
        role="img",
        aria_label=f"{count} {words}",
        title=words,
    )


def stock(player: PlayerView) -> list[Markup]:
    return [amount(getattr(player, kind), kind, kind) for kind in (*RESOURCES, "coins")]


def mat(view: View, player: PlayerView, owner: Owner) -> Markup:
    moving = player.name == view.to_move
    notes = [
        "you" if player.name == view.viewer else "",
        "to move" if moving else "",
        "resigned" if player.resigned else "",
        PLACES[player.place or 0],
        ("joined" if player.joined else "not joined") if view.status == "waiting" else "",
    ]
    heading = tag(
        "header",
        picture(40, 50, worker(owner), class_="pawn"),
        tag("h3", tag("bdi", player.name)),
        [tag("span", note, class_="note") for note in notes if note],
        _clock(player),
        tag("span", amount(player.score, "vp", "points"), class_="score"),
    )
    pieces = [
        amount(len(player.free_workers), "worker", "workers at home"),
        amount(player.houses, "house", "houses left"),
    ]
    dealt = [
        tag("p", stock(player), pieces, class_="stock"),
        _row(view, player, owner) if player.row else None,
        objectives(view, player),
        _points(player),
    ]
    return tag(
        "article", heading, dealt if view.round else None, class_="mat moving" if moving else "mat"
    )


def summary(view: View, player: PlayerView, owner: Owner) -> Markup:
    """Score and clock, for a screen on which the mats are out of sight."""
    figure = picture(40, 50, worker(owner), class_="pawn")
    return tag(
        "p",
        tag("span", figure, role="img", aria_label=player.name),
        amount(player.score, "vp", "points"),
        _clock(player),
        class_="moving" if player.name == view.to_move else None,
    )


def _clock(player: PlayerView) -> Markup | None:
    """The time as it stood. On a live page, clocks.js keeps it running."""
    if player.time_left is None:
        return None
    minutes, seconds = divmod(ceil(player.time_left / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    reading = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    return tag("span", reading, class_="clock", data_clock=player.name)


def described(words: str, *content: Content, class_: str) -> Markup:
    """A piece that says what it is when pointed at or touched."""
    return tag("div", content, class_=class_, role="img", aria_label=words, data_about=words)


def _row(view: View, player: PlayerView, owner: Owner) -> Markup:
    places = []
    for number, artisan in enumerate(player.row, 1):
        used = player.name == view.to_move and number == view.turn.card
        places.append(_card(artisan, number, used))
        if number < len(player.row):
            places.append(tag("div", _worker(view, player, owner, number), class_="gap"))
    return tag("div", places, class_="row")


@lru_cache(maxsize=512)
def _card(artisan: CardView | None, number: int, used: bool) -> Markup:
    words = f"Card {number}: {cards.tell_card(artisan)}"
    face = picture(*cards.CARD, cards.card(artisan))
    return described(words, face, class_="card used" if used else "card")


def _worker(view: View, player: PlayerView, owner: Owner, number: int) -> Markup | None:
    active = player.name == view.to_move and number == view.turn.worker
    if number not in player.free_workers and not active:
        return None
    figure = picture(40, 50, worker(owner, str(number)))
    words = f"Worker {number}, between cards {number} and {number + 1}"
    if active:
        return described(f"{words}, is at work", figure, class_="home away")
    if player.name != view.viewer:
        return described(words, figure, class_="home")
    name = tag("span", words, class_="unseen")
    return tag(
        "button", figure, name, class_="home", data_pick=f"worker:{number}", data_about=words
    )


def objectives(view: View, player: PlayerView) -> Markup | None:
    items = [
        tag(
            "li",
            tag("span", "✓", role="img", aria_label="met")
            if id in player.achieved
            else tag("span", "○", role="img", aria_label="not met"),
            tag("span", tag("b", title(id)), " ", view.objectives[id].text),
            amount(view.objectives[id].vp, "vp", "points"),
            class_="achieved" if id in player.achieved else None,
        )
        for id in player.objectives
    ]
    if not items:
        return None
    mine = player.name == view.viewer and view.status == "playing"
    heading = tag("h4", "Your secret objectives" if mine else "Objectives")
    return tag("div", heading, tag("ul", items, class_="objectives"))


def _points(player: PlayerView) -> Markup:
    hidden = player.hidden_objectives
    return tag(
        "details",
        tag(
            "summary",
            "Points",
            tag("span", counted(hidden, "secret objective")) if hidden else None,
        ),
        points_table(player) if player.points else tag("p", "None yet."),
    )


def points_table(player: PlayerView, reasons: Mapping[ScoredFor, str] | None = None) -> Markup:
    """A row for each source of points, with the pieces that gave them, or else its `reasons`."""
    rows = []
    for source, group in groupby(player.points, key=lambda points: points.source):
        parts = list(group)
        pieces = ", ".join(
            f"{part.name or title(part.what)}\N{NO-BREAK SPACE}{_signed(part.points)}"
            for part in parts
            if part.what
        )
        detail = tag("small", pieces or (reasons or {}).get(source))
        what = tag("th", _SOURCES[source], " ", detail, scope="row")
        total = sum(part.points for part in parts)
        rows.append(tag("tr", what, tag("td", _signed(total), class_="bad" if total < 0 else None)))
    return tag("table", rows, class_="points")


def _signed(points: int) -> str:
    return f"{points:+}".replace("-", "\N{MINUS SIGN}")
