"""Takes the README's picture: the middle of a game between bots, from the seat to move."""

import io
import random
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.moves import Build
from littletown.services.bots import built_in
from littletown.services.files.exports import read_export
from tests.services.pages.visitors import Visitor, link
from tests.serving import Served


def play_to_the_middle(site):
    game, tokens = site.create(["Ada", "Ben", "Cleo"], variant="standard", seed=11)
    with site.client(site.operator) as operator:
        log = read_export(operator.log(game))
    bot = built_in("greedy", default_pack("standard"), 1)
    chance = random.Random(3)
    while True:
        state = log.table.state
        seen, name = view(log.table, state.player.name), state.player.name
        if seen.round == 3 and seen.phase == "place" and len(seen.board.workers) >= 3:
            return link(site, game, tokens[name])
        # A town with buildings in it makes the better picture.
        moves = legal_moves(state)
        builds = [move for move in moves if isinstance(move, Build) and not move.buy]
        builds = [move for move in builds if move.tile != "wheat-field" or seen.round == 2]
        move = str(chance.choice(builds) if builds else bot.choose(seen, moves))
        log.play(move)
        with site.client(tokens[name]) as seat:
            seat.move(game, move)


def main(path):
    with (
        tempfile.TemporaryDirectory() as folder,
        Served(folder) as site,
        sync_playwright() as tools,
    ):
        browser = tools.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-lcd-text"]
        )
        page = Visitor(browser, play_to_the_middle(site), device_scale_factor=1).page
        page.set_viewport_size({"width": 1440, "height": 920})
        page.locator(".answer").first.click()
        page.mouse.move(0, 0)
        picture = Image.open(io.BytesIO(page.screenshot()))
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
