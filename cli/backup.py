"""`littletown backup` and `littletown restore`."""

import sys
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.progress import showing_progress
from littletown.cli.session import run, settings, tell
from littletown.events.goods import counted, listed

if TYPE_CHECKING:
    from littletown.services.operations.backup import Contents


def backup(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", readable=False, help="The file to write; - is stdout.")
    ],
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even if it holds what the store lacks.")
    ] = False,
) -> None:
    """Write all games, players, packs and tournaments to one file. Play can go on meanwhile."""
    from littletown.services.audit.keys import existing_public_keys, key_file
    from littletown.services.operations.backup import back_up
    from littletown.services.store.broker import open_journal

    if str(file) == "-" and sys.stdout.isatty():
        raise typer.BadParameter("a backup is not text; send it to a file or a pipe")
    chosen = settings()
    key = next(iter(existing_public_keys(chosen.data_dir)), None)

    async def take() -> "Contents":
        async with open_journal(chosen) as journal:
            with showing_progress() as show:
                target = sys.stdout.buffer if str(file) == "-" else file
                progress = partial(show, "")
                return await back_up(journal, target, key=key, progress=progress, force=force)

    tell(f"Backed up {_described(run(take()))}.")
    where = f" ({key_file(chosen.data_dir)})" if key else ""
    tell(f"The file holds the deals of running games. It doesn't hold the key{where}.")


def restore(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", readable=False, help="A backup; - is stdin.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that the file is whole.")
    ] = False,
    missing: Annotated[
        bool,
        typer.Option(
            "--missing",
            help="Bring back what this store has lost, while play goes on. "
            "FILE may also be an export, or a folder or archive of them.",
        ),
    ] = False,
    reason: Annotated[
        str | None,
        typer.Option(
            "--accept-loss",
            metavar="REASON",
            help="With no FILE: give up what this store has lost, and put that on the record.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="ID", help="Accept only this id's loss. Repeatable."),
    ] = None,
) -> None:
    """Restore a backup into an empty store, or mend a store that has lost records."""
    from littletown.cli import losses

    if reason is not None:
        if file or check or missing:
            raise typer.BadParameter(
                "it goes with no FILE, --check or --missing", param_hint="--accept-loss"
            )
        losses.accept(reason, only or ())
    elif only:
        raise typer.BadParameter("it needs --accept-loss", param_hint="--only")
    elif file is None:
        raise typer.BadParameter("name a backup, or give --accept-loss", param_hint="FILE")
    else:
        path = Path("/dev/stdin") if str(file) == "-" else file
        if missing and check:
            raise typer.BadParameter("it doesn't go with --check", param_hint="--missing")
        if missing:
            losses.bring_back(path)
        else:
            _restore_all(path, check=check)


def _restore_all(file: Path, *, check: bool) -> None:
    from littletown.services.audit.keys import existing_public_keys, key_file
    from littletown.services.operations import backup as backups
    from littletown.services.store.broker import open_journal

    chosen = settings()

    async def put_back(opened: backups.Backup) -> int:
        async with open_journal(chosen) as journal:
            with showing_progress() as show:
                return await backups.restore(journal, opened, progress=partial(show, ""))

    with backups.open_backup(file) as opened:
        contents = opened.contents
        taken = datetime.fromtimestamp(contents.time // 1000, UTC)
        what = f"{_described(contents)}, as of {taken:%Y-%m-%d %H:%M:%S} UTC"
        if check:
            tell(f"The backup is whole: {what}.")
            return
        written = run(put_back(opened))
    tell(f"Restored {what}." if written else f"The store already held {what}.")
    if contents.key and contents.key not in existing_public_keys(chosen.data_dir):
        tell(
            f"Before you serve, put the key {contents.key} at {key_file(chosen.data_dir)}, "
            "or new receipts and seals will be signed with another."
        )


def _described(contents: "Contents") -> str:
    counts = {"game": contents.games, "tournament": contents.tournaments, "pack": contents.packs}
    counts |= {"player": contents.players} if contents.players else {}
    return listed(counted(count, noun) for noun, count in counts.items())
