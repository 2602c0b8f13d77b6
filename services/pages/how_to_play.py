"""The game in a few paragraphs, with its pack's numbers, and a legend of the pieces' signs."""

from markupsafe import Markup

from littletown.aggregate.position.box import Box
from littletown.events.goods import counted
from littletown.services.files.markup import Content, joined, tag
from littletown.services.pages.drawing.shapes import picture, use

_LEGEND: tuple[tuple[tuple[str, ...], str, str], ...] = (
    (("wood",), "", "Wood, from a forest"),
    (("stone",), "", "Stone, from a mountain"),
    (("fish",), "", "Fish, from a lake. It is food."),
    (("wheat",), "", "Wheat, from buildings. It is food."),
    (("coins",), "", "A coin"),
    (("vp",), "", "A point"),
    (("any",), "", "Any resource that you choose"),
    (("arrow",), "", "Pay what is before it, get what is after it"),
    (("worker",), "", "Workers who are still at home"),
    (("house",), "", "Houses: how many more buildings you can put up"),
    ((), "round", "Happens at the end of each round"),
    ((), "end", "Happens at the end of the game"),
    (("worker", "house", "grass"), "/", "For each worker, own building or empty cell around it"),
)
_ARTISANS_LEGEND: tuple[tuple[tuple[str, ...], str, str], ...] = (
    (("gather",), "", "An artisan who helps to gather"),
    (("build",), "", "An artisan who helps to build"),
    (("gather", "build"), "/", "For each of your artisans of that kind"),
    (("again",), "", "Use a space once more"),
    ((), "save", "Comes off the cost of a building"),
)
_CUBES_LEGEND = ((("cube1", "cube2"), "", "The kind of the first or second cube on the card"),)


def how_to_play(box: Box) -> Markup:
    topics = _base_topics(box) | (_artisans_topics(box) if box.cards else {})
    return joined(
        [
            [tag("section", tag("h3", title), tag("p", text)) for title, text in topics.items()],
            tag("section", tag("h3", "Legend"), _legend(box)),
        ]
    )


def _base_topics(box: Box) -> dict[str, Content]:
    pack, seating = box.pack, box.seating
    toll = f"Using a rival's costs a toll of {counted(pack.toll, 'coin')}, paid to them."
    topics: dict[str, Content] = {
        "The aim": f"Have the most points after {counted(pack.rounds, 'round')}. Points come from "
        "putting up buildings, from using some of them, and from your objectives.",
        "Your turn": [
            f"You have {counted(seating.workers, 'worker')} a round, and send out one a turn. ",
            tag("b", "Gather"),
            " on an empty grass cell: each forest, mountain and lake in the eight cells around it "
            "gives a resource. Or ",
            tag("b", "build"),
            ": pay for a building from the market, put it on empty grass, and score its star. "
            f"You can put up {seating.houses} in all.",
        ],
        "Buildings and tolls": "A worker who gathers may also use each building around it once. "
        + (f"Your own cost no toll. {toll}" if pack.toll else "There are no tolls in this game."),
        "Feed your workers": [
            "When a round ends, each worker eats one fish or wheat, so you need ",
            tag("b", f"{seating.workers} food every round"),
            ". Each one who goes hungry costs you ",
            tag("b", counted(pack.hunger_penalty, "point")),
            ".",
        ],
        "Coins": f"Whenever you pay, {counted(pack.resource_price, 'coin')} can replace a "
        f"resource, food included. At the end you get 1 point for every "
        f"{counted(pack.coins_per_point, 'coin')} that you have left.",
    }
    if seating.objectives:
        topics["Secret objectives"] = (
            "The goals listed under your name are hidden from your rivals. Each scores by itself "
            "as soon as you meet it. One that you miss costs nothing."
        )
    return topics


def _artisans_topics(box: Box) -> dict[str, Content]:
    artisans = box.pack.artisans(box.variant)
    extras = []
    if artisans and artisans.cycle_price is not None:
        price = counted(artisans.cycle_price, "coin")
        extras.append(f" For {price} you can cycle a deck, to turn up its next card.")
    if _has_cubes(box):
        extras.append(
            " Some cards take a cube from your stock, which sets what they give or save from then "
            "on."
        )
    return {
        "Artisans": "Each worker stands between two places for cards, which start blank. In its "
        "turn, one card beside it can help: a Gather artisan if it gathers, a Build artisan if it "
        "builds.",
        "Hiring and upgrading": [
            "To finish a turn you may pay for one new card of that turn's kind, and score its "
            "star. Hire a level I card if you used no artisan, or upgrade one by a level. After "
            "that, no more buildings or cards can be used in the turn.",
            extras,
        ],
    }


def _has_cubes(box: Box) -> bool:
    return any(card.cubes for card in box.cards.values())


def _legend(box: Box) -> Markup:
    rows = [
        *_LEGEND,
        *(_ARTISANS_LEGEND if box.cards else ()),
        *(_CUBES_LEGEND if _has_cubes(box) else ()),
    ]
    items = [
        tag(
            "li",
            tag("b", word, [picture(24, 24, use(icon, 0, 0, 24)) for icon in icons]),
            tag("span", meaning),
        )
        for icons, word, meaning in rows
    ]
    market = (
        "A building in the market shows its cost at the top, its points in the star, and what it "
        "does at the bottom. Point at or touch any piece to read about it."
    )
    return joined([tag("p", market), tag("ul", items, class_="legend")])
