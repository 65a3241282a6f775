"""Text read as numbers or dates inside DuckDB, as `Spelling.read` does in Python."""

from sqlglot import exp

from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.spellings import (
    DECORATION,
    ISO_DATE,
    ISO_TIME,
    NARROW,
    OFFSET,
    PADDING,
    WIDE,
    Spelling,
    number_pattern,
)


def in_utc(zoned: exp.Expr) -> exp.Expr:
    """In DuckDB, whose `epoch_us` does not take a zoned time in nanoseconds."""
    return fill("MAKE_TIMESTAMP(EPOCH_US(CAST(:x AS TIMESTAMPTZ)))", x=zoned)


def icu_zone(zone: str) -> str:
    """Arrow's name for a zone, as DuckDB knows it."""
    return f"GMT{zone}" if zone.startswith(("+", "-")) else zone


def read_in_duckdb(column: exp.Expr, spelling: Spelling) -> exp.Expr:
    text = fill("TRIM(CAST(:x AS TEXT), :padding)", x=column, padding=PADDING)
    if spelling.wide:
        text = fill("TRANSLATE(:x, :wide, :narrow)", x=text, wide=WIDE, narrow=NARROW)
    return _number(text, spelling) if spelling.is_number else _moment(text, spelling)


def _number(text: exp.Expr, spelling: Spelling) -> exp.Expr:
    digits = fill(
        "REPLACE(REPLACE(REGEXP_REPLACE(:x, :dropped, '', 'g'), '(', '-'), '−', '-')",
        x=text,
        dropped=DECORATION + (r"|\." if spelling.comma else "|,"),
    )
    number = fill("IF(ENDS_WITH(:text, '-'), '-' || RTRIM(:x, '-'), :x)", text=text, x=digits)
    # The cast alone would round 2.5 to an integer.
    cast = (
        "TRY_CAST(TRANSLATE(:number, '.,eE', 'xxxx') AS BIGINT)"
        if spelling.kind == "integer"
        else "TRY_CAST(REPLACE(:number, ',', '.') AS DOUBLE)"
    )
    return fill(
        f"CASE WHEN REGEXP_FULL_MATCH(:x, :pattern) THEN {cast} END",
        x=text,
        pattern=number_pattern(spelling.comma),
        number=number,
    )


def _moment(text: exp.Expr, spelling: Spelling) -> exp.Expr:
    if spelling.utc:
        iso = fill("TIMEZONE('UTC', TRY_CAST(:x AS TIMESTAMPTZ))", x=text)
    else:
        iso = fill(
            "TRY_CAST(IF(LENGTH(:x) > 16, REGEXP_REPLACE(:x, :offset, ''), :x) AS TIMESTAMP)",
            x=text,
            offset=OFFSET,
        )
    moment = fill(
        "IF(REGEXP_FULL_MATCH(:x, :pattern), :iso, :other)",
        x=text,
        pattern=f"{ISO_DATE}|{ISO_TIME}({OFFSET})?",
        iso=iso,
        other=_formatted(text, spelling),
    )
    return exp.cast(moment, "DATE") if spelling.kind == "date" else moment


def _formatted(text: exp.Expr, spelling: Spelling) -> exp.Expr:
    def parsed(formats: list[str]) -> exp.Expr:
        listed = exp.Array(expressions=[exp.Literal.string(form) for form in formats])
        call = exp.Anonymous(this="TRY_STRPTIME", expressions=[text.copy(), listed])
        return call if formats else exp.null()

    short = [form for form in spelling.formats if "%y" in form]
    full = parsed([form for form in spelling.formats if form not in short])
    if not short:
        return full
    return fill(
        "COALESCE(:x + TO_YEARS(CAST(FLOOR((:last - YEAR(:x)) / 100) AS INT) * 100), :full)",
        x=parsed(short),
        last=spelling.last_year,
        full=full,
    )
