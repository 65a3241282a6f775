"""From whatever the user has at hand to a Source."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.engines.engine import Engine
from nl2viz_widget.sources.engines.local import LocalEngine
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.source import Source
from nl2viz_widget.sources.sql_source import SqlSource
from nl2viz_widget.sources.tables.pandas_table import PandasTable
from nl2viz_widget.sources.tables.records import frame_of_records
from nl2viz_widget.sources.tables.table import LocalTable


def is_frame(obj: object) -> bool:
    return isinstance(obj, pd.DataFrame | pd.Series)


def is_database(obj: object) -> bool:
    return type(obj).__module__ == "sqlite3"


def open_source(data: Any, *, encoding: str | None = None) -> Source:
    with as_source_errors():
        return SqlSource(_engine(data))


def _engine(data: Any) -> Engine:
    from nl2viz_widget.sources.engines.sqlite import SqliteEngine, SqliteFile

    if is_database(data):
        return SqliteEngine.on(data)
    if isinstance(data, str | os.PathLike):
        return SqliteFile(Path(data))
    named = data if isinstance(data, Mapping) else {"df": data}
    return LocalEngine({name: _table(value) for name, value in named.items()})


def _table(data: Any) -> LocalTable:
    if is_frame(data):
        return PandasTable(data)
    if isinstance(data, list):
        return PandasTable(frame_of_records(data))
    raise SourceError(tr("This is not data."))
