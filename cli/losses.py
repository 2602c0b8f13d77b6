"""`littletown restore --missing` and `littletown restore --accept-loss`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from littletown.cli.session import run, settings, tell
from littletown.events.errors import InvalidInput
from littletown.events.goods import counted

if TYPE_CHECKING:
    from littletown.services.operations.losses import Inspection, Mended


def bring_back(file: Path) -> None:
    from littletown.services.files.walk import find_games
    from littletown.services.operations import losses
    from littletown.services.operations.backup import Backup, open_backup
    from littletown.services.store.broker import open_journal
    from littletown.services.store.broker.losses import owner

    async def mend(backup: Backup | None) -> "Mended":
        async with open_journal(settings()) as journal:
            if backup:
                return await losses.mend_from_backup(journal, backup)
            return await losses.mend_from_exports(journal, find_games(str(file)))

    with ExitStack() as stack:
        try:
            backup = None if file.is_dir() else stack.enter_context(open_backup(file))
        except InvalidInput as error:
            # A pipe can't be read a second time, as an export.
            if error.code != "not-a-backup" or not file.is_file():
                raise
            backup = None
        mended = run(mend(backup))
    for subject, count in mended.restored.items():
        tell(f"Brought back {counted(count, 'message')} of {owner(subject)}.")
    for why in mended.refused:
        tell(f"Not used for {why}.")
    if not mended.restored:
        tell("Nothing was brought back.")
    _report(mended.left, failed=bool(mended.refused))


def accept(reason: str, only: Sequence[str]) -> None:
    from littletown.services.operations.losses import accept_losses, inspect
    from littletown.services.store.broker import open_journal

    async def give_up() -> "Inspection":
        async with open_journal(settings()) as journal:
            for outcome in await accept_losses(journal, reason, only):
                tell(f"{outcome[0].upper()}{outcome[1:]}.")
            return await inspect(journal)

    _report(run(give_up()))


def _report(left: "Inspection", *, failed: bool = False) -> None:
    from littletown.services.operations.doctor.losses import losses_in_words

    for text in losses_in_words(left):
        tell(f"Still open: {text}.")
    if left.sound:
        tell("No loss is open.")
    raise typer.Exit(1 if failed or not left.sound else 0)
