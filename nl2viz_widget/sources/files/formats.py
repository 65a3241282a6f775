"""Which reader a file needs."""

from pathlib import Path

import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.files.delimited import read_delimited
from nl2viz_widget.sources.files.documents import read_json
from nl2viz_widget.sources.files.text import UNPACKERS, read_text
from nl2viz_widget.sources.tables.arrow_table import ArrowTable
from nl2viz_widget.sources.tables.parquet_table import ParquetTable
from nl2viz_widget.sources.tables.table import LocalTable

FORMATS = {
    ".csv": "delimited", ".tsv": "delimited", ".tab": "delimited", ".txt": "delimited",
    ".json": "json", ".jsonl": "json", ".ndjson": "json", ".parquet": "parquet", ".pq": "parquet",
    ".xlsx": "workbook", ".xlsm": "workbook", ".xlsb": "workbook", ".xls": "workbook",
    ".ods": "workbook", ".feather": "arrow", ".arrow": "arrow",
}  # fmt: skip


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def format_of(path: Path) -> str | None:
    return FORMATS.get(unpacked(path).suffix.lower())


def read_file(path: Path, encoding: str | None) -> dict[str, LocalTable]:
    """The file's tables. One that has no name of its own is under the empty name."""
    with as_source_errors(path.name):
        match format_of(path):
            case "delimited":
                return {"": read_delimited(path.name, read_text(path, encoding))}
            case "json":
                return read_json(path.name, read_text(path, encoding))
            case "parquet":
                return {"": ParquetTable([path])}
            case "workbook":
                from nl2viz_widget.sources.files.workbook import read_workbook

                return read_workbook(path)
            case "arrow":
                with pa.OSFile(str(path)) as file:
                    return {"": ArrowTable(pa.ipc.open_file(file).read_all())}
    raise unknown_format(path.name)


def unknown_format(name: str) -> SourceError:
    return SourceError(
        tr(
            "{name} is not in a known format. Use CSV, TSV, Parquet, JSON, JSON Lines, Excel, "
            "ODS, SQLite or DuckDB, or load it with pandas.",
            name=name,
        )
    )
