"""docs/commands.md says what the commands really are."""

import re
from pathlib import Path

from typer.main import get_command

from littletown.cli.main import COMMANDS, app
from littletown.events import limits
from littletown.events.notation import parse_move

MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def first_table(heading):
    rows = re.search(r"(?m)(^\|.*\n)+", MANUAL[MANUAL.index(heading) :])[0]
    return [row.strip("| ").split(" | ") for row in rows.splitlines()[2:]]


def test_every_command_is_listed_with_flags_that_it_has():
    usages = [usage for row in first_table("# Commands") for usage in re.findall("`(.+?)`", row[0])]
    assert {usage.split()[0] for usage in usages} == set(COMMANDS)
    commands = get_command(app).commands
    for usage in usages:
        flags = {flag for param in commands[usage.split()[0]].params for flag in param.opts}
        assert set(re.findall(r"(?<!\w)--?[a-z-]+", usage)) <= flags, usage


def test_the_examples_of_moves_are_canonical():
    examples = [row[1].strip("`") for row in first_table("## Moving")]
    assert len(examples) == 9
    assert [str(parse_move(example)) for example in examples] == examples


def test_the_limits_are_the_real_ones():
    assert [row[1] for row in first_table("## Limits")] == [
        f"{limits.NAME_LENGTH} characters",
        f"{limits.MOVE_LENGTH} characters",
        f"{limits.RECORDS:,} records",
        f"{limits.GAME_FILE_BYTES >> 20} MiB",
        f"{limits.PACK_BYTES >> 20} MiB",
        f"{limits.REQUEST_BYTES >> 10} KiB",
        f"{limits.NESTING} levels",
        f"{limits.ENTRANTS:,} entrants",
    ]
