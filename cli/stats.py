"""`littletown stats`: ready answers."""

from pathlib import Path
from typing import Annotated

import typer

from littletown.cli.analysis import FromOption, opened
from littletown.cli.session import JsonOption, print_json, tell
from littletown.events.records import Variant


def stats(
    source: FromOption = None,
    variant: Annotated[
        Variant | None, typer.Option(case_sensitive=False, help="Only this variant.")
    ] = None,
    table: Annotated[
        int | None, typer.Option(min=2, max=4, metavar="N", help="Only games of N players.")
    ] = None,
    pack: Annotated[
        str | None,
        typer.Option("--pack", metavar="PACK", help="Only this pack: its name, hash or file."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player's own seats.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only games that have this player too.")
    ] = None,
    tournament: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this tournament's games.")
    ] = None,
    forks: Annotated[bool, typer.Option("--forks", help="Count finished forks too.")] = False,
    top: Annotated[
        int, typer.Option(min=0, metavar="N", help="Rows of each ranked list to print; 0 for all.")
    ] = 10,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report with charts instead.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Which seats, buildings, cards, objectives, openings and players win, and how time is used."""
    from littletown.services.analysis.sections import scope
    from littletown.services.analysis.selection import Filters
    from littletown.services.analysis.stats import statistics

    if pack is not None and pack.lower().endswith(".toml"):
        from littletown.services.files.packs import load_pack

        pack = load_pack(pack).hash[:16]
    with opened(source) as tables:
        found = statistics(
            tables, Filters(variant, table, pack, player, against, tournament, forks)
        )
    if tables.games and not found.games:
        hint = " --forks counts forks too." if found.skipped.forks else ""
        tell(f"No game is left to count: only finished ones that pass every filter are.{hint}")
    if html is not None:
        from littletown.services.analysis.report import html_report
        from littletown.services.files.disk import write_whole

        write_whole(html, html_report(found).encode(errors="replace"))
        tell(f"Wrote {html}: {' '.join(scope(found))}")
    if json:
        print_json(found)
    elif html is None:
        from littletown.cli.render.analysis import print_stats

        print_stats(found, top)
