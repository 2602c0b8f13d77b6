"""How a server faces the public: who may sign up, its address, and whose pages may call it."""

import re
from dataclasses import dataclass

from littletown.events.errors import InvalidInput, quoted

_HOST = r"([a-z0-9._-]+|\[[0-9a-f:.]+\])(:\d{1,5})?"
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST}|\*")
_PUBLIC_URL = re.compile(rf"https?://{_HOST}(/[\w.~%/-]*)?", re.ASCII | re.IGNORECASE)
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


@dataclass(frozen=True)
class Site:
    """With `open`, visitors may become players and start games. Links start with `public_url`."""

    open: bool = False
    public_url: str | None = None
    origins: frozenset[str] = frozenset()


def read_site(open: bool, public_url: str, origins: list[str]) -> Site:
    """From settings as they were typed. Each of `origins` may be a list with commas."""
    public_url = public_url.strip().rstrip("/")
    if public_url and not _PUBLIC_URL.fullmatch(public_url):
        raise InvalidInput(
            "bad-setting",
            f"the public URL looks like https://town.example, not {quoted(public_url)}",
        )
    named = ",".join(origins).replace(",", " ").split()
    return Site(open, public_url or None, frozenset(map(_origin, named)))


def _origin(text: str) -> str:
    """As a browser writes it: in lower case, with no default port and no slash at the end."""
    origin = text.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise InvalidInput(
            "bad-setting",
            f"an origin looks like https://app.example, with no path, not {quoted(text)}",
        )
    return _DEFAULT_PORT.sub(r"\1\2", origin)
