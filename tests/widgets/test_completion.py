import networkx as nx
import pandas as pd
import pytest

import nl2viz_widget as nv
from tests.data import sales
from tests.kernel import Kernel


@pytest.mark.parametrize(
    ("text", "completed"),
    [
        ("total rev", "total revenue"),
        ("only eur", "only Europe"),
        ("only new y", "only New York"),
        ("only york", "only New York"),
        ("average unit p", "average unit_price"),
        ("average pric", "average unit_price"),
        ("make it hor", "make it horizontal"),
        ("revenue by ", "revenue by region"),
        ("只看东", "只看东京"),
        ("各reg", "各region"),
    ],
)
def test_the_chat_line_completes(text, completed):
    data = sales().assign(unit_price=1.5, city=["New York", "东京"] * 3)
    best, *_ = nv.chart("total revenue by region", data)._on_complete(text)
    assert text.removesuffix(best["typed"]) + best["text"] == completed


@pytest.mark.parametrize("text", ["", "r", "total revenue", "only Europe ", "zzz", "furope"])
def test_nothing_is_offered_for_too_little_or_a_whole_word(text):
    assert nv.chart("total revenue by region", sales())._on_complete(text) == []


def test_a_network_completes_its_nodes_and_its_own_phrases():
    w = nv.network(nx.from_pandas_edgelist(pd.DataFrame({"source": ["Beth"], "target": ["Al"]})))
    assert {each["text"] for each in w._on_complete("size by bet")} >= {"Beth", "betweenness"}


def test_tab_completes_in_the_body_of_a_cell():
    with Kernel() as kernel:
        kernel.run("reverse_me = []; sales.to_csv('s.csv')")
        for line in ("%%nl2chart", "%%nl2chart sales -o w", '%%nl2chart "s.csv"'):
            assert kernel.complete(f"{line}\ntotal reven") == [f"{line}\ntotal revenue"]
        cell = "%%nl2chart sales\nrevenue by region\n> "
        assert kernel.complete(f"{cell}only eu") == [f"{cell}only Europe"]
        assert kernel.complete(f"{cell}make it hor") == [f"{cell}make it horizontal"]
        assert f"{cell}split by product" in kernel.complete(f"{cell}split by ")
        assert kernel.complete(f"{cell}reverse_") == [f"{cell}reverse_"]
        assert kernel.complete("%%nl2chart missing\nmedi") == ["%%nl2chart missing\nmedian"]
        kernel.complete("%%nl2chart {reverse_me.append(1)}\nrev")
        assert kernel.value("reverse_me") == []
        assert "reverse_me" in kernel.complete("reverse_")
