"""Read the corpus: sources that are described and not stored, each with its labelled lines."""

import datetime as dt
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nl2viz_widget.sources.catalog import Column, ForeignKey, Kind, Profile, StoredValue, Table
from nl2viz_widget.sources.samples import fold

FOLDER = Path(__file__).with_name("corpus")
SAMPLED_ROWS = 20_000
_KINDS: dict[str, Kind] = {
    "int": "integer", "float": "float", "text": "text", "bool": "boolean", "date": "date",
    "datetime": "datetime",
}  # fmt: skip


@dataclass(frozen=True)
class Line:
    question: str
    label: str
    follows: bool


@dataclass
class Described:
    """The part of a `Source` that reading a question needs."""

    tables: dict[str, Table] = field(default_factory=dict)
    profiles: dict[tuple[str, str], Profile] = field(default_factory=dict)
    keys: list[ForeignKey] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def foreign_keys(self) -> list[ForeignKey]:
        return self.keys

    def profile(self, table: str, column: str) -> Profile:
        return self.profiles[table, column]

    def find_values(
        self, phrases: Collection[str], tables: Collection[str], *, scan: bool = True
    ) -> list[StoredValue]:
        wanted = {fold(phrase): phrase for phrase in phrases}
        return [
            StoredValue(wanted[fold(value)], table, column, value)
            for (table, column), profile in self.profiles.items()
            for value in profile.values
            if table in tables and isinstance(value, str) and fold(value) in wanted
        ]

    def renamed(self, name: str) -> "Described":
        """A source of one table, under another name."""
        (table,) = self.tables.values()
        profiles = {(name, column): profile for (_, column), profile in self.profiles.items()}
        return Described({name: replace(table, name=name)}, profiles, [], self.lines)

    def beside(self, other: "Described") -> "Described":
        tables, profiles = other.tables | self.tables, other.profiles | self.profiles
        return Described(tables, profiles, self.keys, self.lines)

    def without_column(self, table: str, column: str) -> "Described":
        kept = tuple(other for other in self.tables[table].columns if other.name != column)
        return replace(
            self, tables=self.tables | {table: replace(self.tables[table], columns=kept)}
        )

    def without_value(self, table: str, column: str, value: str) -> "Described":
        profile = self.profiles[table, column]
        profile = replace(profile, values=tuple(v for v in profile.values if v != value))
        return replace(self, profiles=self.profiles | {(table, column): profile})


def read_sources(path: Path) -> Iterator[Described]:
    source, table, rows = Described(), "", 0
    for line in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("## "):
            if source.lines:
                yield _with_keys(source)
                source = Described()
            table, _, count = line[3:].rpartition(" ")
            source.tables[table], rows = Table(table, ()), int(count)
        elif " => " in line:
            question, _, label = line.rpartition(" => ")
            source.lines.append(Line(question.removeprefix("> "), label, line.startswith("> ")))
        elif line:
            _add_column(source, table, rows, [cell.strip() for cell in line.split(" | ")])
    yield _with_keys(source)


def _add_column(source: Described, table: str, rows: int, cells: list[str]) -> None:
    name, kind, values, *rest = cells
    if rest and rest[-1].startswith("->"):
        target, _, key = rest.pop()[2:].strip().partition(".")
        source.keys.append(ForeignKey(table, (name,), target, (key,)))
    columns = (*source.tables[table].columns, Column(name, _KINDS[kind]))
    source.tables[table] = replace(source.tables[table], columns=columns)
    distinct = int(rest[0]) if rest and rest[0].isdigit() else None
    source.profiles[table, name] = _profile(_KINDS[kind], values, distinct, rows)


def _profile(kind: Kind, described: str, distinct: int | None, rows: int) -> Profile:
    values: list = [value.strip() for value in described.split(",")]
    count = len(values)
    if kind == "boolean":
        values, count = [False, True], 2
    elif kind in ("date", "datetime"):
        first, last = int(described[:4]), int(described.rpartition("..")[2][:4])
        values, count = [dt.date(first, 1, 1), dt.date(last, 12, 31)], 365 * (last - first + 1)
    elif kind != "text":
        numbers = [float(value) for value in described.replace("..", ",").split(",")]
        values = [int(number) if kind == "integer" else number for number in numbers]
        if ".." in described:
            count = int(max(numbers) - min(numbers)) + 1 if kind == "integer" else rows
    seen = min(rows, SAMPLED_ROWS)
    return Profile(
        seen, min(distinct or count, seen), 0, min(values), max(values), tuple(values), True
    )


def _with_keys(source: Described) -> Described:
    """Keep the keys whose targets exist, and make those targets primary keys."""
    source.keys = [k for k in source.keys if (k.target, *k.target_columns) in source.profiles]
    for key in source.keys:
        with suppress(KeyError):
            source.tables[key.target] = replace(
                source.tables[key.target], primary_key=key.target_columns
            )
    return source
