"""Copy as code and Keep in cell name the data that was drawn, and no other."""

import os
from unittest import mock

import pytest

import nl2viz_widget as nv
from tests.data import sales
from tests.kernel import PRELUDE, Kernel

ASK = "nv.chart('revenue by product', {})"
ASIA = ASK.format("df[df.region == region]")


@pytest.fixture(scope="module")
def running():
    with mock.patch.dict(os.environ, NL2VIZ_STORE=":memory:"), Kernel() as kernel:
        yield kernel


@pytest.fixture
def kernel(running):
    running.run(f"%reset -f\n{PRELUDE}\nimport networkx as nx; df = sales; G = nx.path_graph(6)")
    return running


@pytest.mark.parametrize(
    "cell",
    [
        "first = " + ASK.format('df[df.region == "Asia"]'),
        "first = " + ASK.format("source=df.loc[\n  lambda df: df.revenue < 100  # small\n]"),
        "first = " + ASK.format("{'sales': sales.head(2)}"),
        "from nl2viz_widget import chart as c; first = c('revenue by product', df.tail(2))",
        f"first, _ = [{ASIA} for region in ('Asia', 'Europe')]",
        f"made = []\nfor region in ('Asia', 'Europe'): made.append({ASIA})\nfirst = made[0]",
        f"def draw(df, region): return {ASIA}\nasia = sales.tail(3); first = draw(asia, 'Asia')",
        "r = ['Asia']; first = " + ASK.format("df.query('region in @r')") + "; r = ['Europe']",
        "few = df.head(2); first = " + ASK.format("few") + "; old, few = few, df",
        "r = 'Asia'\nfirst = %nl2chart {df[df.region == r]} revenue by product\nr = 'Europe'",
        "first = " + ASK.format("df.head(3)") + "\nsales = 0",
    ],
)
def test_the_code_draws_the_same_rows(kernel, cell):
    kernel.run(cell)
    code = kernel.value("first._on_code()")
    kernel.run(code["text"])
    assert code["standIns"] == []
    assert kernel.value("w.option") == kernel.value("first.option")


def test_the_code_draws_the_same_network(kernel):
    kernel.run("pos = None; first = nv.network(G.subgraph([0, 1, 2]), pos=nx.shell_layout(G))")
    kernel.run(kernel.value("first.to_code()"))
    assert kernel.value("g.render_data()") == kernel.value("first.render_data()")


@pytest.mark.parametrize(
    "cell",
    [
        "def draw(df): return " + ASK.format("df") + "\nfirst = draw(df.head(2))",
        "made = []\nfor _, df in sales.groupby('region'): made.append(" + ASK.format("df") + ")\n"
        "first = made[0]",
        "df = df.head(3); first = " + ASK.format("df") + "; df = sales",
        "first = " + ASK.format("df.sample(3)"),
        "first = nv.chart(*['revenue by product', df.head(2)])",
        "first = " + ASK.format("df.head(2).assign(password='hunter2')"),
    ],
)
def test_data_that_has_no_name_gets_one_that_no_variable_has(kernel, cell):
    kernel.run(f"pass\n{cell}")
    code = kernel.value("first._on_code()")
    assert code["standIns"] == ["your_df"]
    assert "hunter2" not in code["text"]
    assert "'your_df' is not defined" in kernel.attempt(code["text"]).error
    kept = kernel.attempt("print(first._on_cell())")
    assert "No variable holds" in kept.error or "{your_df}" in kept.of("stream")[0]["text"]


@pytest.mark.parametrize(
    "cell",
    [
        "first = " + ASK.format("df.head(2)") + "\nfirst",
        "first = %nl2chart {df.head(2)} revenue by product\nfirst",
        "%%nl2chart {df.head(2)} -o first\nrevenue by product",
    ],
)
def test_a_cell_that_only_makes_the_chart_may_be_rewritten(kernel, cell):
    kernel.run(cell, cell="a")
    kept, drawn = kernel.value("[first._on_keep(), first.option]")
    assert kept["text"] == "%%nl2chart {df.head(2)} -o first\nrevenue by product"
    assert cell in kept["over"]
    kernel.run("del first")
    kernel.run(kept["text"], cell="a")
    assert kernel.value("first.option") == drawn


@pytest.mark.parametrize(
    "cell",
    [
        "x = 1\nfirst = " + ASK.format("df") + "\nfirst",
        "# why\nfirst = " + ASK.format("df") + "\nfirst",
        "first = mine()\nfirst",
        "first = " + ASK.format("df.assign(password='hunter2')") + "\nfirst",
        "first = %nl2chart df revenue by product\nfirst.say('top 2')",
    ],
)
def test_a_cell_that_would_lose_something_is_never_rewritten(kernel, cell):
    kernel.run("def mine(): return " + ASK.format("df"))
    kernel.run(cell, cell="a")
    assert kernel.value("first._on_keep()")["over"] == []


def test_a_script_does_not_call_a_part_of_df_df():
    df = sales()
    part, whole = nv.chart("revenue", df[df.region == "Asia"]), nv.chart("revenue", df)
    assert 'source=df[df.region == "Asia"],' in part.to_code()
    assert "source=df," in whole.to_code()


@pytest.mark.parametrize("name", ["class", "2 words", "map", "①"])
def test_any_tables_name_gives_code_that_compiles(name):
    widget = nv.chart("revenue by region", {name: sales()})
    assert compile(widget.to_code(), "cell", "exec")
