"""`littletown sql`: any question, over the games as tables."""

from typing import Annotated

import typer

from littletown.cli.analysis import FromOption, opened
from littletown.cli.session import JsonOption, print_bytes, tell

SHOWN_ROWS = 1000
_CHUNK_CHARACTERS = 1024 * 1024


def sql(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="DuckDB's SQL, or - to read it from stdin.")
    ],
    source: FromOption = None,
    json: JsonOption = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Ask in SQL about games, players, moves, positions, buildings, artisans and objectives.

    `SHOW TABLES` lists all the tables, and `DESCRIBE players` one table's columns.
    """
    import sys
    import tempfile

    from littletown.services.analysis.queries import ask, write_json, write_spreadsheet
    from littletown.services.files.decoding import decode_text

    if json and csv:
        raise typer.BadParameter("give --json or --csv, not both")
    if query == "-":
        query = decode_text(sys.stdin.buffer.read())
    if not (json or csv):
        _print_table(query, source)
        return
    # Spooled, so that a slow pager doesn't keep the tables locked, and an error prints no rows.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        with opened(source) as tables:
            (write_json if json else write_spreadsheet)(spool, ask(tables.database, query))
        spool.seek(0)
        while text := spool.read(_CHUNK_CHARACTERS):
            print_bytes(text.encode())


def _print_table(query: str, source: FromOption) -> None:
    from itertools import islice

    from littletown.cli.render.analysis import print_answer
    from littletown.services.analysis.queries import ask

    with opened(source) as tables:
        answer = ask(tables.database, query)
        rows = list(islice(answer.rows, SHOWN_ROWS + 1))
    print_answer(answer.columns, rows[:SHOWN_ROWS])
    if len(rows) > SHOWN_ROWS:
        tell(f"These are the first {SHOWN_ROWS:,} rows. --csv and --json give them all.")
    elif not rows:
        tell("No rows.")
