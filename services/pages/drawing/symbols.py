"""The artwork that drawings refer to by id. A page or file holds it once."""

import re
from functools import cache
from importlib.resources import files

from markupsafe import Markup

from littletown.services.files.markup import tag
from littletown.services.pages.drawing.buildings import building_symbols


@cache
def symbols() -> Markup:
    art = files(__package__).joinpath("art.svg").read_text(encoding="utf-8")
    drawn = re.findall(r"<symbol.*?</symbol>", art, flags=re.DOTALL)
    return tag("defs", map(Markup, drawn), building_symbols())
