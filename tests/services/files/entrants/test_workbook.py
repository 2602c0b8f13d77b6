import io
import zipfile
from pathlib import Path

import pytest

from littletown.events import InvalidInput, limits
from littletown.services.files.entrants.reading import read_entrants

DATA = Path(__file__).parents[3] / "data" / "entrants"
SHEET = "xl/worksheets/sheet2.xml"
CELL = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'


def changed(file, part, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(DATA / file) as source, zipfile.ZipFile(out, "w", 8) as target:
        for name in source.namelist():
            text = source.read(name).decode()
            assert name != part or old in text
            target.writestr(name, text.replace(old, new) if name == part else text)
    return out.getvalue()


def with_xlsx_row(row):
    return changed("club.xlsx", SHEET, "</sheetData>", f"{row}</sheetData>")


def with_ods_rows(repeats, cells):
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
    return changed("club.ods", "content.xml", "</table:table>", f"{row}</table:table>")


@pytest.mark.parametrize("file", ["club.xlsx", "club.ods"])
def test_the_sheet_with_a_header_is_read_with_its_margins_numbers_and_dates(file):
    entrants, notes, _ = read_entrants((DATA / file).read_bytes(), str)
    assert entrants == [("Łucja Wąsik", None, "7"), ("Odo Krähe", None, "1234567890123")]
    assert notes[0] == "the sheet 'Sheet2' was read, and not 'Notes'"


def test_a_sheet_can_be_chosen():
    data = (DATA / "club.xlsx").read_bytes()
    assert read_entrants(data, str, sheet="notes").entrants[0].name == "Doors at seven"
    doubt = read_entrants(data, str, sheet="Other").doubt
    assert (doubt.option, [each.value for each in doubt.choices]) == ("sheet", ["Notes", "Sheet2"])


def test_empty_cells_to_the_end_of_a_sheet_are_no_fault():
    for data in (
        with_ods_rows(1_048_000, '<table:table-cell table:number-columns-repeated="16384"/>'),
        with_xlsx_row('<row r="1048576"><c r="XFD1048576" s="0"/></row>'),
    ):
        assert len(read_entrants(data, str).entrants) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_xlsx_row('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        lambda: with_xlsx_row('<row r="1048576"><c><v>1</v></c></row>'),
        lambda: with_xlsx_row(" " * limits.WORKBOOK_BYTES),
        lambda: with_ods_rows(1_000_000, CELL.format("", "x")),
        lambda: with_ods_rows(100, CELL.format('table:number-columns-repeated="16000"', "x")),
        lambda: with_ods_rows(10_000, CELL.format("", "x" * 10_000)),
        lambda: with_ods_rows(1, CELL.format("", '<text:s text:c="2000000000"/>')),
    ],
)
def test_a_small_file_that_claims_a_huge_workbook_is_refused(make):
    with pytest.raises(InvalidInput, match=r"this workbook (spans|unpacks to) over"):
        read_entrants(make(), str)


@pytest.mark.parametrize("file", ["club.xlsx", "club.ods"])
def test_a_damaged_workbook_is_refused_or_read_the_same(file):
    data = (DATA / file).read_bytes()
    whole = read_entrants(data, str).entrants
    for at in range(10, len(data), 97):
        for damaged in (data[:at], data[:at] + b"\xff" + data[at + 1 :]):
            try:
                assert read_entrants(damaged, str).entrants == whole
            except InvalidInput as error:
                assert error.code in ("not-text", "too-large")
