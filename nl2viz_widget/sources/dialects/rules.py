"""What sqlglot does not carry over from DuckDB: one template for each operation and engine.

`:x` is the first operand and `:y` the second. A date is text in SQLite.
"""

Rules = dict[str, str]

_WHOLE = "CAST(:x AS INTEGER)"
_SQLITE_PARTS = {
    "year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S",
    "dow": "%w", "doy": "%j",
}  # fmt: skip

SQLITE: Rules = {
    **{
        f"extract {part}": f"CAST(STRFTIME('{code}', :x) AS INTEGER)"
        for part, code in _SQLITE_PARTS.items()
    },
    "extract quarter": "(CAST(STRFTIME('%m', :x) AS INTEGER) + 2) / 3",
    "extract isodow": "(CAST(STRFTIME('%w', :x) AS INTEGER) + 6) % 7 + 1",
    "extract week": "(CAST(STRFTIME('%j', DATE(:x, '-3 days', 'weekday 4')) AS INTEGER) + 6) / 7",
    "extract epoch": "ROUND((JULIANDAY(:x) - 2440587.5) * 86400, 3)",
    "epoch_ms": "CAST(ROUND((JULIANDAY(:x) - 2440587.5) * 86400000) AS INTEGER)",
    "seconds": "CAST(STRFTIME('%s', :x) AS INTEGER)",
    "from epoch_ms": "STRFTIME('%Y-%m-%d %H:%M:%f', :x / 1000.0, 'unixepoch')",
    "trunc year": "DATE(:x, 'start of year')",
    "trunc quarter": "DATE(:x, 'start of month', "
    "PRINTF('-%d months', (CAST(STRFTIME('%m', :x) AS INTEGER) - 1) % 3))",
    "trunc month": "DATE(:x, 'start of month')",
    "trunc week": "DATE(:x, '-6 days', 'weekday 1')",
    "trunc day": "DATE(:x)",
    "trunc hour": "STRFTIME('%Y-%m-%d %H:00:00', :x)",
    "trunc minute": "STRFTIME('%Y-%m-%d %H:%M:00', :x)",
    "trunc second": "DATETIME(:x)",
    "shift": "DATETIME(:x, :y)",
    # SQLite takes a month before March 31 to be March 3, and other engines February 28.
    "shift months": "MIN(DATETIME(:x, :y), "
    "DATE(:x, 'start of month', :y, '+1 month', '-1 day') || ' ' || TIME(:x))",
    "days between": "CAST(JULIANDAY(DATE(:x)) - JULIANDAY(DATE(:y)) AS INTEGER)",
    "to timestamp": "DATETIME(:x)",
    "date of": "DATE(PRINTF('%04d-%02d-%02d', :year, :month, :day))",
    # SQLAlchemy puts in a FLOOR of its own, which fails on null.
    "floor": f"{_WHOLE} - (:x < {_WHOLE})",
    "ceil": f"{_WHOLE} + (:x > {_WHOLE})",
    "to integer": "CAST(ROUND(:x) AS INTEGER)",
    "isfinite": "ABS(:x) < 9e999",
    "isnan": ":x <> :x",
    "contains": "INSTR(:x, :y) > 0",
    "starts": "INSTR(:x, :y) = 1",
    "ends": "SUBSTR(:x, -LENGTH(:y)) = :y",
    "least": "MIN(COALESCE(:x, :y), COALESCE(:y, :x))",
    "greatest": "MAX(COALESCE(:x, :y), COALESCE(:y, :x))",
}

POSTGRES: Rules = {
    **{
        f"extract {part}": f"CAST(EXTRACT({part} FROM :x) AS INT)"
        for part in (*_SQLITE_PARTS, "quarter", "isodow", "week")
    },
    # A timestamp with a zone counts as the session's clock shows it, as it does in results.
    "extract epoch": "DATE_PART('epoch', CAST(:x AS TIMESTAMP))",
    "epoch_ms": "CAST(FLOOR(EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMP)) * 1000) AS BIGINT)",
    "seconds": "FLOOR(EXTRACT(EPOCH FROM :x))",
    "from epoch_ms": "CAST('1970-01-01' AS TIMESTAMP) + :x * INTERVAL '1 MILLISECOND'",
    "days between": "CAST(:x AS DATE) - CAST(:y AS DATE)",
    "round": "ROUND(CAST(:x AS DECIMAL), :y)",
    "isfinite": "ABS(CAST(:x AS DOUBLE PRECISION)) < CAST('Infinity' AS DOUBLE PRECISION)",
    "isnan": "CAST(:x AS DOUBLE PRECISION) = CAST('NaN' AS DOUBLE PRECISION)",
    "contains": "STRPOS(:x, :y) > 0",
    "ends": "RIGHT(:x, LENGTH(:y)) = :y",
    "log10": "LOG(:x)",
    "hex": "UPPER(ENCODE(:x, 'hex'))",
}

_MYSQL_MICROSECONDS = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', :x)"
MYSQL: Rules = {
    **{
        f"extract {part}": f"EXTRACT({part} FROM :x)"
        for part in ("year", "quarter", "month", "day", "hour", "minute", "second")
    },
    "extract isodow": "WEEKDAY(:x) + 1",
    "extract dow": "(WEEKDAY(:x) + 1) % 7",
    "extract doy": "DAYOFYEAR(:x)",
    "extract week": "WEEKOFYEAR(:x)",
    "extract epoch": f"{_MYSQL_MICROSECONDS} / 1e6",
    "epoch_ms": f"FLOOR({_MYSQL_MICROSECONDS} / 1000)",
    "seconds": "TIMESTAMPDIFF(SECOND, '1970-01-01', :x)",
    "from epoch_ms": "CAST('1970-01-01' AS DATETIME(6)) + INTERVAL (:x * 1000) MICROSECOND",
    "trunc year": "MAKEDATE(YEAR(:x), 1)",
    "trunc quarter": "MAKEDATE(YEAR(:x), 1) + INTERVAL (QUARTER(:x) - 1) QUARTER",
    "trunc month": "CAST(DATE_FORMAT(:x, '%Y-%m-01') AS DATE)",
    "trunc week": "CAST(:x AS DATE) - INTERVAL (WEEKDAY(:x)) DAY",
    "trunc day": "CAST(:x AS DATE)",
    "trunc hour": "CAST(DATE_FORMAT(:x, '%Y-%m-%d %H:00:00') AS DATETIME)",
    "trunc minute": "CAST(DATE_FORMAT(:x, '%Y-%m-%d %H:%i:00') AS DATETIME)",
    "trunc second": "CAST(:x AS DATETIME)",
    "days between": "DATEDIFF(:x, :y)",
    "to timestamp": "CAST(:x AS DATETIME(6))",
    "date of": "MAKEDATE(:year, 1) + INTERVAL (:month - 1) MONTH + INTERVAL (:day - 1) DAY",
    # Averages and quotients of exact numbers keep only four more digits.
    "avg": "AVG(CAST(:x AS DOUBLE))",
    "stddev": "STDDEV_SAMP(CAST(:x AS DOUBLE))",
    "variance": "VAR_SAMP(CAST(:x AS DOUBLE))",
    "divide": "CAST(:x AS DOUBLE) / :y",
    "isfinite": ":x = :x",
    "isnan": ":x <> :x",
    "contains": "INSTR(:x, :y) > 0",
    "starts": "INSTR(:x, :y) = 1",
    "ends": "RIGHT(:x, CHAR_LENGTH(:y)) = :y",
    "least": "LEAST(COALESCE(:x, :y), COALESCE(:y, :x))",
    "greatest": "GREATEST(COALESCE(:x, :y), COALESCE(:y, :x))",
}

_SPARK_MICROSECONDS = (
    "TIMESTAMPDIFF(MICROSECOND, CAST('1970-01-01' AS TIMESTAMP_NTZ), CAST(:x AS TIMESTAMP_NTZ))"
)
SPARK: Rules = {
    "extract isodow": "WEEKDAY(:x) + 1",
    "extract dow": "(WEEKDAY(:x) + 1) % 7",
    "extract epoch": f"{_SPARK_MICROSECONDS} / 1e6",
    "epoch_ms": f"FLOOR({_SPARK_MICROSECONDS} / 1000)",
    "seconds": "UNIX_TIMESTAMP(:x)",
    "from epoch_ms": "CAST('1970-01-01' AS TIMESTAMP_NTZ) + :x * INTERVAL '0.001' SECOND",
    "days between": "DATEDIFF(:x, :y)",
    "to integer": "CAST(ROUND(:x) AS BIGINT)",
    "isfinite": "ABS(CAST(:x AS DOUBLE)) < CAST('Infinity' AS DOUBLE)",
    "avg": "AVG(CAST(:x AS DOUBLE))",
    "quantile": "PERCENTILE(:x, :y)",
}

RULES: dict[str, Rules] = {"sqlite": SQLITE, "postgres": POSTGRES, "mysql": MYSQL, "spark": SPARK}
