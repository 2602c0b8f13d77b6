"""A player's part of the table as HTML: stock, artisan row, objectives and points."""

from itertools import groupby

from markupsafe import Markup

from littletown.events.goods import RESOURCES, counted
from littletown.projections.scores import SOURCES
from littletown.projections.view import PlayerView, View
from littletown.services.files.markup import Content, joined, tag
from littletown.services.pages.drawing import cards
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.drawing.owners import Owner, worker
from littletown.services.pages.drawing.shapes import picture, use

_PLACES = ("", "Winner", "2nd", "3rd", "4th")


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
        _PLACES[player.place or 0],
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
        _objectives(view, player),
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
    return None if player.time_left is None else tag("span", class_="clock", data_clock=player.name)


def described(words: str, *content: Content, class_: str) -> Markup:
    """A piece that says what it is when pointed at or touched."""
    return tag("div", content, class_=class_, role="img", aria_label=words, data_about=words)


def _row(view: View, player: PlayerView, owner: Owner) -> Markup:
    places = []
    for number, artisan in enumerate(player.row, 1):
        used = player.name == view.to_move and number == view.turn.card
        words = f"Card {number}: {cards.tell_card(artisan)}"
        face = picture(*cards.CARD, cards.card(artisan))
        places.append(described(words, face, class_="card used" if used else "card"))
        if number < len(player.row):
            places.append(tag("div", _worker(view, player, owner, number), class_="gap"))
    return tag("div", places, class_="row")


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


def _objectives(view: View, player: PlayerView) -> Markup | None:
    items = [
        tag(
            "li",
            tag("span", "✓", role="img", aria_label="achieved")
            if id in player.achieved
            else tag("span", "○", aria_hidden="true"),
            tag("span", tag("b", title(id)), " ", view.objectives[id].text),
            amount(view.objectives[id].vp, "vp", "points"),
            class_="achieved" if id in player.achieved else None,
        )
        for id in player.objectives
    ]
    return tag("ul", items, class_="objectives", aria_label="Objectives") if items else None


def _points(player: PlayerView) -> Markup:
    rows = []
    for source, group in groupby(player.points, key=lambda points: points.source):
        parts = list(group)
        detail = ", ".join(f"{title(part.what)}: {part.points}" for part in parts if part.what)
        what = tag("th", SOURCES[source].capitalize(), " ", tag("small", detail), scope="row")
        rows.append(tag("tr", what, tag("td", sum(part.points for part in parts))))
    hidden = player.hidden_objectives
    return tag(
        "details",
        tag(
            "summary",
            "Points",
            tag("span", counted(hidden, "secret objective")) if hidden else None,
        ),
        joined(tag("table", rows) if rows else tag("p", "None yet.")),
    )
