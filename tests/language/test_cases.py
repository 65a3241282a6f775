"""Model-labelled questions in everyday words, each held against SQL that was written apart.

A case in `cases/<data>.*toml` has `ask`, the ways to say it, where " > " starts a follow-up. Then:
`sql`, the right result, in any order of columns; `ordered`, if the order of rows matters too;
`more`, if further columns may come with it; `kind`, the type of chart; `taught`, a glossary;
`given`, the user's own SQL. A case without `sql` must get a question back, whose choices all work.
"""

import datetime as dt
import tomllib
from itertools import permutations
from numbers import Number
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import nl2viz_widget as nv
from tests.language.case_data import tables

CASES = [
    pytest.param(data := path.name.split(".")[0], ask, case, id=f"{data}: {ask}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    for ask in case["ask"]
]


def plain(value):
    if pd.isna(value):
        return "missing"
    if isinstance(value, dt.date):
        return pd.Timestamp(value).isoformat()
    return f"{float(value):.7g}" if isinstance(value, Number) else str(value)


def rows(frame, ordered):
    listed = [tuple(map(plain, row)) for row in frame.itertuples(index=False)]
    return listed if ordered else sorted(listed)


def gold(data, sql):
    with duckdb.connect() as connection:
        for name, frame in tables(data).items():
            connection.register(name, frame)
        return connection.execute(sql).df()


def converse(data, messages, case):
    source = tables(data)
    widget = nv.chart(messages[0], source.get("df", source), sql=case.get("given"))
    try:
        for message in messages[1:]:
            widget.say(message)
        return widget.data, widget.spec.kind, widget.sql
    finally:
        widget.close()


@pytest.mark.parametrize(("data", "ask", "case"), CASES)
def test_case(data, ask, case):
    for term, meaning in case.get("taught", {}).items():
        nv.teach(term, meaning)
    messages = ask.split(" > ")
    if "sql" not in case:
        with pytest.raises(nv.NeedsClarification) as asked:
            converse(data, messages, case)
        for choice in asked.value.choices:
            assert len(converse(data, [*messages[:-1], str(choice)], case)[0]), choice
        return
    result, kind, sql = converse(data, messages, case)
    expected, ordered = gold(data, case["sql"]), case.get("ordered")
    assert len(expected), "the case proves nothing"
    assert len(result) == len(expected), sql
    assert case.get("more") or result.shape == expected.shape, sql
    choices = permutations(result.columns, expected.shape[1])
    assert rows(expected, ordered) in (rows(result[list(c)], ordered) for c in choices), sql
    assert kind == case.get("kind", kind)
