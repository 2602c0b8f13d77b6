"""Elements of SVG and HTML, in which whatever is not `Markup` stays text."""

from collections.abc import Iterable

from markupsafe import Markup, escape

INK = "#3b2a1e"
PAPER = "#fff8e7"
FONT = "'Trebuchet MS', 'Segoe UI', 'Liberation Sans', system-ui, sans-serif"

Content = str | int | Iterable["Content"] | None
Attribute = str | float | None


def tag(name: str, /, *content: Content, **attributes: Attribute) -> Markup:
    """`class_` and `aria_label` become `class` and `aria-label`. None leaves an attribute out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{joined(content)}</{name}>")


def joined(content: Content) -> Markup:
    if content is None:
        return Markup()
    if isinstance(content, str | int):
        return escape(content)
    return Markup("".join(map(joined, content)))


def _value(value: str | float) -> str:
    return str(escape(value)) if isinstance(value, str) else f"{round(value, 1):g}"


def use(symbol: str, x: float, y: float, width: float, height: float | None = None) -> Markup:
    return tag("use", href=f"#{symbol}", x=x, y=y, width=width, height=height or width)


def rect(x: float, y: float, width: float, height: float, fill: str, **more: Attribute) -> Markup:
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, **more)


def label(
    text: str | int, x: float, y: float, size: float, fill: str = INK, anchor: str = "middle"
) -> Markup:
    """`y` is the middle of the line."""
    return tag("text", text, x=x, y=y + size * 0.35, font_size=size, fill=fill, text_anchor=anchor)


def placed(x: float, y: float, *content: Content, scale: float = 1) -> Markup:
    return tag("g", content, transform=f"translate({x:.5g} {y:.5g}) scale({scale:.3g})")


def picture(width: float, height: float, *content: Content, **attributes: Attribute) -> Markup:
    """A drawing inside a page. Whatever holds it says in words what it shows."""
    box = f"0 0 {width:g} {height:g}"
    return tag("svg", content, viewBox=box, aria_hidden="true", **attributes)
