"""One pass over the product with no test tools installed, for `scripts/test-lowest`."""

import os
import pkgutil
import tempfile
from importlib import import_module

from tests.commands import run, run_json
from tests.serving import Served


def import_every_module():
    for layer in ("services", "cli"):
        package = import_module(f"littletown.{layer}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


def play_the_demo_and_query_it():
    assert "<bool>" not in run("show", "--help").stdout
    run("demo")
    [row] = run_json("sql", "select now() as asked, count(*) as moves from moves")
    assert row["asked"].startswith("20") and row["moves"] > 50, row


def serve_a_game(folder):
    with Served(folder) as server:
        game, tokens = server.create()
        with server.client(tokens["Red"]) as red, server.client(tokens["Blue"]) as blue:
            while (view := red.view(game)).to_move:
                client = red if view.to_move == "Red" else blue
                client.move(game, client.moves(game)[0], view.move)
        assert view.phase == "over", view.phase
        with server.http() as http:
            assert "<svg" in http.get(f"/games/{game}").raise_for_status().text
            assert "littletown_" in http.get("/metrics").raise_for_status().text
        assert server.stop() == 0 and "Traceback" not in server.stderr(), server.stderr()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        for name in [name for name in os.environ if name.startswith("LITTLETOWN_")]:
            if name != "LITTLETOWN_NATS_SERVER":
                del os.environ[name]
        os.environ["LITTLETOWN_DATA_DIR"] = data
        import_every_module()
        play_the_demo_and_query_it()
        serve_a_game(data)
    print("The demo, a query and a served game work.")
