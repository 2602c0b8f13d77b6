"""`littletown pack`: export, check and show the numbers of the game."""

from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from littletown.aggregate.packs.export import pack_text
from littletown.aggregate.packs.layers import Layer
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.stand_ins import stand_ins
from littletown.aggregate.packs.tags import tag_warnings
from littletown.aggregate.position.setup import as_variant
from littletown.cli.session import JsonOption, print_json, tell
from littletown.events.errors import InvalidInput, quoted
from littletown.events.goods import counted, listed
from littletown.events.records import VARIANTS, Variant
from littletown.services.files.disk import write_whole
from littletown.services.files.games import read_game
from littletown.services.files.packs import load_pack, pack_layers

app = typer.Typer(help="Load the values from your own box.", no_args_is_help=True)

_SHORT_HASH = 12

PackOrGame = Annotated[
    str,
    typer.Argument(metavar="PACK", help="base, artisans, a pack's file, or a game's .jsonl file."),
]


@app.command()
def export(
    source: PackOrGame = "artisans",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
) -> None:
    """Write a commented copy of a pack to edit."""
    data = pack_text(_pack_of(source)).encode()
    if output is None or str(output) == "-":
        typer.echo(data, nl=False)
        return
    if not force and _would_lose(output, data):
        raise InvalidInput(
            "file-exists",
            f"{quoted(str(output), 200)} exists and may hold your edits; "
            "name another file, or add --force",
        )
    write_whole(output, data)
    tell(f"Wrote {output}. Edit it, then run `littletown pack check` on it.")


@app.command()
def check(source: PackOrGame, as_json: JsonOption = False) -> None:
    """Check that a pack can be played, and count the stand-ins left in it."""
    pack = _pack_of(source)
    extended = [] if _is_a_game(source) else pack_layers(source)[-2::-1]
    left = stand_ins(pack)
    warnings = list(tag_warnings(pack))
    if as_json:
        report = {
            "name": pack.name,
            "hash": pack.hash,
            "extends": [layer.source for layer in extended],
            "variants": _variants(pack),
            "stand_ins": len(left),
            "stand_in_entries": left,
            "warnings": warnings,
        }
        print_json(report)
        return
    typer.echo(f"The pack {quoted(pack.name)} is valid. Its hash is {pack.hash[:_SHORT_HASH]}.")
    if extended:
        typer.echo(f"It extends {', which extends '.join(map(_called, extended))}.")
    typer.echo(f"It plays {listed(_variants(pack))}, in {counted(pack.rounds, 'round')}.")
    typer.echo(f"{counted(len(left), 'stand-in')} left{':' if left else '.'}")
    for section, entries in groupby(left, key=lambda entry: entry.rpartition(".")[0]):
        ids = [entry.rpartition(".")[2] for entry in entries]
        line = f"  {section} ({len(ids)}): {', '.join(ids)}"
        typer.echo(fill(line, 80, subsequent_indent="    ", break_on_hyphens=False))
    for warning in warnings:
        typer.echo(f"Warning: {warning}.")
    if warnings:
        typer.echo("To have tags follow from effects, put `automatic_tags = true` at the top of")
        typer.echo("the file, and delete the buildings' `tags`.")


@app.command()
def show(
    source: PackOrGame = "artisans",
    variant: Annotated[
        str | None, typer.Option(metavar="V", help="Only what base, standard or advanced uses.")
    ] = None,
) -> None:
    """Print a pack as reference cards."""
    from littletown.cli.pack_cards import print_cards

    pack = _pack_of(source)
    chosen = None if variant is None else as_variant(variant)
    if chosen and chosen not in _variants(pack):
        raise InvalidInput(
            "bad-variant", f"the pack {quoted(pack.name)} has no cards for the {chosen} variant"
        )
    print_cards(pack, [chosen] if chosen else _variants(pack))


def _is_a_game(source: str) -> bool:
    return source.lower().endswith(".jsonl")


def _pack_of(source: str) -> Pack:
    return read_game(Path(source)).pack if _is_a_game(source) else load_pack(source)


def _variants(pack: Pack) -> list[Variant]:
    return [variant for variant in VARIANTS if variant == "base" or pack.artisans(variant)]


def _called(layer: Layer) -> str:
    return f"the built-in {layer.source}" if layer.built_in else layer.source


def _would_lose(path: Path, data: bytes) -> bool:
    try:
        size = path.stat().st_size if path.is_file() else 0
        return size > 0 and (size != len(data) or path.read_bytes() != data)
    except OSError:
        return False
