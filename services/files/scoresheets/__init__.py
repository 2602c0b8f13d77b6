"""A game as a person writes it down. docs/scoresheets.md describes the form."""

from littletown.services.files.scoresheets.reader import read_scoresheet as read_scoresheet
from littletown.services.files.scoresheets.writer import write_scoresheet as write_scoresheet
