import random

import pytest

from littletown.events import InvalidInput
from littletown.services.files.entrants.reading import read_entrants

NAMES = [
    ("cp1252", "Zoë Müller|José Núñez|Søren Kjær|Hélène Rivière|João Gonçalves|Åsa Þórðardóttir"),
    ("cp1252", "Anaïs Lefèvre|Niccolò Rè|Júlia Araújo|Seán Ó Briain|Ann O’Neil|Jörg Weiß"),
    ("cp1250", "Łucja Wąsik|Michał Żuraw|Paweł Święch|Jędrzej Dębski|Józef Kamiński|Zofia Kość"),
    ("cp1250", "Jiří Dvořák|Zdeněk Kučera|Růžena Šťastná|Ľubomír Kováč|Tomáš Novotný|Eva Vlčková"),
    ("cp1250", "Győző Szűcs|Gergő Kovács|Erzsébet Tőkés|Đuro Jurić|Ştefan Ţăranu|Mădălina Pârvu"),
    ("cp1251", "Иван Петров|Мария Ёлкина|Олексій Їжак|Георги Първанов|Ђорђе Јовић|ОЛЬГА ЛИ"),
    ("cp1253", "Νίκος Παππάς|Μαρία Ιωάννου|ΕΛΕΝΗ ΔΗΜΟΥ|Γιώργος Βλάχος|Άννα Ζήση|Ζωή Λάμπρου"),
    ("cp1254", "Ayşe Yılmaz|İbrahim Doğan|Çağla Şahin|Oğuz Aydın|Gül Işık|Barış Öztürk"),
    (
        "cp1257",
        "Eglė Žukauskaitė|Šarūnas Petkevičius|Jānis Bērziņš|Līga Kalniņa|Tõnu Mägi|Rūta Ozola",
    ),
    ("iso8859-2", "Łucja Wąsik|Michał Żuraw|Paweł Święch|Tomáš Žák|Jiří Beneš|Grażyna Leśna"),
    ("mac-roman", "Zoë Müller|José Núñez|Jörg Weiß|Hélène Rivière|Amélie Köhler|Søren Kjær"),
    ("cp850", "Zoë Müller|José Núñez|Jörg Weiß|Hélène Rivière|Amélie Köhler|Søren Kjær"),
]


def read(names, saved_as, **options):
    return read_entrants("\n".join(["name", *names]).encode(saved_as), str, **options)


@pytest.mark.parametrize(("encoding", "names"), NAMES, ids=[each for each, _ in NAMES])
def test_a_few_names_are_read_rightly_or_the_right_reading_is_offered(encoding, names):
    names = names.split("|")
    assert [each.name for each in read(names, encoding).entrants] == names
    chance = random.Random(1)
    for _ in range(20):
        some = chance.sample(names, chance.randint(2, 4))
        readings = [read(some, encoding)]
        if doubt := readings[0].doubt:
            readings = [read(some, encoding, encoding=each.value) for each in doubt.choices]
        assert some in [[each.name for each in reading.entrants] for reading in readings]


def test_the_code_page_that_was_chosen_is_told():
    notes = read(["Łucja Wąsik", "Odo"], "cp1250").notes
    assert notes == ["it was read as windows-1250, which gives 'Łucja Wąsik'"]


@pytest.mark.parametrize("name", ["Cauê Lima", "Maitê Alves", "Anna Foà"])
def test_a_western_name_that_ends_in_an_accent_raises_no_doubt(name):
    assert [each.name for each in read([name, "Odo"], "cp1252").entrants] == [name, "Odo"]


def test_real_doubt_shows_the_readings():
    entrants, _, doubt = read(["Tőke", "Odo"], "cp1250")
    assert (entrants, doubt.option) == ([], "encoding")
    assert doubt.choices[:2] == [("windows-1252", ["Tõke"]), ("windows-1250", ["Tőke"])]
    assert read(["Tőke"], "cp1250", encoding="1250").entrants[0].name == "Tőke"


def test_doubt_about_another_column_does_not_matter():
    reading = read_entrants("name,club\nOdo,Tőke".encode("cp1250"), str)
    assert [each.name for each in reading.entrants] == ["Odo"]


def test_an_encoding_that_is_never_guessed_can_be_named():
    names = ["山田 太郎", "佐藤 花子"]
    assert read(names, "shift_jis").doubt
    assert [each.name for each in read(names, "shift_jis", encoding="sjis").entrants] == names


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "not text in 'utf-8'"), ("klingon", "no encoding"), ("zip", "no encoding")],
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(InvalidInput, match=message):
        read(["Zoë", "Odo"], "cp1252", encoding=encoding)
