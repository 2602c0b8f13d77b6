"""A game as a person writes it down. docs/scoresheets.md describes the form."""

from littletown.services.scoresheets.reading import read_scoresheet
from littletown.services.scoresheets.writing import write_scoresheet

__all__ = ["read_scoresheet", "write_scoresheet"]
