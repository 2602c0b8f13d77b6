"""One HTML file that replays a game with no server."""

import gzip
import re
from base64 import b64encode
from hashlib import sha256

import msgspec
from markupsafe import Markup

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import View, view
from littletown.events.goods import listed
from littletown.projections.timeline import timeline
from littletown.services.files.markup import joined, tag
from littletown.services.pages.documents import GAME_STYLES, document, static_files, template
from littletown.services.pages.drawing.owners import owners
from littletown.services.pages.ending import ending
from littletown.services.pages.scene import parts

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)


def replay_html(log: Log, viewer: str | None = None, *, released: bool = False) -> str:
    """A page with what `viewer`, or a spectator, may see at each move, and nothing more."""
    views = _views(log, viewer, released)
    names = [player.name for player in views[-1].players]
    # Each drawing is stored once, next to similar ones, so that gzip compresses them well.
    drawings: dict[str, dict[str, int]] = {}
    frames = []
    for each in views:
        frame = []
        for name, markup in parts(each).items():
            known = drawings.setdefault(name, {})
            frame.append(known.setdefault(markup, len(known)))
        frames.append(frame)
    reel = {
        "drawings": {name: list(known) for name, known in drawings.items()},
        "frames": frames,
        "moments": timeline(log),
        "ending": str(ending(views[-1], log.pack)) if views[-1].status == "finished" else None,
        "owners": [owners(names)[name] for name in names],
    }
    packed = b64encode(gzip.compress(msgspec.json.encode(reel), mtime=0)).decode()

    script = _bundle("offline.js", set())
    style = "".join(static_files()[f"{name}.css"] for name in GAME_STYLES)
    icon = b64encode(static_files()["icon.svg"].encode()).decode()
    policy = (
        f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = [
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("link", rel="icon", href=f"data:image/svg+xml;base64,{icon}"),
        tag("style", Markup(style)),
        tag("script", Markup(script), type="module"),
        tag("script", packed, id="reel", type="text/plain"),
    ]
    return document(f"Little Town: {listed(names)}", joined(head), template("game"))


def _views(log: Log, viewer: str | None, released: bool) -> list[View]:
    """The view after each number of moves, the same as from `Log.at`."""
    views: list[View] = []
    for _, table in log.steps():
        if table.state and table.moves == len(views) < log.table.moves:
            views.append(view(table, viewer, released=released))
    return [*views, view(log.table, viewer, released=released)]


def _bundle(name: str, taken: set[str]) -> str:
    """A module after those that it imports, as one. Their top-level names must differ."""
    if name in taken:
        return ""
    taken.add(name)
    source = static_files()[name]
    needed = "".join(_bundle(each, taken) for each in _IMPORT.findall(source))
    return needed + re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)


def _source(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
