"""The end of a game as HTML: who won, and where each player's points came from."""

from markupsafe import Markup

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import PlayerView, View
from littletown.events.facts import ScoredFor
from littletown.events.goods import counted
from littletown.services.files.markup import joined, tag
from littletown.services.pages.drawing.owners import Owner, owners, worker
from littletown.services.pages.drawing.shapes import picture
from littletown.services.pages.headline import headline
from littletown.services.pages.mats import PLACES, amount, objectives, points_table


def ending(view: View, pack: Pack) -> Markup:
    looks = owners([player.name for player in view.players])
    ranked = sorted(view.players, key=lambda player: player.place or 0)
    sheets = [_sheet(view, pack, player, looks[player.name]) for player in ranked]
    return joined(
        [
            tag("h2", headline(view), id="ending-title", tabindex=-1),
            tag("p", _outcome(view), class_="outcome-words"),
            tag("div", sheets, class_="sheets") if view.round else None,
        ]
    )


def _outcome(view: View) -> str:
    if view.aborted is not None:
        return "Nobody wins a game that was stopped."
    me = next((player for player in view.players if player.name == view.viewer), None)
    told = []
    if me and me.place == 1:
        told.append("You won!" if len(view.winners) == 1 else "You share first place.")
    elif me and me.place:
        told.append(f"You came {PLACES[me.place]}, with {counted(me.score, 'point')}.")
    if any(player.resigned for player in view.players):
        told.append("Whoever leaves a game places below all who stay, whatever the points.")
    return " ".join(told)


def _sheet(view: View, pack: Pack, player: PlayerView, owner: Owner) -> Markup:
    notes = [
        PLACES[player.place or 0],
        "you" if player.name == view.viewer else "",
        "forfeited" if player.forfeited else "resigned" if player.resigned else "",
    ]
    heading = tag(
        "header",
        picture(40, 50, worker(owner), class_="pawn"),
        tag("h3", tag("bdi", player.name)),
        [tag("span", note, class_="note") for note in notes if note],
        tag("span", amount(player.score, "vp", "points"), class_="total"),
    )
    points = points_table(player, _reasons(pack, player))
    return tag(
        "article",
        heading,
        points if player.points else tag("p", "No points were scored."),
        objectives(view, player),
        class_="sheet won" if player.place == 1 else "sheet",
    )


def _reasons(pack: Pack, player: PlayerView) -> dict[ScoredFor, str]:
    lost = -sum(row.points for row in player.points if row.source == "hunger")
    meals = counted(lost // max(pack.hunger_penalty, 1), "meal")
    return {
        "hunger": f"{meals} missed, at {counted(pack.hunger_penalty, 'point')} each",
        "coins": f"{counted(player.coins, 'coin')}, at 1 point for every {pack.coins_per_point}",
    }
