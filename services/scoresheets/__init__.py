"""A game as a person writes it down. docs/scoresheets.md describes the form."""

from littletown.services.scoresheets.reading import read_scoresheet as read_scoresheet
from littletown.services.scoresheets.writing import write_scoresheet as write_scoresheet
