"""Keys and signatures are stored in one spelling, and a record with another could not be read."""

import re

from littletown.events.errors import Forbidden
from littletown.services.audit.keys import check_key

_HEX = re.compile("[0-9a-f]*")


def check_spelling(key: str, signature: str) -> None:
    """Verifying a signature is not enough, as it also reads capitals and spaces."""
    if not _HEX.fullmatch(key + signature):
        check_key(key)
        raise Forbidden("bad-signature", "a signature is 128 hexadecimal digits, in lower case")
