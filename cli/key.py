"""`littletown key`."""

from pathlib import Path
from typing import Annotated

import typer

from littletown.cli.session import settings, tell


def key(
    every: Annotated[
        bool, typer.Option("--all", help="Also print the keys that it replaced, newest first.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make a new key. Old games can still be verified.")
    ] = False,
) -> None:
    """Print the public half of the key that signs receipts and seals."""
    from littletown.services.audit.keys import key_file, public_keys, replace_key

    data_dir = settings().data_dir
    if replace:
        replace_key(data_dir)
        tell(
            "The key is replaced. Restart any running referee, and publish `littletown key --all`: "
            "older games are signed by the older keys."
        )
    keys = public_keys(data_dir)
    warn_if_readable(key_file(data_dir))
    print(*keys if every else keys[:1], sep="\n")


def warn_if_readable(path: Path) -> None:
    if path.stat().st_mode & 0o044:
        tell(f"Warning: others can read {path}. Run `chmod 600` on it.")
