"""Tables as a prompt shows them: names, types and keys, and values only as samples."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlglot import exp

from nl2viz_widget.llm.sharing.secrets import Secrets
from nl2viz_widget.sources.catalog import Column, ForeignKey, Profile, Table

ENGINES = {
    "duckdb": "DuckDB",
    "sqlite": "SQLite",
    "postgres": "PostgreSQL",
    "mysql": "MySQL or MariaDB",
    "spark": "Spark SQL",
}
SAMPLE_VALUES = 12
LONGEST_SAMPLE = 60
LONGEST_COMMENT = 200


def column_name(column: Column, secrets: Secrets) -> str:
    return secrets.name(column.name, is_named_by_data(column))


def shown_names(table: Table, secrets: Secrets) -> list[str]:
    """The names of the table and its columns, with stand-ins for those that are values."""
    columns = (column_name(column, secrets) for column in table.columns)
    return [*own_name(table, secrets).split("."), *columns]


def is_named_by_data(column: Column) -> bool:
    """In an earlier chart's result, an expression with no alias is its own name, literals too."""
    return column.named_by_data or bool(re.search(r"\(.*('.*'|[=<>] *-?\d).*\)", column.name, re.S))


def table_line(table: Table, dialect: str, secrets: Secrets, samples: dict[str, Profile]) -> str:
    def quoted(column: str) -> str:
        return _identifier(column_name(table.column[column], secrets), dialect)

    parts = [f"{quoted(column.name)} {_type(column)}" for column in table.columns]
    if table.primary_key:
        parts.append(f"PRIMARY KEY ({', '.join(map(quoted, table.primary_key))})")
    lines = [f"{table_name(table, dialect, secrets)}({', '.join(parts)})"]
    for column in table.columns:
        # Without this, "by city" could not be matched with a hidden `address_city`.
        if column_name(column, secrets) != column.name:
            typed = [w for w in re.findall(r"[^\W_]{2,}", column.name) if w in secrets.typed]
            lines += [f"  -- {quoted(column.name)}: its name has {sample(typed)}"] * bool(typed)
    if secrets.shares_values:
        lines += [f"  -- {table.comment[:LONGEST_COMMENT]}"] if table.comment else []
        about = {column.name: _about(column, samples.get(column.name)) for column in table.columns}
        lines += [f"  -- {quoted(name)}: {text}" for name, text in about.items() if text]
    return "\n".join(lines)


def key_line(key: ForeignKey, table: Table, target: Table, dialect: str, secrets: Secrets) -> str:
    def side(of: Table, column: str) -> str:
        name = _identifier(column_name(of.column[column], secrets), dialect)
        return f"{table_name(of, dialect, secrets)}.{name}"

    pairs = zip(key.columns, key.target_columns, strict=True)
    return " AND ".join(f"{side(table, own)} = {side(target, other)}" for own, other in pairs)


def own_name(table: Table, secrets: Secrets) -> str:
    return secrets.name(table.name, table.named_by_data)


def table_name(table: Table, dialect: str, secrets: Secrets) -> str:
    if (shown := own_name(table, secrets)) != table.name:
        return shown
    prefix = f"{table.schema}."
    in_schema = table.schema and table.name.startswith(prefix)
    parts = [prefix[:-1], table.name.removeprefix(prefix)] if in_schema else [table.name]
    return ".".join(_identifier(part, dialect) for part in parts)


def sample(values: Sequence[Any]) -> str:
    plain = [v if isinstance(v, int | float | None) else str(v)[:LONGEST_SAMPLE] for v in values]
    return json.dumps(plain, ensure_ascii=False)


@lru_cache(maxsize=4096)
def _identifier(name: str, dialect: str) -> str:
    # PostgreSQL folds a bare name to lower case.
    bare = r"[a-z_][a-z0-9_]*" if dialect == "postgres" else r"[A-Za-z_]\w*"
    return exp.to_identifier(name, quoted=not re.fullmatch(bare, name, re.ASCII)).sql(dialect)


def _type(column: Column) -> str:
    """The engine's own name for a type can list an enum's values, or the keys of stored JSON."""
    if column.kind != "other":
        return column.kind
    base = re.match(r"[A-Za-z]*", column.sql_type)
    return ((base and base[0].lower()) or "other") + "[]" * column.sql_type.endswith("[]")


def _about(column: Column, profile: Profile | None) -> str:
    facts = [" ".join(column.comment[:LONGEST_COMMENT].split())] if column.comment else []
    if column.order:
        facts.append(f"in order {sample(column.order[:SAMPLE_VALUES])}")
    elif profile and column.kind == "text" and profile.values:
        whole = profile.exact and profile.distinct <= SAMPLE_VALUES
        facts.append(f"{'one of' if whole else 'such as'} {sample(profile.values[:SAMPLE_VALUES])}")
    elif profile and profile.low is not None:
        facts.append(f"range {sample([profile.low, profile.high])}")
    return "; ".join(facts)
