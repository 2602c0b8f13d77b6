"""The one way to build HTML and SVG. Whatever is not `Markup` is escaped, and so stays text."""

from collections.abc import Iterable

from markupsafe import Markup, escape

Content = str | int | Iterable["Content"] | None
Attribute = str | float | None

_VOID = frozenset({"br", "img", "input", "link", "meta"})
"""HTML elements that have no content and no end tag."""


def tag(name: str, /, *children: Content, **attributes: Attribute) -> Markup:
    """`class_` and `aria_label` become `class` and `aria-label`. None leaves an attribute out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    rest = "" if name in _VOID else f"{joined(children)}</{name}>"
    return Markup(f"<{name}{written}>{rest}")


def joined(content: Content) -> Markup:
    if content is None:
        return Markup()
    if isinstance(content, str | int):
        return escape(content)
    return Markup("".join(map(joined, content)))


def _value(value: str | float) -> str:
    return str(escape(value)) if isinstance(value, str) else f"{round(value, 1):g}"
