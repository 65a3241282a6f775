"""A file, a folder, a glob or a URL, as tables. Files that are parts of one table are joined."""

import glob
import os
import re
import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.sources.arrow import joined
from nl2viz_widget.sources.catalog import distinct_names
from nl2viz_widget.sources.engines.engine import file_version
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.files.formats import format_of, read_file, unknown_format, unpacked
from nl2viz_widget.sources.files.text import check_size
from nl2viz_widget.sources.names import is_usual
from nl2viz_widget.sources.tables.arrow_table import ArrowTable, Origin
from nl2viz_widget.sources.tables.parquet_table import ParquetTable
from nl2viz_widget.sources.tables.table import Input, LocalTable

MOST_FILES = 10_000
LARGEST_DOWNLOAD = 2_000_000_000
DOWNLOAD_PATIENCE_SECONDS = 30


class _Part(NamedTuple):
    path: Path
    name: str
    table: LocalTable


class FileSet(Input):
    def __init__(self, location: Path, encoding: str | None) -> None:
        self._location, self._encoding = location, encoding

    def version(self) -> Hashable | None:
        return file_version(*self.paths())

    def paths(self) -> list[Path]:
        location = self._location
        if location.is_file():
            return [location]
        if location.is_dir():
            found = [*location.glob("*"), *location.glob("*/**/*.parquet")]
            # Notes and leftovers lie beside data: README.txt, _SUCCESS, Excel's lock files.
            found = [
                path for path in found if path.suffix != ".txt" and not _is_aside(path, location)
            ]
        else:
            found = [Path(name) for name in glob.glob(str(location), recursive=True)]  # noqa: PTH207
        paths = sorted(path for path in found if format_of(path) and path.is_file())
        if not paths:
            raise SourceError(tr("There is no data file at {path}. Check the path.", path=location))
        if len(paths) > MOST_FILES:
            raise SourceError(
                tr("{path} holds over {most:,} files. Name fewer.", path=location, most=MOST_FILES)
            )
        return paths

    def tables(self) -> dict[str, LocalTable]:
        paths = self.paths()
        root = Path(os.path.commonpath([path.parent for path in paths]))
        root = self._location if self._location.is_dir() else root
        for path in paths:
            if format_of(path) in ("delimited", "json"):
                check_size(path.name, path.stat().st_size)
        parts = []
        for path in paths:
            check_stop()
            folders = [name for name in path.parent.relative_to(root).parts if "=" not in name]
            stem = folders[0] if folders else unpacked(path).stem
            parts += [_Part(path, n or stem, t) for n, t in read_file(path, self._encoding).items()]
        one_table = len({_shape(part) for part in parts}) == 1
        groups = defaultdict(list)
        for part in parts:
            groups[_shape(part), "" if one_table else _series_name(part.name)].append(part)
        names = distinct_names(_name(group, root) for group in groups.values())
        return {n: _united(group, root) for n, group in zip(names, groups.values(), strict=True)}


class Download(Input):
    """A file on the web. It is fetched once, into a folder that goes when the source does."""

    def __init__(self, url: str, encoding: str | None) -> None:
        self._url, self._encoding = url, encoding
        # The rest of a URL may hold a password or a token, so messages give only this.
        self._name = Path(unquote(urlsplit(url).path)).name
        if not format_of(Path(self._name)):
            raise unknown_format(self._name or tr("The data"))

    def version(self) -> Hashable:
        return 0

    def tables(self) -> dict[str, LocalTable]:
        folder = tempfile.mkdtemp(prefix="nl2viz-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        path = Path(folder, self._name)
        parts = urlsplit(self._url)
        with as_source_errors(self._name, secrets=(parts.password, parts.query)):
            self._save(path)
        return FileSet(path, self._encoding).tables()

    def _save(self, path: Path) -> None:
        from urllib import request

        parts = urlsplit(self._url)
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().replace(" ", "%20")
        logins = request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username:
            logins.add_password(None, url, unquote(parts.username), unquote(parts.password or ""))
        opener = request.build_opener(request.HTTPBasicAuthHandler(logins))
        with opener.open(url, timeout=DOWNLOAD_PATIENCE_SECONDS) as reply, path.open("wb") as file:
            self._check_size(reply.length or 0)
            while block := reply.read1(1 << 20):
                check_stop()
                file.write(block)
                self._check_size(file.tell())
            if reply.length:
                raise SourceError(
                    tr("The download of {name} was cut off. Ask again.", name=path.name)
                )

    def _check_size(self, size: int) -> None:
        if size > LARGEST_DOWNLOAD:
            raise SourceError(tr("{name} is over 2 GB. Download it first.", name=self._name))


def _is_aside(path: Path, folder: Path) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)


def _shape(part: _Part) -> Hashable:
    """Parts of one table have the same shape. Each sheet of a workbook stands alone."""
    if isinstance(part.table, ParquetTable):
        return "parquet", frozenset(part.table.schema.names)
    sheet = part.name if format_of(part.path) == "workbook" else None
    return sheet, frozenset(column.name for column in part.table.describe("").columns)


def _series_name(name: str) -> str:
    """What `sales_2024` and `sales_2025` have in common."""
    return re.sub(r"^part-.*|[-_ .]*\d[-_ .\d]*", "", name)


def _name(group: Sequence[_Part], root: Path) -> str:
    if len(group) == 1 and "=" not in group[0].path.parent.name:
        return group[0].name
    names = {_series_name(part.name) for part in group}
    # The names of a JSON file's lists may be values, so their table takes the file's.
    if format_of(group[0].path) == "json" and not all(map(is_usual, names)):
        names = {_series_name(unpacked(part.path).stem) for part in group}
    partitioned = "=" in group[0].path.parent.name and group[0].name == group[0].path.stem
    return (names.pop() if len(names) == 1 and not partitioned else "") or root.stem


def _united(group: Sequence[_Part], root: Path) -> LocalTable:
    paths, first = [part.path for part in group], group[0].table
    notes = [partial(_read_as_one, [path.name for path in paths])] if len(group) > 1 else []
    if isinstance(first, ParquetTable):
        return ParquetTable(paths, notes, hive="=" in str(paths[0].parent.relative_to(root)))
    if len(group) == 1:
        return first
    described = [part.table.describe("") for part in group]
    names = list(described[0].column)
    rows = [part.table.hold(names).rows for part in group]
    columns = [joined([chunk for one in rows for chunk in one[name].chunks]) for name in names]
    inherited = [note for table in described for note in table.notes]
    marks = {getattr(part.table, "comma", False) for part in group}
    comma = True if True in marks else None if None in marks else False
    every = [column for table in described for column in table.columns]
    private = {column.name for column in every if column.named_by_data}
    origin = Origin(private, {column.name: column.fault for column in every if column.fault})
    return ArrowTable(pa.table(columns, names=names), [*notes, *inherited], comma, origin)


def _read_as_one(names: Sequence[str]) -> str:
    return tr("These files were read as one table: {files}.", files=listing(names, 4))
