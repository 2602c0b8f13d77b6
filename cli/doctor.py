"""`littletown doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import JsonOption, print_json, run, say, settings

if TYPE_CHECKING:
    from littletown.services.operations.doctor import Finding


def doctor(
    games: Annotated[
        bool, typer.Option("--games", help="Also audit every stored game, tournament and player.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Also store an empty entry, to prove that writes work.")
    ] = False,
    receipt_files: Annotated[
        list[Path] | None,
        typer.Option(
            "--receipt",
            metavar="FILE",
            help="Receipts whose records the store must have. Repeatable.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say what is wrong with this set-up. Warnings alone leave the exit code at 0."""
    from littletown.services.audit.receipts import read_receipts
    from littletown.services.operations.doctor import examine

    receipts = [receipt for file in receipt_files or () for receipt in read_receipts(file)]

    async def visit() -> list["Finding"]:
        findings = []
        async for finding in examine(settings(), games=games, write=write, receipts=receipts):
            findings.append(finding)
            if not as_json:
                say(f"{finding.level:<7}  {finding.text}")
        return findings

    findings = run(visit())
    if as_json:
        print_json(findings)
    levels = {finding.level for finding in findings}
    raise typer.Exit(3 if "unreachable" in levels else 1 if "problem" in levels else 0)
