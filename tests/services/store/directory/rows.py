from littletown.services.store.directory import Directory
from littletown.services.store.directory.stream import RowStream


async def stored_rows(journal):
    """The bytes of each row in the stream, once it has caught up. A rebuild must give the same."""
    await Directory(journal).catch_up()
    stream = RowStream(journal)
    _, end = await stream.open()
    return {each.subject: each.data async for batch in stream.read(0, end) for each in batch}
