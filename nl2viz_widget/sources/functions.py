"""Which functions a query may call: those that only compute a value from their arguments."""

from functools import cache

from sqlglot import exp

# Functions that sqlglot has no class for. One that is not listed may be anybody's, and do anything.
_PURE = """
    abs acos adddate age array_length array_to_string asin atan atan2 bool_and bool_or btrim
    cardinality cbrt ceiling char char_length clock_timestamp convert_tz cos cot curdate curtime
    date date_format date_from_unix_date date_part datepart datetime dayname degrees div elt every
    exp field find_in_set format from_days from_unixtime gcd glob hex hour ifnull iif initcap instr
    isfinite isnan isodow json_array json_array_length json_extract_path_text json_group_array
    json_length json_type json_unquote json_valid json_value jsonb_array_length jsonb_typeof
    jsonb_extract_path_text julianday justify_days justify_hours justify_interval lcm log2 make_date
    make_interval make_time make_timestamp makedate microsecond mid minute mod monthname nanvl now
    num_nonnulls num_nulls octet_length percentile period_diff pi printf radians regexp_match
    regexp_substr round scale sec_to_time second sign sin statement_timestamp std strcmp strftime
    string_to_array strpos subdate substr tan time time_format time_to_sec timediff timestamp
    timestampadd timestampdiff timezone to_char to_date to_days to_number to_seconds to_timestamp
    total trunc truncate try_divide try_to_number try_to_timestamp typeof unicode unix_date
    unix_micros unix_millis unix_seconds unix_timestamp unixepoch week weekday width_bucket yearweek
"""
PURE = frozenset(_PURE.split())

# DuckDB does not mark these as having effects, but they read settings, plan SQL or fill memory.
_PRYING = ("current_", "get", "pg_", "has_", "json_serialize", "json_deserialize", "duckdb_")
_FILLING = frozenset({"range", "repeat", "list_resize", "array_resize", "bar", "bitstring"})

_REFUSED = (
    exp.ReadCSV, exp.ReadParquet, exp.NextValueFor, exp.Repeat, exp.Space, exp.Secret, exp.ToFile,
    exp.DynamicIdentifier, exp.Predict,
)  # fmt: skip
# Generators of series, and a warehouse's calls to models.
_REFUSED_FAMILIES = ("Generat", "ExplodingGenerat", "AI", "ML")
LONGEST_PADDING = 1000


def is_pure(function: exp.Func, dialect: str) -> bool:
    if isinstance(function.parent, exp.Dot) and function.arg_key == "expression":
        return False  # a schema's own function, whatever its name
    if isinstance(function, exp.Pad):
        width = function.expression
        return bool(width.is_int and width.to_py() <= LONGEST_PADDING)
    if not isinstance(function, exp.Anonymous | exp.AnonymousAggFunc):
        family = type(function).__name__.startswith(_REFUSED_FAMILIES)
        return not (family or isinstance(function, _REFUSED))
    name = function.name.lower()
    return name in PURE or (dialect == "duckdb" and name in _pure_in_duckdb())


def is_call_in_disguise(node: exp.Expr, dialect: str) -> bool:
    """`counter.nextval` advances a sequence, and PostgreSQL takes `(x).f` for `f(x)`."""
    if isinstance(node, exp.Column) and node.table and node.name.lower() == "nextval":
        return True
    if dialect not in ("postgres", "redshift"):
        return False
    is_relation = isinstance(node.parent, exp.From | exp.Join) and not isinstance(
        node.this, exp.Subquery
    )
    if is_relation and isinstance(node, exp.Unnest | exp.Lateral):
        # Its alias stands for a plain value, and so can be the `x`.
        named = node if node.alias else node.this or node
        own, columns = named.alias_column_names or [named.alias], node.root().find_all(exp.Column)
        used = (column.name for column in columns if column.table.lower() == named.alias.lower())
        return not named.alias or any(name not in own for name in used)
    return isinstance(node, exp.Dot)


@cache
def _pure_in_duckdb() -> frozenset[str]:
    import duckdb

    listed = duckdb.connect().execute(
        """SELECT function_name FROM duckdb_functions()
        WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window')
        GROUP BY 1 HAVING NOT bool_or(coalesce(has_side_effects, false))"""
    )
    return (
        frozenset(name for (name,) in listed.fetchall() if not name.startswith(_PRYING)) - _FILLING
    )
