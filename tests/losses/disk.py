"""What a disk may do to the files of a nats-server that is not running."""

from pathlib import Path


def block(folder):
    """The journal's newest block file, under a server's folder."""
    blocks = Path(folder).glob("jetstream/*/streams/LITTLETOWN/msgs/*.blk")
    return max(blocks, key=lambda path: int(path.stem))


def flip(folder, offset, bit=0):
    data = bytearray(block(folder).read_bytes())
    data[offset] ^= 1 << bit
    block(folder).write_bytes(data)


def cut(folder, offset):
    with block(folder).open("r+b") as file:
        file.truncate(offset)


def offset_of(folder, data):
    """The middle of the last message with these bytes."""
    return block(folder).read_bytes().rindex(data) + len(data) // 2
