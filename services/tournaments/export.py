"""Writing a tournament's archive."""

import asyncio
import io
import zipfile

import msgspec
from msgspec.structs import replace

from littletown.events.canonical import encode
from littletown.projections.standings import standings
from littletown.services.files.archive import LOG, MANIFEST, STANDINGS, Manifest, game_member
from littletown.services.files.exports import write_export
from littletown.services.tournaments.director import Director


async def write_archive(director: Director, id: str) -> bytes:
    """It holds the counted and overruled games, which have all ended, so no deal is secret."""
    referee = director.referee
    tournament, lines = await director.logs.lines(id)
    # All of this is taken before the next `await`, after which the tournament may have moved on.
    manifest = Manifest(
        "tournament", tournament.format, id, len(lines), tournament.head, referee.key.public
    )
    signed = replace(manifest, signature=referee.key.sign(manifest.message))
    rows = msgspec.json.format(msgspec.json.encode(standings(tournament)))
    games = tournament.archived_games()

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:

        def add(name: str, data: bytes) -> None:
            # With no date in it, the same tournament always gives the same file.
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o644 << 16
            zipped.writestr(info, data, zipfile.ZIP_DEFLATED)

        add(MANIFEST, encode(signed) + b"\n")
        # A thread is enough, since zlib lets go of the interpreter lock.
        await asyncio.to_thread(add, LOG, b"\n".join([*lines, b""]))
        await asyncio.to_thread(add, STANDINGS, rows + b"\n")
        for game in games:
            await asyncio.to_thread(add, game_member(game), write_export(await referee.load(game)))
    return buffer.getvalue()
