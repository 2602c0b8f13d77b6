"""Whole HTML pages, from the templates and the files in `static`."""

from functools import cache, lru_cache
from importlib.resources import files
from string import Template

from markupsafe import Markup, escape

from littletown.services.files.markup import joined, tag
from littletown.services.pages.drawing.symbols import symbols

GAME_STYLES = ("base", "game", "board", "mats", "tray", "history", "guide")


@cache
def static_files() -> dict[str, str]:
    """Each file's text by its name. Requests look here, so no caller's text becomes a path."""
    folder = files(__package__).joinpath("static")
    return {
        file.name: file.read_text(encoding="utf-8")
        for file in folder.iterdir()
        if file.name.endswith((".js", ".css", ".svg"))
    }


def template(name: str) -> Markup:
    return Markup(files(__package__).joinpath(f"templates/{name}.html").read_text(encoding="utf-8"))


def document(title: str, head: Markup, body: Markup) -> str:
    page = Template(str(template("page")))
    return page.substitute(title=escape(title), head=head, symbols=symbols(), body=body)


@lru_cache(maxsize=64)
def served_page(name: str, styles: tuple[str, ...], depth: int) -> str:
    """A page that is the same for every caller. Its script fetches the rest from the API.

    Its links are relative, so that it works under a proxy's path prefix. `depth` is how many
    folders down its address is, and a template calls the way back up `$root`.
    """
    root = "../" * depth or "./"
    head = [
        tag("link", rel="icon", href=f"{root}static/icon.svg"),
        *(tag("link", rel="stylesheet", href=f"{root}static/{style}.css") for style in styles),
    ]
    if f"{name}.js" in static_files():
        head.append(tag("script", type="module", src=f"{root}static/{name}.js"))
    return document("Little Town", joined(head), template(name).replace("$root", root))
