import csv
import io
from decimal import Decimal

import pytest

from littletown.services.files.spreadsheet import csv_download, csv_text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t1", "＝1+1"])
def test_text_never_starts_a_formula(text):
    rows = list(csv.reader(io.StringIO(csv_text([text], [[text]]))))
    assert rows == [[f"'{text}"], [f"'{text}"]]


def test_numbers_stay_numbers_and_text_stays_in_its_cell():
    text = csv_text(["a", "b", "c", "d"], [[-3, Decimal("-1.5"), None, 'Zoë;=1,"x"']])
    assert text == 'a,b,c,d\n-3,-1.5,"","Zoë;=1,""x"""\n'


def test_a_download_has_the_mark_that_makes_excel_read_utf_8():
    assert csv_download(["name"], [["Łucja"]]) == b'\xef\xbb\xbfname\n"\xc5\x81ucja"\n'
