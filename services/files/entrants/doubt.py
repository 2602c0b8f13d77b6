"""A question about an entrants file that only its owner can answer."""

from typing import Literal, NamedTuple

from littletown.events.errors import InvalidInput, quoted

Option = Literal["name_column", "encoding", "sheet"]


class Suggestion(NamedTuple):
    value: str
    """What to give as the option: a heading, an encoding or a sheet's name."""
    sample: list[str]
    """A few cells, as this choice reads them."""


class Doubt(NamedTuple):
    option: Option
    """The argument of `read_entrants` that settles it."""
    code: str
    question: str
    choices: list[Suggestion]

    def __str__(self) -> str:
        lines = (
            f"  {quoted(value)}: {', '.join(map(quoted, sample)) or 'empty'}"
            for value, sample in self.choices
        )
        return "\n".join([self.question, *lines])


class InDoubt(InvalidInput):
    """Carries a doubt up to `read_entrants`, which returns it."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt.code, str(doubt))
        self.doubt = doubt
