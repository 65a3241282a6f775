"""Which reader a file needs."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO

import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.files.delimited import read_delimited
from nl2viz_widget.sources.files.documents import read_json
from nl2viz_widget.sources.files.workbook import read_workbook
from nl2viz_widget.sources.tables.arrow_table import ArrowTable
from nl2viz_widget.sources.tables.parquet_table import ParquetTable
from nl2viz_widget.sources.tables.table import LocalTable

FORMATS = {
    ".csv": "delimited", ".tsv": "delimited", ".tab": "delimited", ".txt": "delimited",
    ".json": "json", ".jsonl": "json", ".ndjson": "json", ".parquet": "parquet", ".pq": "parquet",
    ".xlsx": "workbook", ".xlsm": "workbook", ".feather": "arrow", ".arrow": "arrow",
}  # fmt: skip
_UNPACKERS: dict[str, Callable[..., IO[str]]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
# Text is held in memory several times over while it is read.
MOST_CHARACTERS = 2_000_000_000


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path


def format_of(path: Path) -> str | None:
    return FORMATS.get(unpacked(path).suffix.lower())


def read_file(path: Path, encoding: str | None) -> dict[str, LocalTable]:
    """The file's tables. One that has no name of its own is under the empty name."""
    with as_source_errors(path.name):
        match format_of(path):
            case "delimited":
                return {"": read_delimited(path.name, _text(path, encoding))}
            case "json":
                return read_json(path.name, _text(path, encoding))
            case "parquet":
                return {"": ParquetTable([path])}
            case "workbook":
                return read_workbook(path)
            case "arrow":
                with pa.OSFile(str(path)) as file:
                    return {"": ArrowTable(pa.ipc.open_file(file).read_all())}
    raise unknown_format(path.name)


def unknown_format(name: str) -> SourceError:
    return SourceError(
        tr(
            "{name} is not in a known format. Use CSV, TSV, Parquet, JSON, JSON Lines, xlsx, "
            "SQLite or DuckDB, or load it with pandas.",
            name=name,
        )
    )


def _text(path: Path, encoding: str | None) -> str:
    opener = _UNPACKERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding or "utf-8") as file:
            text: str = file.read(MOST_CHARACTERS)
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise SourceError(
            tr(
                '{name} is not {encoding} text. Name its encoding, such as encoding="cp1252", '
                '"utf-16", "gb18030" or "cp932".',
                name=path.name,
                encoding=encoding or "UTF-8",
            )
        ) from None
    if len(text) == MOST_CHARACTERS:
        raise SourceError(tr("{name} is over 2 GB of text. Convert it to Parquet.", name=path.name))
    return without_fence(text.removeprefix("\ufeff"))


def without_fence(text: str) -> str:
    """Text copied from a chat comes in a code fence."""
    return text.partition("\n")[2].rstrip().removesuffix("```") if text.startswith("```") else text
