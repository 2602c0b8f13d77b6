"""What `help` says at the prompt."""

from rich.console import Console

from littletown.aggregate.packs.model import Pack
from littletown.cli.render.page import Page
from littletown.events.goods import counted
from littletown.events.notation import FORMS

VERBS = {
    "gather": "place a worker, and take from the terrain around it",
    "use": "use a building beside your worker",
    "build": "put up a building from the market",
    "card": "use a Gather card beside your worker",
    "hire": "take a level I card",
    "upgrade": "replace a card by the next level",
    "cycle": "pay to turn up a deck's next card",
    "feed": "feed your workers; alone, it gives fish first",
    "end": "close your turn",
}
COMMANDS = {
    "moves": "the legal moves; `moves build` lists only those",
    "hint": "what the search bot would play",
    "show": "the whole position",
    "objectives": "your secret objectives",
    "log": "the last moves, in words",
    "help": "moves and commands",
    "resign": "give up this game",
    "quit": "leave; the game is kept",
}
_ARTISANS = ("card", "hire", "upgrade", "cycle")


def print_help(console: Console, pack: Pack, artisans: bool) -> None:
    page = Page(console)
    page.paragraph(
        [
            (
                f"The most points after {counted(pack.rounds, 'round')} win. In each turn, gather "
                "or build. After each round every worker eats a fish or a wheat, or you lose "
                f"{counted(pack.hunger_penalty, 'point')}. Another player's building costs "
                f"{counted(pack.toll, 'coin')} to use.",
                "",
            )
        ]
    )
    page.heading([("Moves", "bold")])
    for verb, form in FORMS.items():
        if artisans or verb not in _ARTISANS:
            page.paragraph([(form if artisans else _plain(form), "cyan")], indent=2, hang=2)
            page.paragraph([(VERBS[verb], "")], indent=6)
    page.add()
    page.paragraph(
        [
            (
                "L lists resources, as in `2 wood fish`, and `buy` pays "
                f"{counted(pack.resource_price, 'coin')} for each. Put commas between several "
                "moves: `gather D2, use C2, end`. A move that is your only one is made for you.",
                "",
            )
        ]
    )
    page.heading([("Commands", "bold")])
    page.table([[(command, "cyan")], [(meaning, "")]] for command, meaning in COMMANDS.items())
    page.print()


def _plain(form: str) -> str:
    for clause in (" [from N]", " [card N]", " [option K]", " [less L]"):
        form = form.replace(clause, "")
    return form
