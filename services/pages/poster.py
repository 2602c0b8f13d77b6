"""One position as an SVG file that stands alone."""

from markupsafe import Markup

from littletown.aggregate.views.view import PlayerView, View
from littletown.events.goods import RESOURCES, counted
from littletown.services.files.markup import joined, tag
from littletown.services.pages.drawing import board, cards
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.drawing.owners import Owner, owners, worker
from littletown.services.pages.drawing.shapes import FONT, PAPER, label, placed, rect, use
from littletown.services.pages.drawing.symbols import symbols
from littletown.services.pages.headline import headline, progress

_MARGIN, _TOP, _MAT = 20, 64, 530
_ACROSS = 8


def position_svg(view: View) -> str:
    looks = owners([player.name for player in view.players])
    heading = f"{progress(view)} · {headline(view)}"
    drawn = [
        label(heading, _MARGIN, 34, min(24, 2400 / len(heading)), anchor="start"),
        placed(_MARGIN, _TOP, board.land(view.board.rows), board.pieces(view, looks)),
    ]
    left = _TOP + board.HEIGHT + 14
    for pieces, height in (
        ([cards.offer(tile) for tile in view.market], cards.TILE[1]),
        ([cards.deck(pile) for pile in view.decks], cards.DECK[1]),
    ):
        for start in range(0, len(pieces), _ACROSS):
            row = enumerate(pieces[start : start + _ACROSS])
            drawn += [placed(_MARGIN + n * 119, left, piece) for n, piece in row]
            left += height + 10
    right = _TOP
    for player in view.players:
        mat, height = _mat(view, player, looks[player.name])
        drawn.append(placed(2 * _MARGIN + board.WIDTH, right, mat))
        right += height + 14
    width, height = 3 * _MARGIN + board.WIDTH + _MAT, max(left, right) + 10
    svg = tag(
        "svg",
        tag("title", f"Little Town after move {view.move}. {headline(view)}"),
        symbols(),
        rect(0, 0, width, height, "#f3e9d2"),
        drawn,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        role="img",
        font_family=FONT,
        font_weight="bold",
    )
    # A name may hold these two, which XML forbids.
    return f"{svg}\n".replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def _mat(view: View, player: PlayerView, owner: Owner) -> tuple[Markup, int]:
    drawn = [
        placed(14, 8, worker(owner), scale=0.8),
        label(player.name, 56, 30, min(22, 600 / len(player.name)), anchor="start"),
        label(player.score, _MAT - 50, 30, 26, anchor="end"),
        use("vp", _MAT - 44, 14, 30),
    ]
    stock = {kind: getattr(player, kind) for kind in (*RESOURCES, "coins")}
    stock |= {"worker": len(player.free_workers), "house": player.houses}
    for n, (icon, count) in enumerate(stock.items()):
        drawn += [use(icon, 16 + n * 72, 58, 28), label(count, 48 + n * 72, 72, 20, anchor="start")]
    height = 100
    if player.row:
        row = [placed(n * 84, 0, cards.card(each)) for n, each in enumerate(player.row)]
        row += [placed(n * 84 - 22, 84, worker(owner, str(n))) for n in player.free_workers]
        drawn.append(placed(14, height, row, scale=min(1, 6 / len(player.row))))
        height += 144
    for id in player.objectives:
        objective = view.objectives[id]
        mark = "✓" if id in player.achieved else "○"
        text = f"{mark} {title(id)}: {objective.text} ({counted(objective.vp, 'point')})"
        drawn.append(label(text, 16, height + 8, min(14, 900 / len(text)), anchor="start"))
        height += 24
    sheet = rect(0, 0, _MAT, height + 4, PAPER, rx=14, stroke=owner.colour, stroke_width=3)
    return joined([sheet, drawn]), height + 4
