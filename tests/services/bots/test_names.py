import re
from typing import get_args

from littletown.services.bots.built_ins import BUILT_IN, QUICK
from littletown.services.client.wire import BotName
from littletown.services.pages.documents import static_files


def test_the_api_and_the_pages_know_every_built_in_bot():
    script = static_files()["seating.js"]
    assert get_args(BotName) == BUILT_IN
    assert tuple(re.findall(r'(\w+): "\w+ bot"', script)) == BUILT_IN
    assert set(re.findall(r'bot === "(\w+)"', script)) == set(BUILT_IN) - set(QUICK)
