import re

from littletown.projections.story import tell
from littletown.services.files.games import read_game
from tests.services.files.scoresheets.test_reading import GAMES


def test_a_story_has_names_and_no_ids():
    log = read_game(next(path for path in GAMES if path.stem == "standard-2a"))
    story = " ".join(tell(record, table, "Red") for record, table in log.steps())
    assert "hires the Gleaner as card 1" in story
    assert "The Gather I deck now shows the Fiddler." in story
    assert not re.search(r"\b[gb][1-4][a-i]\b", story)
