"""A question that one cell or one duplicate spoils is answered with its name."""

import pandas as pd
import pytest

import nl2viz_widget as nv
from tests.sources.test_labels import as_file, in_sqlite

SALES = pd.DataFrame({"region": list("abab"), "amount": ["1", "2", "about 12", "4"]})


@pytest.mark.parametrize(
    "question",
    ["total amount by region", "amount by region", "histogram of amount", "amount over 2"],
)
@pytest.mark.parametrize(
    ("source", "place"),
    [
        (as_file, " in row 4 of a.csv"),
        (lambda frame: as_file(frame, "xlsx"), " in cell B4 of Sheet1"),
        (pd.DataFrame.copy, ""),
        (in_sqlite, ""),
    ],
)
def test_a_cell_that_is_no_number(source, place, question):
    with pytest.raises(nv.NL2VizError, match=f"amount holds 'about 12'{place}\\."):
        nv.chart(question, source(SALES))


def test_such_a_column_can_still_be_counted_by():
    sizes = pd.DataFrame({"size": [*"123456789" * 20, "XL", "XXL"]})
    assert len(nv.chart("count by size", as_file(sizes)).data) == 11


@pytest.mark.parametrize(
    ("start", "end", "ids"),
    [("customer_id", "id", [1, 2, 3]), ("cust_no", "cust_no", ["x1", "x2", "x3"])],
)
def test_a_duplicate_in_a_lookup_table(start, end, ids):
    orders = pd.DataFrame({start: ids * 2, "amount": range(6)})
    customers = pd.DataFrame({end: [*ids, ids[1]], "segment": list("pqrq")})
    with pytest.raises(nv.NL2VizError, match=f"customers has 2 rows in which {end} is {ids[1]!r}"):
        nv.chart("amount by segment", {"orders": orders, "customers": customers})


def test_a_duplicate_that_a_sample_of_a_large_lookup_table_misses():
    orders = pd.DataFrame({"customer_id": [5, 7, 7], "amount": 1})
    customers = pd.DataFrame({"id": [*range(300_000), 7], "segment": "p"})
    with pytest.raises(nv.NL2VizError, match="customers has 2 rows in which id is 7"):
        nv.chart("amount by segment", {"orders": orders, "customers": customers})
