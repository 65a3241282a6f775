"""Files as people save them give the clean file's rows, or a message that names the cause."""

import bz2
import datetime as dt
import gzip
import lzma
import threading
import tracemalloc
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nl2viz_widget.core.errors import NL2VizError, SourceError
from nl2viz_widget.sources.files import text as text_module
from nl2viz_widget.sources.opening import open_source
from tests.sources.shop import assert_same

CLEAN = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-01-05", "2024-02-17"]),
        "city": ["Köln, DE", "NA"],
        "zip": ["01234", "10001"],
        "price": [1234.5, 0.25],
    }
)
HEADER = "day,city,zip,price\n"
BODY = '2024-01-05,"Köln, DE",01234,1234.5\n2024-02-17,NA,10001,0.25\n'
CSV = HEADER + BODY


def read(location, **options):
    source = open_source(location, **options)
    return source.run("SELECT * FROM df")


def saved(text, name="sales.csv", encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "day;city;zip;price\n05.01.2024;Köln, DE;01234;1.234,5\n17.02.2024;NA;10001;0,25\n",
        "sep=|\nday|city|zip|price\n2024-01-05|Köln, DE|01234|1234.5\n2024-02-17|NA|10001|0.25",
        "day\tcity\tzip\tprice\n1/5/2024\tKöln, DE\t01234\t$1,234.50\n2/17/2024\tNA\t10001\t$.25",
        "Sales report\n\n" + CSV,
        "Sales report,,,\nPrinted:,today,,\n,,,\n" + CSV,
        "# exported\n" + CSV,
        f"```csv\n{CSV}```\n",
        HEADER + "\n" + BODY.replace("\n", "\n,,,\n\n"),
        ' day , city,zip,price \n2024-01-05 , "Köln, DE", 01234, 1234.5\n2024-02-17,NA ,10001,0.25',
        CSV.replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",\n"),
        CSV.replace("NA", "NA\0\0"),
        CSV + "Total,,,1234.75\n",
        CSV + "\nSource: our shop\n",
        HEADER + BODY.replace("\n", "\n" + HEADER, 1),
    ],
)
def test_csv(text):
    found = read(saved(text)).frame()
    assert list(found) == list(CLEAN)
    assert_same(found, CLEAN)


def test_rows_that_were_left_out_are_noted():
    assert read(saved("Report\n" + CSV + "Total,,,1234.75\n")).notes == [
        "Rows above the header of sales.csv were skipped: 1.",
        "The row 'Total' at the end of sales.csv was left out.",
    ]


def test_a_row_of_units():
    result = read(saved("city,rain\n,(mm)\na,1\nb,2\nc,4\n"))
    assert result.frame()["rain"].tolist() == [1, 2, 4]
    assert "units" in result.notes[0]


def test_a_row_of_units_over_a_column_that_ends_in_the_word_total():
    result = read(saved("week,rain\nno.,mm\n1,1\n2,2\n3,4\nTotal,7\n"))
    assert result.frame().to_dict("list") == {"week": [1, 2, 3], "rain": [1, 2, 4]}


def test_a_spreadsheet_error_in_the_first_rows_counts_as_missing():
    rain = read(saved("city,rain\na,1\nb,#DIV/0!\n")).frame()["rain"]
    assert rain.fillna(-1).tolist() == [1, -1]


@pytest.mark.parametrize("number", [45296, 20240105])
def test_dates_saved_as_numbers(number):
    row = read(saved(f"order date,units\n{number},{number}\n")).frame().iloc[0]
    assert row.tolist() == [pd.Timestamp("2024-01-05"), number]


def test_one_column_and_no_header():
    assert read(saved("name\nAda Lovelace\nBo\n")).frame()["name"].tolist() == [
        "Ada Lovelace",
        "Bo",
    ]
    assert read(saved("price\n1,5\n2,25\n")).frame()["price"].tolist() == [1.5, 2.25]
    assert read(saved("5.1,3,a\n4.9,2,b\n")).frame()["column2"].tolist() == [3, 2]
    assert list(read(saved("country,2023,2024\nPeru,1,2\n")).frame()) == ["country", "2023", "2024"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_is_asked_for_and_can_be_named(encoding):
    name = saved(CSV, encoding=encoding)
    with pytest.raises(SourceError, match="encoding="):
        read(name)
    assert_same(read(name, encoding=encoding).frame(), CLEAN)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", CSV + "2024-03-01,Lima, PE,1,2\n", "Line 4 of a.csv has more cells"),
        (
            "a.csv",
            CSV + '2024-03-01,Lima,1,"2\n' + BODY.replace('"Köln, DE"', "x"),
            "Line 4 of a.csv opens a quote",
        ),
        ("a.csv", "n;x\na;1.234\nb;5.678\n", "thousands or decimals"),
        ("a.json", '[{"a": 1},\n{"a": }]', "line 2"),
        ("a.json", "[]", "empty"),
        ("a.parquet", "text", "a.parquet cannot be read"),
        ("a.xlsx", "text", "a.xlsx cannot be read"),
        ("a.db", "text " * 999, "cannot be read"),
        ("a.pdf", "text", "not in a known format"),
    ],
)
def test_a_bad_file_names_its_cause(name, text, cause):
    with pytest.raises(SourceError, match=cause):
        read(saved(text, name))


def test_a_missing_file():
    with pytest.raises(SourceError, match="no data file at"):
        open_source("sales.csv")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a [1].parquet", CLEAN.to_parquet),
        ("it's.feather", CLEAN.to_feather),
        ("a.xlsx", partial(CLEAN.to_excel, index=False, startrow=2, startcol=1)),
        ("a.jsonl", partial(CLEAN.to_json, orient="records", lines=True, date_format="iso")),
        *(
            ("a.json", partial(CLEAN.to_json, orient=orient, date_format="iso"))
            for orient in ("records", "columns", "split", "index")
        ),
        ("a.csv.gz", lambda name: Path(name).write_bytes(gzip.compress(CSV.encode()))),
    ],
)
def test_formats(name, write):
    write(name)
    for location in (name, Path(name), f'"{name}"', Path(name).absolute().as_uri()):
        assert_same(read(location).frame(), CLEAN)


def test_a_table_for_each_sheet():
    with pd.ExcelWriter("book.xlsx") as book:
        CLEAN.to_excel(book, sheet_name="Sales 2024", index=False)
        pd.DataFrame({"at": [dt.datetime(2024, 1, 1, 9)]}).to_excel(
            book, sheet_name="Log", index=False
        )
        pd.DataFrame().to_excel(book, sheet_name="Blank")
    tables = open_source({"book": "book.xlsx"}).tables
    assert list(tables) == ["Sales 2024", "Log"]
    assert tables["Log"].column["at"].kind == "datetime"


def test_parquet_keeps_what_pandas_stored():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["L", "S"], ["S", "L"], ordered=True),
            "took": pd.to_timedelta(["1s", "1min"]),
            "small": pd.array([100, 100], "int8"),
            "price": ["$1", "$2"],
        },
        index=[7, 3],
    )
    frame.to_parquet("a.parquet")
    source = open_source("a.parquet")
    assert list(source.tables["a"].column) == list(frame)
    found = source.run("SELECT min(size), sum(took), max(small * small), sum(price) FROM a").frame()
    assert found.iloc[0].tolist() == ["S", pd.Timedelta("61s"), 10_000, 3]


def test_a_folder_joins_the_parts_of_a_table():
    saved(CSV, "data/sales_2024.csv")
    saved("price,zip,city,day\n7,1,Lima,2025-01-01\n", "data/sales_2025.csv")
    saved("id,name\n1,a\n", "data/customers.csv")
    saved("id,name\n2,b\n", "data/suppliers.csv")
    saved("Read me", "data/README.txt")
    source = open_source("data")
    assert sorted(source.tables) == ["customers", "sales", "suppliers"]
    result = source.run("SELECT sum(price), min(zip) FROM sales")
    assert result.frame().iloc[0].tolist() == [1241.75, "01234"]
    assert "sales_2024.csv, sales_2025.csv" in result.notes[0]
    assert read("data/sales_*.csv").count() == 3


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("year", ["year(day)", "EXTRACT(YEAR FROM day)", "date_part('year', day)"])
def test_a_year_is_found_in_times_of_any_unit(unit, year):
    rows = pa.table(CLEAN.astype({"day": f"datetime64[{unit}]"}))
    rows.to_pandas().to_parquet("sales.parquet")
    with duckdb.connect("shop.duckdb") as connection:
        connection.register("rows", rows).execute("CREATE TABLE sales AS FROM rows")
    for path in ("sales.parquet", "shop.duckdb"):
        assert open_source(path).run(f"SELECT city FROM sales WHERE {year} = 2024").count() == 2


def test_partitioned_parquet():
    CLEAN.assign(year=[2023, 2024]).to_parquet("events", partition_cols=["year"])
    source = open_source("events")
    assert source.run("SELECT price FROM events WHERE year = 2024").frame()["price"].tolist() == [
        0.25
    ]


def test_files_and_frames_join():
    source = open_source(
        {"sales": saved(CSV), "rates": pd.DataFrame({"zip": ["10001"], "tax": [2]})}
    )
    sql = "SELECT price * tax FROM sales JOIN rates USING (zip)"
    assert source.run(sql).frame().iloc[0, 0] == 0.5


def test_a_changed_file_is_read_again():
    source = open_source(saved(CSV))
    assert source.run("SELECT * FROM sales").count() == 2
    saved(CSV + BODY)
    source.refresh()
    assert source.run("SELECT * FROM sales").count() == 4


def test_a_url(tmp_path):
    saved(CSV, "my sales.csv")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base = f"http://me:hush@127.0.0.1:{server.server_port}"
        assert_same(read(f"{base}/my%20sales.csv?token=hush").frame(), CLEAN)
        with pytest.raises(SourceError, match="404") as failure:
            read(f"{base}/other.csv?token=hush")
        server.shutdown()
    assert "hush" not in str(failure.value)


@given(st.text(',;\t"\n\r 1.a#{}[]:é'), st.sampled_from(["a.csv", "a.json"]))
def test_any_text_gives_rows_or_our_error(tmp_path_factory, text, name):
    path = tmp_path_factory.mktemp("any") / name
    try:
        assert read(saved(text, path)).columns
    except NL2VizError as error:
        assert "index" not in str(error)


def test_a_file_that_is_too_large_is_refused_unread():
    saved(CSV, "data/a.csv")
    with Path("data/big.csv").open("wb") as file:
        file.truncate(2_300_000_000)  # all zeros, which would be refused as no text
    for location in ("data/big.csv", "data"):
        with pytest.raises(SourceError, match=r"big\.csv is over 2 GB"):
            read(location)


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_measured_before_it_is_kept(suffix, library, monkeypatch):
    monkeypatch.setattr(text_module, "UNMEASURED_BYTES", 10)
    monkeypatch.setattr(text_module, "MOST_BYTES", 30_000_000)
    path = Path(f"a.csv.{suffix}")
    path.write_bytes(library.compress(CSV.encode()))
    assert_same(read(path).frame(), CLEAN)
    path.write_bytes(library.compress(b"1,2\n" * 250_000) * 31)
    tracemalloc.start()
    with pytest.raises(SourceError, match="over 2 GB"):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_a_download_that_is_too_large_is_refused_unread():
    class Announcing(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "2300000000")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Announcing) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(SourceError, match="over 2 GB"):
            read(f"http://127.0.0.1:{server.server_port}/a.csv")
