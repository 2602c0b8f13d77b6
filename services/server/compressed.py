"""An answer's body, compressed once for any number of readers."""

import struct
import zlib
from hashlib import sha256

_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_RAW = -zlib.MAX_WBITS


class Compressed:
    """Each reader's copy may have a short `end` of its own, such as the time."""

    __slots__ = ("_crc", "_deflated", "_length", "etag")

    def __init__(self, body: bytes) -> None:
        deflater = zlib.compressobj(4, wbits=_RAW)
        self._deflated = deflater.compress(body) + deflater.flush(zlib.Z_SYNC_FLUSH)
        self._crc, self._length = zlib.crc32(body), len(body)
        self.etag = f'W/"{sha256(self._deflated).hexdigest()[:32]}"'
        """Weak, since it stands for either encoding, and for any `end`."""

    @property
    def size(self) -> int:
        """The bytes of memory that it takes, with its key in a cache."""
        return len(self._deflated) + 1024

    def plain(self, end: bytes = b"") -> bytes:
        return zlib.decompressobj(_RAW).decompress(self._deflated) + end

    def gzip(self, end: bytes = b"") -> bytes:
        """`end` goes into a last block that is stored as it is (RFC 1951, 3.2.4)."""
        block = struct.pack("<BHH", 1, len(end), len(end) ^ 0xFFFF)
        trailer = struct.pack("<II", zlib.crc32(end, self._crc), self._length + len(end))
        return b"".join([_GZIP_HEADER, self._deflated, block, end, trailer])
