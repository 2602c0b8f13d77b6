from msgspec.json import encode

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.services.store.directory import Directory
from littletown.services.store.directory.stream import STREAM, RowStream
from littletown.services.store.directory.summariser import Summariser


async def stored_rows(journal):
    """The bytes of each row in the stream, once it has caught up. A rebuild must give the same."""
    await Directory(journal).catch_up()
    stream = RowStream(journal)
    _, end = await stream.open()
    return {each.subject: each.data async for batch in stream.read(0, end) for each in batch}


async def ids(directory, limit=50, **filters):
    """The games of every page."""
    found, after = [], None
    while True:
        page = await directory.page(limit=limit, after=after, **filters)
        assert len(page.games) == limit or page.next is None
        found += [row.game for row in page.games]
        if (after := page.next) is None:
            return found


async def rebuilt(journal):
    """A directory that is made from the logs alone, with the same rows as the one before."""
    grown = await stored_rows(journal)
    await journal.connection.jetstream().delete_stream(STREAM)
    assert await stored_rows(journal) == grown
    summariser = Summariser(journal)
    assert {each: encode(await summariser.load(each)) for each in grown} == grown
    return Directory(journal)


async def seated_game(referee, players, clock=None, **options):
    """A game of Red and Blue. `players` has the player's id for some of them."""
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue"], "base", fixed_order=True, clock=clock)
    return (await referee.create(setup, pack, players=players, **options)).id
