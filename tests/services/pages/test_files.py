"""`show --svg`, `replay --html` and `play --web`."""

import base64
import gzip
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit
from xml.etree import ElementTree

from playwright.sync_api import expect

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events.records import Clock
from littletown.services.client.blocking import Client
from littletown.services.files.exports import write_export
from littletown.services.pages.drawing.buildings import title
from littletown.services.pages.replay_file import replay_html
from tests.commands import LITTLETOWN, run
from tests.games import DATA, expected, random_log

SHEET = DATA / "games/standard-4a.txt"


def test_the_replay_file_needs_nothing_else(visit, tmp_path):
    file = tmp_path / "replay.html"
    run("replay", SHEET, "--html", file)
    assert file.stat().st_size < 200_000
    asked = []
    viewer = visit(
        f"{file.as_uri()}#move=3",
        offline=True,
        prepare=lambda page: page.on("request", lambda request: asked.append(request.url)),
    )
    viewer.is_at(3, 152)
    viewer.page.keyboard.press("ArrowRight")
    viewer.is_at(4, 152)
    viewer.press("To the latest move")
    viewer.sees(".progress", "Game over")
    scores = [str(after[0]) for after in expected(SHEET)["moves"][-1]["after"]]
    expect(viewer.page.locator(".mat .score")).to_have_text(scores)
    expect(viewer.page.locator("#chart polyline")).to_have_count(4)
    viewer.press("Result")
    viewer.sees(".ending", "Putting up buildings")
    viewer.press("See the board")
    viewer.page.locator("#story li", has_text="The game is dealt").click()
    viewer.is_at(0, 152)
    expect(viewer.page.locator(".mat .objectives li")).to_have_count(8)
    viewer.page.go_back()
    viewer.is_at(152)
    assert len(asked) == 1


def unpacked(page):
    packed = re.search(r'type="text/plain">([^<]*)<', page)[1]
    return page + gzip.decompress(base64.b64decode(packed)).decode()


def test_the_replay_file_has_the_clocks_as_they_stood():
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue"], "base", clock=Clock(3_605_000, 0))
    log = Log.create("0" * 12, setup, pack, "0" * 64)
    log.play("gather B2")
    log.play("end", 3_540_500)
    assert set(re.findall(r"data-clock=[^>]*>([^<]*)", unpacked(replay_html(log)))) == {
        "1:00:05",
        "1:05",
    }


def test_the_replay_of_a_running_game_holds_only_its_viewers_hand():
    log = random_log(2, "standard", moves=20)
    content = unpacked(replay_html(log, "Red"))
    assert log.table.created.secret not in content
    for player in log.table.state.players:
        shown = {f"<b>{title(id)}</b>" in content for id in player.hand}
        assert shown == {player.name == "Red"}


def test_a_position_is_one_svg_that_stands_alone(tmp_path):
    log = random_log(4, "advanced", 3, moves=60)
    (tmp_path / "game.jsonl").write_bytes(write_export(log))
    text = run("show", tmp_path / "game.jsonl", "--svg").stdout
    elements = list(ElementTree.fromstring(text).iter())
    used = {element.get("href") for element in elements} - {None}
    assert used <= {f"#{element.get('id')}" for element in elements}
    assert used >= {f"#tile-{lot.tile}" for lot in log.table.state.lots.values()}
    assert not re.search(r"\bvp\b", " ".join(element.text or "" for element in elements))
    assert "--json" in run("show", SHEET, "--svg", "--json", code=2).stderr


@contextmanager
def playing_in_browser(opener, *options):
    """Gives the link that `play --web` prints and opens."""
    command = [*LITTLETOWN, "play", "--web", *options]
    environment = os.environ | {"BROWSER": str(opener)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            told, opened = sorted(process.stdout.readline().split() for _ in range(2))
            assert (told[0], opened) == ("Ada:", ["opened", told[1]])
            yield told[1]
        finally:
            process.terminate()
    assert process.returncode == 0


def test_one_command_opens_a_game_whose_tab_outlives_a_restart(visit, tmp_path):
    opener = tmp_path / "browser"
    opener.write_text(f"#!{sys.executable}\nimport sys\nprint('opened', sys.argv[1], flush=True)\n")
    opener.chmod(0o755)
    with playing_in_browser(opener, "--players", "Ada", "--bots", "random", "--seed", "1") as link:
        ada = visit(link, refusals=True)
        ada.page.wait_for_selector(".cells .lit")
        assert "#" not in ada.page.url
    ada.was_told("can't be reached")
    address = urlsplit(link)
    game = address.path.rpartition("/")[2]
    with playing_in_browser(opener, game[:6]) as again:
        assert again == link
        expect(ada.page.locator("#notice")).to_be_empty()
        with Client(f"http://{address.netloc}", link.rpartition("=")[2]) as client:
            while (view := client.view(game)).to_move == "Ada":
                client.move(game, client.moves(game)[0], at=view.move)
        ada.sees("#story", "Ada gathers")
        ada.page.close()
    with (
        socket.create_server(("127.0.0.1", address.port)),
        playing_in_browser(opener, game) as elsewhere,
    ):
        assert urlsplit(elsewhere).port != address.port
        assert urlsplit(elsewhere).fragment == address.fragment
