"""Whose piece it is: each player has a colour, and also letters and a hat that nobody shares."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from littletown.services.files.markup import Attribute, tag
from littletown.services.pages.drawing.shapes import INK, label, placed

# A player who is named for a colour gets it.
_COLOURS = {
    "red": "#c8372d",
    "blue": "#2563c0",
    "purple": "#8344b5",
    "gold": "#e8a817",
    "green": "#1f7a3f",
    "yellow": "#f5cd2f",
    "orange": "#c25400",
    "pink": "#c23a82",
    "black": "#33363b",
}
_PALE = (_COLOURS["gold"], _COLOURS["yellow"])
_BODY = (
    "M20 9a8 8 0 0 1 6 13c6 1 12 4 12 8c0 3-4 3-7 2l4 14c0 2-1 2-3 2h-8l-4-4l-4 4h-8"
    "c-2 0-3 0-3-2l4-14c-3 1-7 1-7-2c0-4 6-7 12-8a8 8 0 0 1 6-13z"
)
_HATS = (
    "M7 14q13-4 26 0q-2-4-6-4q-1-6-7-6t-7 6q-4 0-6 4z",
    "M10 14l10-13l10 13z",
    "M9 14v-3h4v-9h14v9h4v3z",
    "M12 14l-2-11l6 5l4-6l4 6l6-5l-2 11z",
)


class Owner(Struct, frozen=True):
    """How one player's pieces look. `ink` is legible on `colour`. `hat` counts from 0."""

    name: str
    colour: str
    ink: str
    letters: str
    hat: int


def owners(names: Sequence[str]) -> dict[str, Owner]:
    """Each player's look. It ignores the turn order, so that no colour changes at the deal."""
    ordered = sorted(names)
    spare = dict(_COLOURS)
    named = {name: spare.pop(name.casefold(), None) for name in ordered}
    others = iter(spare.values())
    looks = {}
    for hat, (name, letters) in enumerate(zip(ordered, _letters(ordered), strict=True)):
        colour = named[name] or next(others)
        looks[name] = Owner(name, colour, INK if colour in _PALE else "#fff", letters, hat)
    return looks


def _letters(names: Sequence[str]) -> list[str]:
    """Never a letter with a digit, which would read as a cell."""
    initials = [name[0].upper()[0] for name in names]
    for extras in ([name[1:2] for name in names], [name[-1].lower()[0] for name in names]):
        longer = [
            initial if initials.count(initial) == 1 else _joined(initial, extra.strip())
            for initial, extra in zip(initials, extras, strict=True)
        ]
        if len(set(longer)) == len(names):
            return longer
    return [initial + extra for initial, extra in zip(initials, "abcd", strict=False)]


def _joined(initial: str, extra: str) -> str:
    return extra if extra.isdigit() else initial + extra


def worker(owner: Owner, text: str | None = None) -> Markup:
    """40 wide and 50 high. It wears the owner's letters, unless given other `text`."""
    outline: dict[str, Attribute] = {"stroke_width": 1.6, "stroke_linejoin": "round"}
    text = text or owner.letters
    return tag(
        "g",
        tag("path", d=_BODY, fill=owner.colour, stroke=owner.ink, **outline),
        tag("path", d=_HATS[owner.hat], fill="#f6dc9a", stroke=INK, **outline),
        label(text, 20, 33, 17 if len(text) == 1 else 13, owner.ink),
    )


def house(owner: Owner) -> Markup:
    """32 wide and high."""
    return tag(
        "g",
        tag(
            "path",
            d="M16 1.5L31 13h-3v17.5H4V13H1z",
            fill=owner.colour,
            stroke="#fff",
            stroke_width=1.8,
            stroke_linejoin="round",
        ),
        placed(
            16, 19.5, label(owner.letters, 0, 0, 18 if len(owner.letters) == 1 else 14, owner.ink)
        ),
    )
