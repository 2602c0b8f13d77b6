import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from littletown.events import InvalidInput
from littletown.services.files.entrants.reading import ListedEntrant, read_entrants

WORDS = [b"name", b"bot", b"Ann", b"Vorname", b"Total", b"1.", b"\n2 ", b"ref"]


def known_bot(bot):
    if bot.lower() != "greedy":
        raise InvalidInput("unknown-bot", f"there is no bot {bot}")
    return "greedy"


def read(text, encoding="utf-8", tell=print, **options):
    entrants, notes, doubt = read_entrants(text.encode(encoding), known_bot, **options)
    if doubt:
        raise InvalidInput(doubt.code, str(doubt))
    for note in notes:
        tell(note)
    return entrants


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
    assert read(text, encoding) == [ListedEntrant("Müller, Zoë"), ListedEntrant("Bob", "greedy")]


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
        ("Name:,Spring Cup\n\nPlayer,Club\n", [], "'Name:, Spring Cup' was taken for a title"),
        ("Spring Cup\n\nPlayer\n", [], "'Spring Cup' was taken for a title"),
        ("Who is coming?\n", [], "a title"),
        ("Nick\n", ["Nick"], "'Nick' was taken for a name"),
        ("Dee\nIme\nAd\n", ["Dee", "Ime", "Ad"], None),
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
        ("name,ref\nAnn,1\n,2\n", "row 3: the name is empty"),
        ("Username,Badge\na@example.org,Ann\n", "no column is clearly the name"),
        ("a\n" * 5000, "over 4,096 rows"),
        ("name,mail\nAnn,a@example.org\n,b@example.org\n", "row 3: the name is empty"),
        ("name,ref\nAnn,7\nBob,7\n", "row 3: the ref '7' is already in row 2"),
        ("name\nMÃ¼ller\n", "garbled, and may mean 'Müller'"),
        ("name\nM\ufffdller\n", "lost a letter"),
        ("PK\x03\x04", "save it as CSV"),
        ("\n".join(map(str, range(1025))), "1,025 rows"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_refusal_names_the_row(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WORDS, *(bytes([c]) for c in b',;\t"\n\n -:\xff\xf5\0')])))
def test_no_file_crashes_the_reader(parts):
    try:
        entrants, _, doubt = read_entrants(b"".join(parts), known_bot)
    except InvalidInput:
        return
    assert len({entrant.name for entrant in entrants}) == len(entrants)
    assert bool(entrants) != bool(doubt)


def names_and_notes(text, **options):
    notes = []
    return [each.name for each in read(text, tell=notes.append, **options)], "\n".join(notes)


@pytest.mark.parametrize(
    "heading",
    [
        "Spieler",
        "Teilnehmer*innen",
        "Username",
        "Imię i nazwisko",
        "Nom et prénom",
        "Nombre y apellidos",
        "Giocatore",
        "Naam",
        "Jméno hráče",
        "Név",
        "Ad Soyad",
        "ΟΝΟΜΑΤΕΠΩΝΥΜΟ",
        "Όνομα",
        "Участник",
        "Ф.И.О.",
        "Ім'я",
        "Vor- und Nachname",
        "What's your name?",
        "Name (as on your badge)",
        "Wie heißt du?",
        "Käyttäjänimi",
        "first_name",
    ],
)
@pytest.mark.parametrize("row", ["{}", "#;{};Club name"])
def test_a_heading_in_any_language_is_no_entrant(heading, row):
    text = "\n".join(row.format(cell) for cell in (heading, "Mara", "Odo"))
    names, notes = names_and_notes(text)
    assert names == ["Mara", "Odo"]
    assert heading in notes


@pytest.mark.parametrize(
    ("given", "family"),
    [
        ("First Name", "Last Name"),
        ("Attendee first name", "Attendee Surname"),
        ("Name (First)", "Name (Last)"),
        ("Name", "Surname"),
        ("Vorname", "Name"),
        ("Prénom", "Nom"),
        ("Prénom", "Nom de famille"),
        ("Nombre", "Apellidos"),
        ("Imię", "Nazwisko"),
        ("Имя", "Фамилия"),
        ("Όνομα", "Επώνυμο"),
        ("Adı", "Soyadı"),
    ],
)
@pytest.mark.parametrize("row", ["{0},{1},{2}", "{2};{1};{0}"])
def test_a_split_name_is_joined_with_the_given_name_first(given, family, row):
    rows = [(given, family, "Event name"), ("Mara", "Krähe", "Cup"), ("Odo", "Krähe", "Cup")]
    names, notes = names_and_notes("\n".join(row.format(*cells) for cells in rows))
    assert names == ["Mara Krähe", "Odo Krähe"]
    assert f"joined from the columns '{given}' and '{family}'" in notes


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("1. Mara\n2. Odo\n3.\n4.", "'3. / 4.' was taken for an unused place"),
        ("Friday\n1) Mara\n2)Odo\n\nBring snacks", "'Bring snacks' was taken for a footer"),
        ("name\n1 Mara\n2 Odo\n3", "taken off 3 rows"),
        ("1 - Mara\n2 - Odo", "taken off 2 rows"),
        ("1.\tMara\n2.\tOdo\n3.\t", "unused place"),
        ("a) Mara\nb) Odo\nc)", "unused place"),
        ("1️⃣ Mara\n2️⃣ Odo", "taken off 2 rows"),
        ("Name\nMara\nOdo\nRazem: 2 osoby\n\nThanks for coming", "a footer"),
        ("1,Mara\n2,Odo", "taken off 2 rows"),
        ("• Mara\n• Odo\n•", "unused place"),
        ("- Mara\nReserves:\n- Odo", "subtitle"),
        ("No.,Name\n1,Mara\n2,Odo\n3,\n4,", "'3 / 4' was taken for a"),
        ("No.,Name,FED\n1,Mara,ENG\n2,Odo,ENG\n,,\nMore is on our site,,", "a footer"),
        ("Name,Fee\nMara,5\nOdo,5\nTotal,10", "'Total, 10' was taken for a footer"),
        ("Name,Fee\nMara,5\nOdo,5\n,10", "'10' was taken for a footer"),
        ("No,Name\n1,Mara\n2,Odo\nGesamt,2", "a footer"),
        ("Mara\nOdo\n2 players\nGenerated on 3 May", "a footer"),
        ("Name\nMara\nOdo\n\nPlease be there by seven", "a footer"),
        ("Time,Email,What is your name?\n1,m@example.org,Mara\n2,o@example.org,Odo", "heading"),
        ("Name,First name\nMara,Mara\nOdo,Odo", "heading 'Name'"),
        ("Nickname,Spielername,Paid\n,Mara,yes\nO,Odo,yes", "heading"),
    ],
)
def test_what_is_left_out_is_told(text, told):
    names, notes = names_and_notes(text)
    assert names == ["Mara", "Odo"]
    assert told in notes


@pytest.mark.parametrize(
    "names",
    [
        ["1. FC Au", "Mara", "Odo"],
        ["50 Cent", "21 Savage"],
        ["Player 1", "Player 2", "Player 3"],
        ["1", "2", "3"],
        ["Mara", "Odo", "Sum Lee"],
        ["Mara", "Odo", "Count"],
    ],
)
def test_names_that_look_like_something_else_are_kept(names):
    assert names_and_notes("\n".join(["name", *names])) == (names, "")


def test_a_name_that_a_spreadsheet_spoiled_is_pointed_out():
    assert "'?ucja / 2026-03-01' was taken" in names_and_notes("name\n?ucja\n2026-03-01\nOdo")[1]


def test_an_unclear_column_is_a_choice_among_the_headings():
    text = "Cup\nWhen,Badge\n1 May,Mara\n2 May,Odo"
    entrants, _, doubt = read_entrants(text.encode(), known_bot)
    assert (entrants, doubt.option) == ([], "name_column")
    assert doubt.choices == [("When", ["1 May", "2 May"]), ("Badge", ["Mara", "Odo"])]
    assert "--" not in str(doubt)
    assert names_and_notes(text, name_column="badge")[0] == ["Mara", "Odo"]
    with pytest.raises(InvalidInput, match="no column is headed 'Bagde'"):
        read(text, name_column="Bagde")
    with pytest.raises(InvalidInput, match="no column is clearly the name"):
        read("Username,Spitzname\nmara,M\nodo,O")


def test_a_ref_is_read():
    assert read("Ref,name\n007,Mara\n,Odo") == [("Mara", None, "007"), ("Odo", None, None)]


@pytest.mark.parametrize(
    "heading",
    ["Waiting list", "-- RESERVES (2) --", "Cancelled", "Warteliste", "Liste d'attente", "Резерв"],
)
@pytest.mark.parametrize(
    "text",
    [
        "Name\nAnn\nBob\n{}\nTom Waiting",
        "Ann\nBob\n\n{}\nTom Waiting",
        "1. Ann\n2. Bob\n{}\n3. Tom Waiting",
        "No;Name;Club\n1;Ann;Au\n2;Bob;Au\n{};;\n3;Tom Waiting;Ried",
    ],
)
def test_a_heading_in_mid_list_is_told_and_not_entered(text, heading):
    notes = []
    entrants = read(text.format(heading), tell=notes.append)
    assert [each.name for each in entrants] == ["Ann", "Bob", "Tom Waiting"]
    assert ["names below it" in note for note in notes if heading in note] == [True]
