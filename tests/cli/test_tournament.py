import io
import json
import re
import shlex
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from littletown.cli.main import main
from tests.commands import LITTLETOWN

GUIDE = (Path(__file__).parents[2] / "docs" / "tournaments.md").read_text(encoding="utf-8")


@pytest.fixture
def say(capsys, monkeypatch, tmp_path, nats_server):
    """Runs a command in this process, which is much quicker, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LITTLETOWN_NATS_URL", nats_server.url)

    def run(line, code=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert (ended.value.code or 0) == code, (line, printed.err)
        return printed.err if code else printed.out or printed.err

    return run


def test_every_command_of_the_guide_works(say):
    for name, text in re.findall(r"This is `(.+?)`:\n\n```csv\n(.*?)```", GUIDE, re.DOTALL):
        Path(name).write_text(text, encoding="utf-8")
    lines = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines()
    printed = {line: say(line.removeprefix("littletown ")) for line in lines}

    links = re.findall(r"(\w+) +http://\S+/games/\w{12}#token=\S+\n", printed[lines[1]])
    assert links == ["Ann", "Dee", "Zoë", "Bob"]
    assert "Zoë lost 3 points: slow play" in printed["littletown verify spring.zip"]
    rows = json.loads(say("tournament standings spring --json"))
    assert [(row["rank"], row["name"], row["points"], row["games"]) for row in rows[:3]] == [
        (1, "Dee", 12, 1),
        (2, "Eve", 12, 0),
        (3, "Zoë", 9, 0),
    ]
    assert "Ann 31 (+0), Dee 38 (+12)" in say("tournament show Spring")
    assert [row["games"] for row in json.loads(say("tournament standings Arena --json"))] == [4] * 3
    assert re.findall(r"(\w+) +\w{12}", say("tournament list")) == ["Arena", "Spring"]


def test_bad_entrants_create_nothing_and_code_needs_the_flag(say):
    Path("bot.py").write_text("class First:\n def choose(self, view, moves): return moves[0]\n")
    Path("twice.csv").write_text("name\nAnn\nBob\nann\n")
    Path("code.csv").write_text("name;bot\nAnn;bot.py:First\nBob;random\n")
    new = "tournament new Cup --format knockout --entrants"
    assert "row 4: ann is already in row 2" in say(f"{new} twice.csv", 1)
    assert re.search("row 2: .*--allow-code", say(f"{new} code.csv", 1))
    assert "2 to 4" in say(f"{new} code.csv --allow-code --table 5", 1)
    assert json.loads(say("tournament list --json")) == []
    say(f"{new} code.csv --allow-code")
    assert "--allow-code" in say("tournament enter Cup Cy --bot bot.py:First", 1)
    assert "--allow-code" in say("tournament run Cup", 1)
    assert "finished after 1 round" in say("tournament run Cup --allow-code")


def test_names_stay_text_and_a_run_does_not_hang_on_people(say):
    Path("names.txt").write_text("[bold]Ann[/bold]\n=1+1\n")
    say("tournament new 'a.b *' --format swiss --entrants names.txt")
    assert "--wait" in say("tournament run 'a.b *'", 1)
    assert "links 'a.b *' --all" in say("tournament next 'a.b *'", 1)
    assert "[bold]Ann[/bold]" in say("tournament standings 'a.b *'")
    assert ',"\'=1+1",' in say("tournament standings 'a.b *' --csv")
    say("tournament result 'a.b *' '[bold]Ann[/bold]=3' =1+1=4")
    assert json.loads(say("tournament standings 'a.b *' --json"))[0]["name"] == "=1+1"


def test_a_suggested_command_keeps_the_data_directory(say):
    Path("names.txt").write_text("Ann\nBob\n")
    say("tournament new Far --format swiss --entrants names.txt --cardboard --data-dir 'my data'")
    refusal = say("tournament run Far --data-dir 'my data'", 1)
    assert "`littletown tournament show Far --data-dir 'my data'`" in refusal


def test_a_pipe_gets_whole_names_and_the_archive(say):
    names = [f"{first} Maria Mueller-Luedenscheidt Jr" for first in ("Ann", "Bea", "Cyd")]
    Path("names.txt").write_text("\n".join(["Spring Cup", "", *names]))
    say("tournament new Cup --format swiss --table 3 --entrants names.txt --cardboard")
    for printed in say("tournament next Cup"), say("tournament standings Cup"):
        assert all(name in printed for name in names)
    say("tournament export Cup -o cup.zip")
    piped = subprocess.check_output([*LITTLETOWN, "tournament", "export", "Cup", "-o", "-"])
    assert piped == Path("cup.zip").read_bytes()


def test_a_swiss_of_64_bots_is_killed_halfway_resumes_and_is_verified(say):
    field = [f"Bot {n},{'random' if n % 8 else 'greedy'}" for n in range(64)]
    Path("bots.csv").write_text("\n".join(["name,bot", *field]))
    say("tournament new Open --entrants bots.csv --format swiss --rounds 5 --table 4")
    doomed = [sys.executable, "-P", Path(__file__).with_name("doomed.py"), "40"]
    assert subprocess.run([*doomed, "tournament", "run", "Open"]).returncode == -signal.SIGKILL
    halfway = json.loads(say("tournament show Open --json"))
    assert halfway["round"] == 3
    assert sum(table["result"] == "played" for table in halfway["tables"]) >= 8

    say("tournament run Open")
    rows = json.loads(say("tournament standings Open --json"))
    assert [row["games"] for row in rows] == [5] * 64
    assert sum(row["points"] for row in rows) == 64 * 5 * 6
    assert len(json.loads(say("list --json"))) == 80
    say("tournament export Open -o open.zip")
    assert "finished, 80 games" in say("verify open.zip")

    with zipfile.ZipFile("open.zip") as honest, zipfile.ZipFile("altered.zip", "w") as altered:
        for name in honest.namelist():
            data = honest.read(name)
            if name == "tournament.jsonl":
                data = data.replace(b'"score":', b'"score":1', 1).replace(b":1-", b":1")
            altered.writestr(name, data)
    say("verify altered.zip", 1)


def test_pairing_by_hand_confirming_and_receipts(say, monkeypatch):
    Path("names.csv").write_text("name,ref\nAda,u1\nBo,\n")
    say("tournament new Desk --format swiss --entrants names.csv --check-in 10m")
    assert "Ada" in say("player show u1")
    assert say("tournament sheet Desk") == say("tournament sheet Desk")
    assert "Waiting for Ada and Bo to check in." in say("tournament next Desk") + say(
        "tournament show Desk"
    )
    say("tournament take-back Desk --reason slip")
    say("tournament rename Desk Bo Rob")
    say("tournament next Desk --table 'Rob, Ada' --reason asked")
    assert "paused" in say("tournament clock Desk pause")
    say("tournament clock Desk resume")
    say("tournament export Desk -o early.zip")
    say("tournament result Desk Ada=2 Rob=1")
    say("tournament export Desk -o desk.zip")
    Path("ada.json").write_text(say("tournament receipts Desk ada"))
    assert "agree with 2 receipts" in say("verify desk.zip --receipt ada.json")
    say("verify early.zip --receipt ada.json", 1)

    Path("plain.txt").write_text("Cy\nDi\n")
    say("tournament new Begun --format swiss --entrants plain.txt")
    game = json.loads(say("tournament next Begun --json"))["tables"][0]["games"][0]
    say(f"move {game} 'gather C2'")
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert "Cy has made 1 move online." in say("tournament no-show Begun Cy", 1)
    assert "Cy has made 1 move online." in say("tournament withdraw Begun Cy", 1)
    assert "Recorded" in say("tournament no-show Begun Cy --yes")
    assert "had already finished. The ranks stay" in say("tournament withdraw Begun Cy --yes")


def test_nobody_becomes_another_player_in_silence(say, capsys):
    Path("one.csv").write_text("Name,Ref\nZed,1\nYan,2\n")
    Path("two.csv").write_text("Name,Ref\nUma,1\nYan,\nVic,\n")
    say("tournament new One --format swiss --entrants one.csv")
    new = "tournament new Two --format swiss --entrants two.csv"
    assert re.search(r"Uma has the ref .*Zed.*player rename", say(new, 1), re.DOTALL)
    say("player rename 1 Uma")
    with pytest.raises(SystemExit):
        main(shlex.split(new))
    assert "Matched by name to a known player: Yan." in capsys.readouterr().err
    assert "known player: Vic." in say("tournament enter One Vic")
    assert "substitute" in say("tournament rename One Vic Wes")


def test_a_bot_may_load_slowly_and_one_that_exits_is_reported(say):
    Path("slow.py").write_text(
        "import json, sys, time\ntime.sleep(1.5)\nfor line in sys.stdin:\n"
        "    print(json.dumps({'move': json.loads(line)['moves'][0]}))\n"
    )
    Path("bots.csv").write_text(f"name,bot\nSlow,exec:{sys.executable} slow.py\nGone,exec:true\n")
    say("tournament new Load --format swiss --entrants bots.csv --allow-code")
    assert "Gone never made a move" in say("tournament run Load --allow-code --seconds 1", 1)
    rows = json.loads(say("tournament standings Load --json"))
    assert [(row["name"], row["faults"] > 0) for row in rows] == [("Slow", False), ("Gone", True)]
    assert "faults" in say("tournament show Load")


def test_verify_follows_a_link_to_an_unpacked_archives_games(say):
    Path("bots.csv").write_text("name,bot\nA,random\nB,random\n")
    say("tournament new Linked --format swiss --entrants bots.csv")
    say("tournament run Linked")
    say("tournament export Linked -o linked.zip")
    with zipfile.ZipFile("linked.zip") as zipped:
        zipped.extractall("unpacked")
    Path("unpacked/games").symlink_to(Path("unpacked/games").rename("elsewhere").resolve())
    assert "1 game" in say("verify unpacked")
