"""The colours and SVG shapes that all drawings share."""

from markupsafe import Markup

from littletown.services.files.markup import Attribute, Content, tag

INK = "#3b2a1e"
PAPER = "#fff8e7"
FONT = "'Trebuchet MS', 'Segoe UI', 'Liberation Sans', system-ui, sans-serif"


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
    """A drawing inside a page. Screen readers skip it, so its parent needs a label."""
    box = f"0 0 {width:g} {height:g}"
    return tag("svg", content, viewBox=box, aria_hidden="true", **attributes)
