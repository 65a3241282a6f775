"""From whatever the user has at hand to a Source. Each library is imported only when it is met."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.engines.engine import Engine
from nl2viz_widget.sources.engines.local import LocalEngine
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.source import Source
from nl2viz_widget.sources.sql_source import SqlSource
from nl2viz_widget.sources.tables.pandas_table import PandasTable
from nl2viz_widget.sources.tables.records import frame_of_columns, frame_of_records
from nl2viz_widget.sources.tables.table import Input

LONGEST_PATH = 4096
_SCHEME = re.compile(r"([\w+]+)://")
# Mistyped URLs and other connection strings hold passwords, which no message may repeat.
_NO_PATH = re.compile(r"\n|^[^/]*(?i:password|pwd)=|^(?!.*://)(?![A-Za-z]:).*:.*@")
_DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3", ".duckdb", ".ddb", "")
_STORAGE_SCHEMES = ("s3", "gs", "gcs", "az", "abfs", "abfss", "hdfs", "ftp", "hf")


def is_frame(obj: object) -> bool:
    """Whether it is a table in this process: of pandas, Polars or Arrow."""
    return isinstance(obj, pd.DataFrame | pd.Series | pa.Table | pa.RecordBatch) or _is(
        obj, "polars", "DataFrame", "LazyFrame", "Series"
    )


def is_database(obj: object) -> bool:
    """Whether it runs SQL itself: a connection, an engine, or anything of Spark's."""
    return (
        _is(obj, "sqlite3", "Connection")
        or _is(obj, "sqlalchemy", "Engine", "Connection", "URL")
        or _is(obj, "duckdb", "DuckDBPyConnection")
        or _is(obj, "pyspark", "SparkSession", "DataFrame")
    )


def open_source(data: Any, *, encoding: str | None = None) -> Source:
    """Call it on the user's own thread, to which their connection may be bound."""
    if isinstance(data, Source):
        return data
    with as_source_errors():
        return SqlSource(_engine(_named(data), encoding))


def _is(obj: object, package: str, *names: str) -> bool:
    return any(
        kind.__name__ in names and str(kind.__module__).partition(".")[0].lstrip("_") == package
        for kind in type(obj).__mro__
    )


def _named(data: Any) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        return {"" if isinstance(data, str | os.PathLike) else "df": data}
    if not data:
        raise SourceError(tr("The data is empty. Pass at least one table."))
    if all(map(_is_column, data.values())):
        return {"df": frame_of_columns(data)}
    if any(value is None or isinstance(value, int | float) for value in data.values()):
        return {"df": [data]}
    return {str(name): value for name, value in data.items()}


def _is_column(values: object) -> bool:
    return isinstance(values, list | tuple | range | np.ndarray) and not any(
        isinstance(value, Mapping) for value in values[:1]
    )


def _engine(named: dict[str, Any], encoding: str | None) -> Engine:
    if all(_is(data, "pyspark", "DataFrame") for data in named.values()):
        from nl2viz_widget.sources.engines.spark import SparkEngine

        return SparkEngine(next(iter(named.values())).sparkSession, named)
    opened = {name: _open(data, encoding) for name, data in named.items()}
    inputs = {name: one for name, one in opened.items() if isinstance(one, Input)}
    if len(inputs) == len(opened):
        return LocalEngine(inputs)
    if len(opened) > 1:
        raise SourceError(
            tr("A database cannot be joined with other sources. Name it alone, or load its table.")
        )
    (engine,) = opened.values()
    assert isinstance(engine, Engine)
    return engine


def _open(data: Any, encoding: str | None) -> Input | Engine:
    if is_frame(data):
        return _frame(data)
    if is_database(data):
        return _database(data)
    if isinstance(data, list | tuple):
        return PandasTable(frame_of_records(data))
    if isinstance(data, str | os.PathLike):
        return _location(os.fsdecode(data), encoding)
    if _is(data, "duckdb", "DuckDBPyRelation"):
        return _frame(data.to_arrow_table())
    raise SourceError(
        tr(
            "A {type} is not a source. Pass a frame, a list of dicts, a path, a URL, or a "
            "SQLAlchemy, sqlite3, DuckDB or Spark connection.",
            type=type(data).__name__,
        )
    )


def _frame(data: Any) -> Input:
    if isinstance(data, pd.DataFrame | pd.Series):
        return PandasTable(data)
    from nl2viz_widget.sources.tables.arrow_table import ArrowTable, PolarsTable

    is_arrow = isinstance(data, pa.Table | pa.RecordBatch)
    return ArrowTable(pa.table(data)) if is_arrow else PolarsTable(data)


def _database(data: Any) -> Input | Engine:
    if _is(data, "sqlite3", "Connection"):
        from nl2viz_widget.sources.engines.sqlite import SqliteEngine

        return SqliteEngine.on(data)
    if _is(data, "duckdb", "DuckDBPyConnection"):
        from nl2viz_widget.sources.engines.duck import DuckConnection

        return DuckConnection(data)
    if _is(data, "sqlalchemy", "URL"):
        return _location(data.render_as_string(hide_password=False), None)
    if _is(data, "sqlalchemy", "Engine", "Connection"):
        from nl2viz_widget.sources.engines.alchemy import engine_for

        return engine_for(data)
    from nl2viz_widget.sources.engines.spark import SparkEngine

    return SparkEngine(data, {})


def _location(text: str, encoding: str | None) -> Input | Engine:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    if not 0 < len(text) < LONGEST_PATH or _NO_PATH.search(text):
        raise SourceError(tr("This text is neither a path nor a URL. Pass one of those."))
    if not (found := _SCHEME.search(text)):
        return _path(Path(text), encoding)
    scheme = found[1].lower().partition("+")[0]
    if scheme == "file":
        return _path(Path(unquote(urlsplit(text).path)), encoding)
    if scheme in ("sqlite", "duckdb"):
        return _database_file(Path(text[found.end() + 1 :].partition("?")[0]).absolute())
    if scheme in ("http", "https"):
        from nl2viz_widget.sources.files.fileset import Download

        return Download(text, encoding)
    if scheme in _STORAGE_SCHEMES:
        raise SourceError(
            tr("{scheme}:// is not read directly. Load the data with pandas first.", scheme=scheme)
        )
    from nl2viz_widget.sources.engines.alchemy import engine_at

    return engine_at(text)


def _path(path: Path, encoding: str | None) -> Input | Engine:
    path = path.expanduser().absolute()
    if path.suffix.lower() in _DATABASE_SUFFIXES and path.is_file():
        return _database_file(path)
    from nl2viz_widget.sources.files.fileset import FileSet

    files = FileSet(path, encoding)
    files.paths()
    return files


def _database_file(path: Path) -> Engine:
    from nl2viz_widget.sources.engines.sqlite import SqliteFile

    if not path.is_file():
        raise SourceError(tr("There is no data file at {path}. Check the path.", path=path))
    with as_source_errors(path.name):
        if path.suffix.lower() != ".duckdb" and (file := SqliteFile(path)).is_sqlite():
            return file
    from nl2viz_widget.sources.engines.duck import DuckFile

    return DuckFile(path)
