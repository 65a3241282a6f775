"""Reports and spreadsheets: headers of several rows, merged cells, formulas and totals."""

import csv
import datetime as dt
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.sources.files.delimited import read_grid
from nl2viz_widget.sources.opening import open_source
from tests.sources.test_files import read, saved

SALES = pd.DataFrame(
    {
        "region": ["North", "North", "North", "South", "South"],
        "product": ["tea", "jam", "oil", "tea", "jam"],
        "year": [2023, 2023, 2024, 2024, 2024],
        "sales": [10, 20, 45, 7, 9],
        "cost": [1.5, 2.5, 3.0, 4.0, 5.0],
    }
)


def columns(name):
    frame = read(name).frame()
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def sheet(rows, merged=(), name="book.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(name)
    return name


def written(frame, name):
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(name)
    return name


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
@pytest.mark.parametrize("keys", [["region", "product"], ["year", "region", "product"]])
def test_merged_labels_belong_to_each_of_their_rows(name, keys):
    grouped = SALES.groupby(keys)[["sales"]].sum()
    assert columns(written(grouped, name)) == grouped.reset_index().to_dict("list")


def test_an_old_excel_file():
    book = xlwt.Workbook()
    cells = book.add_sheet("Sales")
    for column, text in enumerate(["region", "day", "sales"]):
        cells.write(0, column, text)
    cells.write_merge(1, 2, 0, 0, "North")
    for row in (1, 2):
        cells.write(row, 1, dt.date(2024, 1, row), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
        cells.write(row, 2, row * 10)
    book.save("a.xls")
    days = list(pd.date_range("2024-01-01", periods=2))
    assert columns("a.xls") == {"region": ["North"] * 2, "day": days, "sales": [10, 20]}


def test_a_merged_amount_counts_once():
    rows = [["order", "shipping", "item", "fee"], [7, 5, "tea", 2], [None, None, "jam"]]
    found = columns(sheet([*rows, [8, 6, "oil", 3]], ["A2:A3", "B2:B3", "D2:D3"]))
    assert (found["order"], found["shipping"], found["fee"]) == (
        [7, 7, 8],
        [5, None, 6],
        [2, None, 3],
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "a.csv"])
def test_the_levels_of_pandas_columns_are_joined(name):
    summary = SALES.groupby(["region", "product"]).agg({"sales": ["sum", "max"], "cost": "sum"})
    found = columns(written(summary, name))
    assert list(found) == ["region", "product", "sales_sum", "sales_max", "cost_sum"]
    assert found["region"] == ["North"] * 3 + ["South"] * 2
    pivot = SALES.pivot_table(["cost", "sales"], "region", "year", "sum")
    found = columns(written(pivot, name))
    assert list(found) == ["region", "cost_2023", "cost_2024", "sales_2023", "sales_2024"]
    assert found["sales_2024"] == [45, 16]


BODY = [["North", 1, 2, 3, 4], ["South", 5, 6, 7, 8], ["West", 1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["region", "Sales", None, "Cost"], [None, "Q1", "Q2", "Q1", "Q2"]], "A1:A2 B1:C1 D1:E1"),
        ([[None, "Sales", None, "Cost"], ["region", "Q1", "Q2", "Q1", "Q2"]], "B1:C1 D1:E1"),
        (
            [["Report"], ["region", "Sales", None, "Cost"], [None, "Q1", "Q2", "Q1", "Q2"]],
            "A1:E1 B2:C2 D2:E2",
        ),
    ],
)
def test_a_header_of_two_rows(header, merged):
    names = ["region", "Sales_Q1", "Sales_Q2", "Cost_Q1", "Cost_Q2"]
    expected = pd.DataFrame(BODY, columns=names).to_dict("list")
    assert columns(sheet(header + BODY, merged.split())) == expected
    pd.DataFrame([(row + [None] * 5)[:5] for row in header + BODY]).to_csv(
        "a.csv", header=False, index=False
    )
    assert columns("a.csv") == expected


def test_groups_over_a_whole_header_are_left_out_of_its_names():
    rows = [["Details", None, "Values"], ["region", "product", "sales"], ["a", "b", 1]]
    expected = {"region": ["a"], "product": ["b"], "sales": [1]}
    assert columns(sheet(rows, ["A1:B1"])) == expected
    assert columns(saved("Details,,Values\nregion,product,sales\na,b,1\n")) == expected


def test_a_sheet_of_prose_is_no_table():
    book = openpyxl.load_workbook(sheet([["Exported from our shop"], ["on a Monday"]]))
    book.create_sheet("Sales").append(["n"])
    book["Sales"].append([1])
    book.save("book.xlsx")
    assert columns("book.xlsx") == {"n": [1]}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",sales\n0,1\n1,5\n", ["column1", "sales"]),
        ("x,x\n1,2\n3,4\n", ["x", "x_2"]),
        ("team,lap,lap\na,DNS,DNF\nb,1,2\nc,3,4\n", ["team", "lap", "lap_2"]),
        ("name,age\nBo,3\nAl,\nCy,4\n", ["name", "age"]),
    ],
)
def test_a_header_of_one_row_with_gaps_or_repeats(text, names):
    result = read(saved(text))
    assert ([c.name for c in result.columns], result.count()) == (names, text.count("\n") - 1)


def test_years_over_groups_of_columns():
    header = [["region", 2023, None, 2024], [None, "sales", "cost", "sales", "cost"]]
    found = columns(sheet(header + BODY, ["A1:A2", "B1:C1", "D1:E1"]))
    assert list(found) == ["region", "2023_sales", "2023_cost", "2024_sales", "2024_cost"]


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize("sales", [[1, "=1+1", 3], ["=1", "=2", "=3"]])
def test_a_formula_with_no_saved_value_is_named(engine, sales):
    frame = pd.DataFrame({"region": list("abc"), "cost": [1, 2, 4], "sales": sales})
    frame.to_excel("a.xlsx", index=False, engine=engine)
    source = open_source("a.xlsx")
    assert source.run("SELECT sum(cost) FROM df").frame().iloc[0, 0] == 7
    cell = "C3" if sales[0] == 1 else "C2"
    with pytest.raises(SourceError, match=f"formula in cell {cell} of Sheet1 has no saved value"):
        source.run("SELECT sum(sales) FROM df")


def test_a_saved_formula_counts_and_an_unsaved_total_is_left_out():
    with pd.ExcelWriter("a.xlsx", engine="xlsxwriter") as book:
        SALES[["region", "sales"]].to_excel(book, index=False)
        book.sheets["Sheet1"].write_formula("B2", "=5*2", None, 10)
        book.sheets["Sheet1"].write_formula("B3", "=1-1", None, 0)
    assert columns("a.xlsx")["sales"] == [10, 0, 45, 7, 9]
    name = sheet([["region", "sales"], ["a", 1], ["b", 2], ["Total", "=SUM(B2:B3)"]])
    assert columns(name)["sales"] == [1, 2]


def test_errors_and_leading_zeros_in_a_sheet():
    book = openpyxl.load_workbook(sheet([["zip", "rate"], [1234, "#DIV/0!"], [10001, 2]]))
    book.active["A2"].number_format = "00000"
    book.save("book.xlsx")
    assert columns("book.xlsx") == {"zip": ["01234", "10001"], "rate": [None, 2]}
    assert "'#DIV/0!' count as missing" in read("book.xlsx").notes[-1]


NORTH, SOUTH = "North,tea,10\nNorth,jam,20\nNorth,oil,45\n", "South,tea,7\nSouth,jam,9\n"


@pytest.mark.parametrize(
    "rows",
    [
        f"Total,,91\n{NORTH}{SOUTH}",
        f"All regions,All products,91\n{NORTH}{SOUTH}",
        f"Total,Total,95\n{NORTH}{SOUTH}",
        f"All,All,91\n{NORTH}{SOUTH}",
        f"{NORTH}Subtotal,,75\n{SOUTH}Subtotal,,16\nGrand Total,,91\n",
        f"{NORTH}North Total,,75\n{SOUTH}South Total,,16\nTotal,,91\n",
        f"{NORTH}Total North,,$75\n{SOUTH}Total South,,$16\n",
        f"{NORTH}North,Total,75\n{SOUTH}South,Total,16\n",
        f"North,Total,75\n{NORTH}South,Total,16\n{SOUTH}",
        f"{NORTH}{SOUTH}North,All,75\nSouth,All,16\nAll,tea,17\nAll,jam,29\nAll,oil,45\n",
        f"{NORTH}North Total,,80\n{SOUTH}South Total,,１６\n",
        f"{NORTH}North,,75\n{SOUTH}South,,16\n,,91\n",
        f"{NORTH}{SOUTH},,91\n",
        f"World total,every one,91\n{NORTH}{SOUTH}",
        f"{NORTH}{SOUTH}TOTAL (both shops),groceries,91\n",
        f"{NORTH}{SOUTH}Total,,91\nAverage,,18.2\nMax,,45\nMin,,7\n",
        f"{NORTH}{SOUTH}Mean:,,18\nTotal,,91\n",
        f"{NORTH}{SOUTH}Average,,18.20\n",
        f"{NORTH}North 小计,,75\n{SOUTH}South 小计,,16\n合计,,91\n",
        f"{NORTH}North Ergebnis,,75\n{SOUTH}South Ergebnis,,16\nGesamtergebnis,,91\n",
    ],
)
def test_totals_are_left_out_with_a_note(rows):
    result = read(saved(f"region,product,sales\n{rows}"))
    assert result.frame().to_dict("list") == SALES[["region", "product", "sales"]].to_dict("list")
    assert "left out" in result.notes[0]


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,300\nBP,200\nTotal,180\n",
        "Total,300\nBP,200\nShell,180\n",
        "Soap,10\nBrush,20\nTotal Care,30\nPaste,5\n",
        "All,5\nSome,5\nNone of it,2\n",
        "a,1\nb,2\n,3\n",
        "Ann,5\nBo,3\nMax,5\n",
        "Good,50\nPoor,10\nAverage,25\n",
    ],
)
def test_a_row_that_only_looks_like_a_total_stays(rows):
    result = read(saved(f"company,sales\n{rows}"))
    assert (result.count(), result.notes) == (rows.count("\n"), [])


def test_subtotals_beside_a_product_called_total():
    rows = "a,tea,1.25\na,Total Care,2.5\na total,,3.75\nb,jam,4\nb total,,4\n"
    assert columns(saved(f"shop,product,sales\n{rows}"))["sales"] == [1.25, 2.5, 4]


def test_a_product_that_ends_in_total_beside_a_grand_total():
    rows = "Colgate,1\nColgate Total,2\nSoap,4\nTotal,7\n"
    assert columns(saved(f"product,sales\n{rows}"))["sales"] == [1, 2, 4]


def test_the_totals_of_a_long_table():
    rows = (f"s{n},Total,{n + 3}\ns{n},Total Care,{n}\ns{n},Tea,3\n" for n in range(20_000))
    assert read(saved("shop,product,sales\n" + "".join(rows))).count() == 40_000


def test_the_margins_of_a_pivot():
    pivot = SALES.pivot_table("sales", "region", "product", margins=True)
    assert columns(written(pivot, "a.xlsx"))["region"] == ["North", "South"]


@pytest.mark.parametrize("units", [",-,$", "-,pcs,€", ",,(USD)", ",-,-", ",#,$'000"])
def test_a_row_of_units_with_dashes(units):
    result = read(saved(f"item,count,price\n{units}\ntea,1,2\njam,3,4\n"))
    assert result.frame().to_dict("list") == {
        "item": ["tea", "jam"],
        "count": [1, 3],
        "price": [2, 4],
    }


@pytest.mark.parametrize(
    "text",
    [
        "Ann,North,30\nBo,South,41\n",
        "Ann,1990\nBo,1985\n",
        "Ann,2024-01-05\nBo,2024-02-01\n",
        "Ann,North\nBo,North\n",
        "Sales,100\nSupport,200\n",
        "Ann,ann@example.org\nBo,bo@example.org\n",
        "1,2,3,4\n5,6,7,8\n",
        "Ann,n/a,3\nBo,5,4\n",
    ],
)
def test_a_first_row_that_is_like_the_others_is_data(text):
    result = read(saved(text))
    assert (result.count(), result.columns[0].name) == (2, "column1")


@pytest.mark.parametrize(
    "header", ["store,1,2,3", ",0,1,2", "Kind of thing,2022,2023,2024", "name,score,10,20"]
)
def test_numbers_can_name_columns(header):
    assert list(columns(saved(f"{header}\na,5,3,4\nb,6,1,2\n")))[1:] == header.split(",")[1:]


@given(
    st.lists(
        st.lists(st.text('a ,"\n', max_size=4).map("x{}".format), min_size=1, max_size=4),
        min_size=1,
    )
)
def test_rows_of_any_length_keep_their_cells_and_order(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    cells = read_grid("a.csv", text.getvalue(), ",").cells.to_pylist()
    assert [[cell for cell in row.values() if cell] for row in cells] == rows


BY_YEAR = SALES.groupby("year")[["sales", "cost"]].sum()
BY_REGION = SALES.groupby("region")[["sales", "cost"]].sum()


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
@pytest.mark.parametrize(
    "frame",
    [
        BY_YEAR,
        BY_REGION,
        BY_REGION[["sales"]],
        SALES.groupby(["region", "product"])[["sales", "cost"]].sum(),
        SALES.set_index("cost").set_axis(list("vwxyz")).rename(columns=str.upper).add_suffix("q"),
        BY_YEAR.set_axis(pd.to_datetime(["2024-01-05", "2024-01-06"])),
    ],
)
def test_json_keeps_the_index_that_pandas_wrote(frame, orient):
    frame.to_json("a.json", orient=orient, date_format="iso")
    found = read("a.json").frame()
    assert list(found)[frame.index.nlevels :] == list(frame)
    assert found.to_numpy().tolist() == frame.reset_index().to_numpy().tolist()


@pytest.mark.parametrize(
    "index",
    [
        [2023, 2024],
        [0, 1],
        ["Ann", "Bo"],
        pd.to_datetime(["2024-01-05", "2024-01-06"]),
        pd.MultiIndex.from_tuples([("North", 2023), ("North", 2024)]),
    ],
)
def test_json_as_a_table_names_its_index_as_other_orients_do(index):
    for orient in ("table", "split"):
        BY_YEAR.set_axis(index).to_json(f"{orient}.json", orient=orient, date_format="iso")
    assert columns("table.json") == columns("split.json")


def test_json_of_unusual_names_is_read_as_pandas_writes_by_default():
    pd.DataFrame({"foo": [1, 2], "bar": [3, 4]}, ["Ann", "Bo"]).to_json("a.json")
    assert columns("a.json") == {"index": ["Ann", "Bo"], "foo": [1, 2], "bar": [3, 4]}
    BY_YEAR["sales"].to_json("a.json")
    assert columns("a.json") == {"year": [2023, 2024], "value": [30, 61]}


def test_json_times_in_milliseconds():
    Path("a.json").write_text('{"paid_at": {"1704412800000": 1704450600000}}')
    assert columns("a.json") == {
        "date": [pd.Timestamp("2024-01-05")],
        "paid_at": [pd.Timestamp("2024-01-05 10:30")],
    }
