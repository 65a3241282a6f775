"""What a workbook's XML says of its cells, and calamine does not pass on."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from nl2viz_widget.sources.files.grid import Merge
from nl2viz_widget.sources.files.text import check_size

Cell = tuple[int, int]

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Markup:
    # Formulas that a library wrote, and that no program has calculated.
    unsaved: list[Cell] = field(default_factory=list)
    # Numbers shown with leading zeros, as postcodes are, and how many digits they show.
    padded: dict[Cell, int] = field(default_factory=dict)
    # None where calamine knows them.
    merges: list[Merge] | None = None


def read_markup(path: Path) -> dict[str, Markup]:
    """By the sheet's name. The binary formats have none."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        parts = {part.filename: part.file_size for part in archive.infolist()}
        check_size(path.name, sum(size for name, size in parts.items() if name.endswith(".xml")))
        if "content.xml" in parts:
            return dict(_open_document(archive))
        return dict(_excel(archive)) if "xl/workbook.xml" in parts else {}


def _excel(archive: zipfile.ZipFile) -> Iterator[tuple[str, Markup]]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    digits = _padding_styles(archive)
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = posixpath.normpath(posixpath.join("/xl", targets.get(link, ""))).lstrip("/")
        if part in archive.namelist() and (digits or _FORMULA.search(archive.read(part))):
            yield sheet.get("name", ""), _excel_sheet(archive, part, digits, stale)


def _padding_styles(archive: zipfile.ZipFile) -> dict[str | None, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    digits = {
        form.get("numFmtId"): len(code)
        for form in styles.iterfind("{*}numFmts/{*}numFmt")
        if re.fullmatch("000+", code := form.get("formatCode", ""))
    }
    used = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): digits[form] for number, form in enumerate(used) if form in digits}


def _excel_sheet(
    archive: zipfile.ZipFile, part: str, digits: dict[str | None, int], stale: bool
) -> Markup:
    markup, zeros, calculated = Markup(), [], False
    for place, cell in _excel_cells(archive, part):
        value = cell.findtext("{*}v")
        if value and cell.get("s") in digits:
            markup.padded[place] = digits[cell.get("s")]
        if cell.find("{*}f") is None:
            continue
        if value == "0":
            zeros.append(place)
        elif value or (value == "" and cell.get("t") == "str"):
            calculated = True
        else:
            markup.unsaved.append(place)
    # XlsxWriter saves 0 for every formula, and asks that the workbook be calculated on opening.
    if stale and not calculated:
        markup.unsaved += zeros
    return markup


def _excel_cells(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[Cell, Element]]:
    row = -1
    with archive.open(part) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    letters = cell.get("r", "").rstrip("0123456789")
                    column = _column_number(letters) - 1 if letters else column + 1
                    yield (row, column), cell
                element.clear()


def _column_number(letters: str) -> int:
    return _column_number(letters[:-1]) * 26 + ord(letters[-1]) - ord("@") if letters else 0


def _open_document(archive: zipfile.ZipFile) -> Iterator[tuple[str, Markup]]:
    merges: list[Merge] = []
    unsaved: list[Cell] = []
    row = 0
    with archive.open("content.xml") as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag == f"{_TABLE}table":
                yield element.get(f"{_TABLE}name", ""), Markup(unsaved, merges=merges)
                merges, unsaved, row = [], [], 0
            elif element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element:
                    rows, columns = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                    if rows * columns > 1:
                        merges.append(Merge(row, column, row + rows, column + columns))
                    if cell.get(f"{_TABLE}formula") and not (cell.get(_VALUE_TYPE) or len(cell)):
                        unsaved.append((row, column))
                    column += _count(cell, "columns-repeated")
                row += _count(element, "rows-repeated")
                element.clear()


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)
