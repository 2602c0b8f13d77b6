"""`littletown doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import JsonOption, print_json, run, say, settings

if TYPE_CHECKING:
    from littletown.services.operations.doctor import Finding


def doctor(
    games: Annotated[
        bool, typer.Option("--games", help="Also audit every stored game and tournament.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Also store an empty entry, to prove that writes work.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Say what is wrong with this set-up. Warnings alone leave the exit code at 0."""
    from littletown.services.operations.doctor import examine

    async def visit() -> list["Finding"]:
        findings = []
        async for finding in examine(settings(), games=games, write=write):
            findings.append(finding)
            if not as_json:
                say(f"{finding.level:<7}  {finding.text}")
        return findings

    findings = run(visit())
    if as_json:
        print_json(findings)
    levels = {finding.level for finding in findings}
    raise typer.Exit(3 if "unreachable" in levels else 1 if "problem" in levels else 0)
