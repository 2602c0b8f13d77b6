"""Refuses a workbook that is far larger than its file, before anything is built from it.

Calamine makes every cell up to a sheet's last filled one, and a copy of a text for each cell that
repeats it. So a few bytes can ask for gigabytes, and the XML is measured first.
"""

import io
import re
import zipfile
from collections import Counter
from xml.parsers import expat

from littletown.events import limits
from littletown.events.errors import InvalidInput

_ADDRESS = re.compile(r"([A-Za-z]{1,8})([0-9]+)")
_MOST_PARTS = 2000


def measured_copy(data: bytes) -> io.BytesIO:
    """A copy with only the parts that were measured, so that no false size in the zip counts."""
    copy, size = io.BytesIO(), _Size()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = {part.filename: part for part in source.infolist()}
        unpacked = sum(part.file_size for part in parts.values())
        if unpacked > limits.WORKBOOK_BYTES or len(parts) > _MOST_PARTS:
            raise _too_large(
                f"unpacks to over {limits.WORKBOOK_BYTES >> 20} MiB or {_MOST_PARTS:,} parts"
            )
        for name, part in parts.items():
            if part.file_size and (name == "mimetype" or name.endswith((".xml", ".rels"))):
                if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("not a workbook's compression")
                with source.open(part) as file:
                    content = file.read(part.file_size)
                if name != "mimetype" or b"<" in content:
                    size.add(content)
                target.writestr(name, content)
    size.check_shared_texts()
    copy.seek(0)
    return copy


def _too_large(how: str) -> InvalidInput:
    return InvalidInput(
        "too-large", f"this workbook {how}; copy the entrants into a new one, or save them as CSV"
    )


class _Size:
    """Follows the position through the sheets of `.xlsx` and `.ods`, and adds up what they span."""

    def __init__(self) -> None:
        self._earlier_cells = self._height = self._width = 0
        self._row = self._column = 0
        self._row_repeats = self._cell_repeats = 1
        self._characters = 0
        self._shared_lengths: list[int] = []
        self._shared_uses: Counter[str] = Counter()
        self._in_shared_text = self._refers_to_shared = self._in_cell = self._in_value = False
        self._value = ""

    def add(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.Parse(xml, True)

    def check_shared_texts(self) -> None:
        lengths = self._shared_lengths
        for value, uses in self._shared_uses.items():
            known = value.isdigit() and int(value) < len(lengths)
            self._add_characters(uses * (lengths[int(value)] if known else max(lengths, default=0)))

    def _doctype(self, name: str, system: str | None, public: str | None, subset: int) -> None:
        if subset:
            raise ValueError("a workbook defines no entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "sheetData" | "table":
                self._earlier_cells += self._height * self._width
                self._height = self._width = self._row = self._column = 0
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                self._column += 1
                if "r" in attributes:
                    self._row, self._column = _position(attributes["r"])
                self._in_cell, self._value = True, ""
                self._refers_to_shared = attributes.get("t") == "s"
            case "sst" if int(attributes.get("uniqueCount", 0)) > limits.WORKBOOK_BYTES // 16:
                raise _too_large("claims more texts than it can hold")
            case "si":
                self._in_shared_text = True
                self._shared_lengths.append(0)
            case "table-row":
                self._row_repeats = _count(attributes, "table:number-rows-repeated")
                self._row, self._column = self._row + self._row_repeats, 0
            case "table-cell" | "covered-table-cell":
                self._cell_repeats = _count(attributes, "table:number-columns-repeated")
                self._column += self._cell_repeats
                values = [v for k, v in attributes.items() if "value" in k or "formula" in k]
                self._in_value = bool(values)
                if values:
                    self._fill()
                    self._add_repeated(sum(map(len, values)))
            case "s":
                self._add_repeated(_count(attributes, "text:c"))
            case "p" | "tab" | "line-break":
                self._add_repeated(1)
            case _ if self._in_cell:
                self._fill()

    def _end(self, tag: str) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._in_cell = False
                if self._refers_to_shared:
                    self._shared_uses[self._value.strip()] += 1
            case "si":
                self._in_shared_text = False
            case "table-cell" | "covered-table-cell":
                self._cell_repeats, self._in_value = 1, False
            case "table-row":
                self._row_repeats = 1

    def _text(self, text: str) -> None:
        if self._in_shared_text:
            self._shared_lengths[-1] += len(text)
        elif self._in_cell:
            self._value = (self._value + text)[:100]
        elif self._in_value:
            self._add_repeated(len(text))

    def _fill(self) -> None:
        self._height, self._width = max(self._height, self._row), max(self._width, self._column)
        if self._earlier_cells + self._height * self._width > limits.WORKBOOK_CELLS:
            raise _too_large(
                f"spans over {limits.WORKBOOK_CELLS:,} cells, as a sheet is filled as far as row"
                f" {self._height:,} and column {self._width:,}"
            )

    def _add_repeated(self, characters: int) -> None:
        self._add_characters(characters * self._cell_repeats * self._row_repeats)

    def _add_characters(self, characters: int) -> None:
        self._characters += characters
        if self._characters > limits.WORKBOOK_BYTES:
            raise _too_large(f"unpacks to over {limits.WORKBOOK_BYTES >> 20} MiB of text")


def _count(attributes: dict[str, str], name: str) -> int:
    if (count := int(attributes.get(name, 1))) < 1:
        raise ValueError(f"{name} is below 1")
    return count


def _position(address: str) -> tuple[int, int]:
    if not (found := _ADDRESS.fullmatch(address)):
        raise ValueError("not a cell's address")
    column = 0
    for letter in found[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(found[2]), column
