"""Names and other text that people type."""

import unicodedata
from collections.abc import Mapping

from littletown.events import limits
from littletown.events.errors import InvalidInput, quoted

# These reorder the text around them, so one name could disguise another line.
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def check_text(text: str, what: str, most: int) -> str:
    """One line of text, with its spaces tidied. `what` names the text in a refusal."""
    if len(text) > 8 * most:
        raise InvalidInput("too-long", f"{what} {quoted(text)} is over {most} characters")
    _check_no_controls(text, what)
    tidy = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(tidy) > most:
        raise InvalidInput("too-long", f"{what} {quoted(tidy)} is over {most} characters")
    if all(unicodedata.category(char) in ("Cf", "Zs") for char in tidy):
        raise InvalidInput("bad-text", f"{what} is empty")
    return tidy


def check_name(name: str) -> str:
    """A player's or a tournament's name as it is stored."""
    return check_text(name, "the name", limits.NAME_LENGTH)


def check_metadata(metadata: Mapping[str, str]) -> None:
    """Metadata belongs to the operator's programs, so it is stored as given and never tidied."""
    if len(metadata) > limits.METADATA_ITEMS:
        raise InvalidInput("too-long", f"metadata has at most {limits.METADATA_ITEMS} keys")
    for key, value in metadata.items():
        if not key:
            raise InvalidInput("bad-text", "a metadata key is empty")
        for text, what, most in (
            (key, "the metadata key", limits.METADATA_KEY_LENGTH),
            (value, "the metadata value", limits.METADATA_VALUE_LENGTH),
        ):
            if len(text) > most:
                raise InvalidInput("too-long", f"{what} {quoted(text)} is over {most} characters")
            _check_no_controls(text, what)


def name_key(name: str) -> str:
    """What two spellings of one name share, whatever their case, spacing or accents' encoding."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def _check_no_controls(text: str, what: str) -> None:
    for char in text:
        if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTION_CONTROLS:
            raise InvalidInput("bad-text", f"{what} {quoted(text)} has a control character")
