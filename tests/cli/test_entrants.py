import pytest

from littletown.cli.main import main


@pytest.mark.parametrize(
    ("text", "shown", "flag", "answer"),
    [
        ("name\nTőke\nOdo", "'windows-1250': 'Tőke'", "--encoding", "windows-1250"),
        ("Seat,Badge\nA,Tőke\nB,Odo", "'Badge': 'Tőke', 'Odo'", "--name-column", "Badge"),
    ],
)
def test_a_doubt_names_the_flag_that_settles_it(
    text, shown, flag, answer, capsys, monkeypatch, tmp_path, nats_server
):
    monkeypatch.setenv("LITTLETOWN_NATS_URL", nats_server.url)
    file = tmp_path / "names.csv"
    file.write_bytes(text.encode("cp1250" if flag == "--encoding" else "utf-8"))

    def new(*flags):
        with pytest.raises(SystemExit) as ended:
            main(["tournament", "new", "Cup", "--format=swiss", f"--entrants={file}", *flags])
        return ended.value.code or 0, capsys.readouterr().err

    code, refusal = new()
    assert code == 1
    assert shown in refusal
    assert flag in refusal
    code, told = new(flag, answer)
    assert code == 0
    assert "2 entrants, from Tőke to Odo" in told
