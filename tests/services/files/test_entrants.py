import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from littletown.events import InvalidInput
from littletown.events.tournament import Entrant
from littletown.services.files.entrants import parse_entrants


def known_bot(bot):
    if bot.lower() != "greedy":
        raise InvalidInput("unknown-bot", f"there is no bot {bot}")
    return "greedy"


def read(text, encoding="utf-8", tell=print):
    return parse_entrants(text.encode(encoding), known_bot, tell)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,bot\n"Müller, Zoë",\nBob,greedy\n',
        "NAME;Bot\r\nMüller, Zoë;\r\nBob;Greedy",
        "sep=\t\nclub\t Name \tbot\nKöln\tMüller, Zoë\thuman\n\t\t\n\nLeeds\tBob\tgreedy\t\n",
        "Spring Cup, 2nd edition;;\n;;\n;Bot;Player\n;;Müller, Zoë\n;greedy;Bob\n",
        'Name,Spring Cup\n\nPlayer,Bot\n"Müller, Zoë",\nBob,greedy\n',
        'Timestamp,Your name,Bot\n1 May,"Müller, Zoë",\n2 May,Bob,greedy\n',
        'Players\n\nname, bot\n"Müller, Zoë"\nname, bot\nBob, greedy\n',
    ],
)
def test_as_spreadsheets_save_it(text, encoding):
    assert read(text, encoding) == [Entrant("Müller, Zoë"), Entrant("Bob", "greedy")]


@pytest.mark.parametrize(
    "text",
    [
        "Ann\nPlayer\n李 明",
        "\n Ann ;;\n\nPlayer;;\n李  明;;\n",
        ",Ann\n,Player\n,李 明\n",
        "```\n# who came\nAnn\nPlayer\n李 明\n```\n",
        "Cup, 2026\nName\nAnn\nPlayer\n李 明\n",
    ],
)
def test_a_list_of_names(text):
    assert [entrant.name for entrant in read(text)] == ["Ann", "Player", "李 明"]


@pytest.mark.parametrize(
    ("top", "names", "guess"),
    [
        ("Spring Cup\n\n", [], "'Spring Cup' was taken for a title"),
        ("Spring Cup 2026\n", [], "a title"),
        ("Who is coming:\n\n", [], "a title"),
        ("Spring Cup, 2nd edition\n3 May 2026\n\n", [], "edition / 3 May 2026' was"),
        ("Entrants\n", [], None),
        ("Spring Fling\nParticipants\n", [], "'Spring Fling' was taken for a title"),
        ("Abe\nAl\nname\n", [], "'Abe / Al' was taken for a title"),
        ("Entrant name\n", [], None),
        ("Name:,Spring Cup\n\nPlayer,Club\n", [], None),
        ("Spring Cup\n\nPlayer\n", [], None),
        ("Dee\n\n", ["Dee"], "'Dee' was taken for a name"),
        ("Cup Holder\n", ["Cup Holder"], "a name"),
        ("Cup Holder\nDee\n\n", ["Cup Holder", "Dee"], "a name"),
        ("Club 2025\nClub 2026\n", ["Club 2025", "Club 2026"], None),
        ("Dee\n\nEve\n\n", ["Dee", "Eve"], None),
    ],
)
def test_a_title_is_told_from_a_name_and_no_guess_is_silent(top, names, guess):
    told = []
    found = read(f"{top}Ann\nBob\n", tell=told.append)
    assert [entrant.name for entrant in found] == [*names, "Ann", "Bob"]
    assert [guess in each for each in told] == ([True] if guess else [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Cup\nname\nZoë\n\nBob\nZOE\u0308\n", "row 6: ZOË is already in row 3"),
        ("name,bot\nAnn,gredy\nBob,deep\n", "row 2: there is no bot gredy\nrow 3: there is no"),
        ("name,bot\nAnn,\n,greedy\n", "row 3: the name is empty"),
        ("Ann,greedy\nBob,greedy\n", "row 1: .* add the header"),
        ("name\nSmith, Ann\n", "row 2: .* double quotes"),
        ("name,name\nAnn,Smith\n", "two columns"),
        (f"name\n{'x' * 41}\n", "row 2: .* over 40"),
        ("name\nAnn\x1b[2J\n", r"row 2: .*\\x1b.* control character"),
        ("name\n", "no names"),
        ("PK\x03\x04", "save it as CSV"),
        ("\n".join(map(str, range(1025))), "1,025 rows"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_refusal_names_the_row(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([b"name", b"bot", b"Ann", *(bytes([c]) for c in b',;\t"\n \xff\0')]))
)
def test_no_file_crashes_the_reader(parts):
    try:
        entrants = parse_entrants(b"".join(parts), known_bot, print)
    except InvalidInput:
        return
    assert len({entrant.name for entrant in entrants}) == len(entrants) > 0
