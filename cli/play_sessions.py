"""What `play --web` keeps in the data directory, so that an open tab works after a restart."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from littletown.services.files.disk import write_whole

_FOLDER = "play-web"


class WebSession(msgspec.Struct, frozen=True):
    """`operator` is a token for `play --web` alone. `tokens` are the seats', by their names."""

    port: Annotated[int, msgspec.Meta(ge=0, le=65535)]
    operator: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{48}$")]
    tokens: dict[str, str] = {}


def recall_session(data_dir: Path, game: str | None) -> WebSession:
    """That of the game whose id starts with `game`, or else the latest, or else a new one.

    A game that was started with "Play again" has no session, and its tab is on the latest's port.
    """

    def fit(file: Path) -> tuple[bool, float]:
        return bool(game and file.stem.startswith(game.strip().lower())), file.stat().st_mtime

    with suppress(OSError, ValueError, msgspec.DecodeError):
        file = max((data_dir / _FOLDER).glob("*.json"), key=fit)
        return msgspec.json.decode(file.read_bytes(), type=WebSession)
    return WebSession(0, secrets.token_hex(24))


def keep_session(data_dir: Path, game: str, session: WebSession) -> None:
    folder = data_dir / _FOLDER
    # If this fails, so does the write, and that names the cause.
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    write_whole(folder / f"{game}.json", msgspec.json.encode(session), private=True)
