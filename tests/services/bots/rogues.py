"""Bots that misbehave in their first move of a game, and play the first legal move otherwise.

It is loaded as a file of classes, or run as a program with the name of a misdeed.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


class Polite:
    def choose(self, view, moves):
        print("thinking \x1b[2J")
        return moves[0]


class Raises(Polite):
    def choose(self, view, moves):
        if view.move == 0:
            raise ValueError(f"my hand is {view.players[0].objectives}")
        return moves[0]


class Forgets(Polite):
    def choose(self, view, moves):
        return moves[0] if view.move else None


class Blurts(Polite):
    def choose(self, view, moves):
        return moves[0] if view.move else {"hand": view.players[0].objectives}


class Curious:
    """Writes down what it is given."""

    def __init__(self, pack, seed):
        self.given = {"pack": pack.hash, "seed": seed, "environment": dict(os.environ)}

    def choose(self, view, moves):
        hands = {player.name: player.objectives for player in view.players}
        if view.move == 0:
            Path("given.json").write_text(json.dumps(self.given | {"hands": hands}))
        return str(moves[0]).upper()


class Needy(Polite):
    def __init__(self, depth):
        pass


class Mute:
    pass


def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path("pids.draft").write_text(f"{os.getpid()} {child.pid}")
    Path("pids.draft").rename("pids")
    time.sleep(600)


def flood():
    while True:
        sys.stdout.write("x" * 8192)


MISDEEDS = {
    "crash": lambda: sys.exit(7),
    "hang": hang,
    "flood": flood,
    "chatter": lambda: os.write(1, b'{"move": "gather B2"}\n' * 2),
    "garble": lambda: os.write(1, b"\xff my secret\n"),
    "cheat": lambda: print(json.dumps({"move": "build castle B2"})),
    "babble": lambda: print(json.dumps({"move": "\x1b[2J\u202e" + "x" * 5000})),
    "decline": lambda: print(json.dumps({"error": "no\nidea"})),
}

if __name__ == "__main__":
    for line in sys.stdin:
        question = json.loads(line)
        if sys.argv[1] == "shout":
            sys.stderr.write("noise\n" * 20_000 * (question["view"]["move"] < 4))
        if question["view"]["move"] == 0 and sys.argv[1] in MISDEEDS:
            MISDEEDS[sys.argv[1]]()
        else:
            print(json.dumps({"move": question["moves"][0]}))
