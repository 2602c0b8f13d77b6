"""What only a real process shows: races, signals, pipes, terminals and the shell."""

import fcntl
import json
import os
import pty
import re
import select
import shlex
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import pytest

from littletown.cli.main import COMMANDS
from littletown.services.store.broker.program import find_server
from tests.cli.terminal import BASE, STANDARD
from tests.commands import LITTLETOWN, run
from tests.servers import free_port

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc or /dev/full")


@contextmanager
def started(*args, **options):
    with subprocess.Popen([*LITTLETOWN, *map(str, args)], **{**PIPES, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


def working_in(folder):
    """The processes whose folder is under this one, as an embedded server's is."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent.name] if link.readlink().is_relative_to(folder) else []
        except OSError:
            continue
    return found


@linux
def test_twenty_processes_race_for_one_turn(files_only, settings):
    game = files_only.new()
    moves = files_only.json("moves", game)[:20]
    racers = [subprocess.Popen([*LITTLETOWN, "move", game, move], **PIPES) for move in moves]
    said = [racer.communicate(timeout=170) for racer in racers]
    codes = [racer.returncode for racer in racers]

    assert sorted(codes) == [0] + [1] * 19, said
    assert working_in(settings.data_dir) == []
    for code, (out, err) in zip(codes, said, strict=True):
        if code:
            assert out == ""
            assert re.fullmatch(
                r"littletown: .*(someone else moved first|has placed a worker).*\n", err
            )
    assert [line["played"] for line in files_only.lines("replay", game)] == [moves[codes.index(0)]]


@linux
def test_follow_tells_moves_as_they_come_and_stops_at_ctrl_c(files_only, settings):
    game = files_only.new()
    with started("log", game, "--follow", "--json") as follower:
        kinds = [json.loads(follower.stdout.readline())["kind"] for _ in range(2)]
        assert kinds == ["created", "dealt"]
        assert working_in(settings.data_dir)
        files_only("move", game, "gather B2")
        assert json.loads(follower.stdout.readline())["played"] == "gather B2"
        follower.send_signal(signal.SIGINT)
        assert follower.communicate(timeout=60) == ("", "")
        assert follower.returncode == 130
    assert working_in(settings.data_dir) == []


def test_follow_ends_with_the_game(cli):
    game = cli.id("import", BASE)
    assert cli("log", game, "--follow").out == cli("log", game).out


def test_the_demo_suggests_commands_that_work_as_printed(cli, settings, tmp_path, monkeypatch):
    program = Path(sys.executable).with_name("littletown")
    bare = {**os.environ, "PATH": os.defpath, "LITTLETOWN_DATA_DIR": str(tmp_path / "other")}
    bare["LITTLETOWN_NATS_SERVER"] = str(find_server())
    options = {"env": bare, "cwd": tmp_path, "capture_output": True, "text": True, "check": True}
    demo = subprocess.run([program, "demo", "--data-dir", settings.data_dir], **options)
    assert "stand-in" in demo.stderr
    fork, game = cli.json("list")
    assert (game["variant"], game["status"], fork["status"]) == ("standard", "finished", "playing")
    assert max(player["score"] for player in game["players"]) > 10

    commands = [line for line in demo.stdout.splitlines() if line.startswith(f"  {program} ")]
    assert [shlex.split(command)[3] for command in commands][-2:] == ["verify", "play"]
    subprocess.run(commands[0], shell=True, **options)
    monkeypatch.chdir(tmp_path)
    for command in commands[1:-1]:
        cli(*shlex.split(command)[1:])
    assert cli.json("show", fork["game"])["move"] == fork["move"] + 2


def test_replay_steps_with_the_keys(files_only):
    second = next(v["move"] for v in files_only.lines("replay", STANDARD) if v["round"] == 2)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def sees(text):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 65536)

    with started("replay", STANDARD, **ends, env={**os.environ, "TERM": "xterm"}) as process:
        sees(b" 0/159")
        # Only what changed is drawn again, so each step is followed by Ctrl-L.
        for keys, position in [(b"\x1b[C\x1b[C", 2), (b"\x1b[D", 1), (b"G", 159), (b"gN", second)]:
            os.write(ours, keys + b"\x0c")
            sees(b" %d/159" % position)
        os.write(ours, b"q")
        sees(b"\x1b[?1049l")
        assert process.wait(60) == 0
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("args", [["show"], ["replay", "--json"]], ids=" ".join)
def test_a_closed_pipe_ends_a_command_in_silence(args):
    reading, writing = os.pipe()
    os.close(reading)
    with started(*args, BASE, stdout=writing, env={**os.environ, "PYTHONUNBUFFERED": ""}) as done:
        os.close(writing)
        assert (done.stderr.read(), done.wait()) == ("", 1)


@linux
@pytest.mark.parametrize("command", ["show", "export"])
def test_a_full_disk_gets_one_line(command):
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with (
        Path("/dev/full").open("w") as full,
        started(command, BASE, stdout=full, env=buffered) as p,
    ):
        assert re.fullmatch("littletown: .*No space left on device\n", p.stderr.read())
        assert p.wait() == 1


@linux
def test_any_file_name_works_on_any_terminal(tmp_path):
    file = tmp_path / os.fsdecode(b"caf\xe9.txt")
    file.write_text("players: Zoë, 山田\nZoë: gather B2\n", encoding="utf-8")
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert "Zoe gathers at B2" in run("replay", file, env=ascii_only).stdout


def test_a_data_directory_that_cannot_be_made_is_named(files_only):
    assert str(BASE) in files_only.refusal("new", "--players", "A,B", "--data-dir", BASE / "data")


def test_a_server_that_is_down_is_exit_3(files_only):
    url = f"nats://127.0.0.1:{free_port()}"
    assert url in files_only.refusal("--nats", url, "import", BASE, STANDARD, code=3)


def test_the_frame(files_only):
    assert files_only("--version").out == f"littletown {version('littletown')}\n"
    assert "Did you mean 'show'" in files_only.refusal("shwo", code=2)
    assert "--at" in files_only.refusal("show", BASE, "--at", "²", code=2)
    help = files_only("--help").out
    assert all(re.search(rf"(?m)^. {name} ", help) for name in COMMANDS)
    assert "<bool>" not in help


def test_show_on_a_file_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *LITTLETOWN[1:], "show", BASE, "--at", "3"], **PIPES
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "littletown.cli.render" in imported
    heavy = {"pydantic", "asyncio", "nats", "structlog", "cryptography", "httpx", "prompt_toolkit"}
    assert not imported & heavy


def test_the_shell_completes_commands_games_and_moves(cli, monkeypatch):
    game = cli.new()

    def offers(*words):
        monkeypatch.setenv("_LITTLETOWN_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", "\n".join(["littletown", *words]))
        monkeypatch.setenv("COMP_CWORD", str(len(words)))
        return cli().out.strip().splitlines()

    assert offers("mov") == ["move", "moves"]
    assert offers("show", game[:3]) == [game]
    assert offers("show", "tests/") == []
    assert offers("move", game, '"gather A') == ["gather A2", "gather A5", "gather A6"]
    assert offers("move", game, '"gather A2"', "end", '"gather A') == ["gather A5", "gather A6"]
