import io
import os
import threading
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nl2viz_widget as nv
from nl2viz_widget.core.errors import Stopped
from nl2viz_widget.core.work import Job, blocking
from nl2viz_widget.export import fonts, painter, picture, studio
from nl2viz_widget.export.drawing import Drawing, text
from nl2viz_widget.export.foreign import ForeignChart
from tests.export.views import LABELS, QUERIES, chart, network, sales

ENDLESS = {"xAxis": {}, "yAxis": {}, "series": [{"type": "gauge", "splitNumber": 10**9}]}


def texts(view):
    root = ElementTree.fromstring(picture.svg(view))
    return [element.text for element in root.iterfind(".//{*}text")]


def colors(png):
    pixels = np.unique(
        np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).reshape(-1, 3), axis=0
    )
    return {f"#{bytes(pixel).hex()}" for pixel in pixels}


@pytest.mark.parametrize("kind", QUERIES)
def test_every_kind_has_a_small_picture(kind):
    png, width = picture.notebook_picture(chart(kind).view)
    image = Image.open(io.BytesIO(png))
    assert len(png) <= picture.BUDGET_BYTES
    assert image.width / width in picture.SCALES
    assert 0.002 < (np.asarray(image.convert("L")) < 200).mean() < 0.95


def test_a_plain_chart_is_sharp_and_keeps_its_colours_exactly():
    widget = chart()
    widget.call("set_colors", colors=["#123fa7"])
    png, width = picture.notebook_picture(widget.view)
    assert Image.open(io.BytesIO(png)).width == 2 * width
    assert {"#123fa7", "#ffffff"} <= colors(png)


def test_a_dark_chart_is_dark_to_its_edges():
    widget = chart()
    widget.call("set_theme", theme="dark")
    assert Image.open(io.BytesIO(picture.png(widget.view))).convert("L").getpixel((0, 0)) < 40


@pytest.mark.parametrize("make", [chart, network, lambda: chart("table")])
def test_labels_are_text_in_an_svg(make):
    assert set(LABELS) <= set(texts(make().view))


def test_characters_that_xml_cannot_hold_are_replaced():
    data = pd.DataFrame({"city": ["a\x01b", "c\uffff"], "sales": [1, 2]})
    assert {"a\ufffdb", "c\ufffd"} <= set(texts(chart(data=data).view))
    assert {"a\ufffdb", "\ufffd"} <= set(texts(nv.network(nx.Graph([("a\x00b", "\ud800")])).view))


def test_a_picture_carries_the_notes():
    widget = chart("box")
    assert widget.notes
    assert set(widget.notes) <= set(texts(widget.view))


def test_a_saved_table_has_more_rows_than_a_notebooks():
    data = pd.DataFrame({"name": [f"row {n}" for n in range(40)]})
    assert set(data["name"]) <= set(texts(chart("table", data, "SELECT * FROM df").view))


def test_a_network_has_its_colours_title_and_legend():
    widget = network()
    widget.call("set_display", title="Teams")
    drawn = {node["style"]["color"] for node in widget.render_data()["nodes"]}
    assert drawn <= colors(picture.notebook_picture(widget.view)[0])
    assert {"Teams", "team", "@a", "b"} <= set(texts(widget.view))


def test_an_empty_network_has_a_picture():
    assert "#ffffff" in colors(picture.notebook_picture(nv.network(nx.Graph()).view)[0])


def test_a_sample_of_points_says_so(monkeypatch):
    monkeypatch.setattr(picture, "IN_SVG", picture.IN_SVG._replace(points=1000))
    said = texts(chart("scatter", sales(500)).view)[-1]
    assert said.startswith("This picture shows") and said.endswith("of 500 points.")


def test_a_sample_of_edges_says_so_and_keeps_the_highlighted_ones(monkeypatch):
    monkeypatch.setattr(picture, "IN_SVG", picture.IN_SVG._replace(edges=10))
    widget = nv.network(nx.complete_graph(20))
    widget.call("shortest_path", source=0, target=1)
    assert texts(widget.view)[-1] == "This picture shows 10 of 190 edges."
    lit = widget.render_data()["edges"][0]["style"]["color"]
    assert f'stroke="{lit}"'.encode() in picture.svg(widget.view)


@pytest.mark.parametrize(
    "words", ["Ærø Привет Ελλάδα −5 €", "各地区的销售额", "地域別の売上推移", "銷售額"]
)
def test_the_packages_own_fonts_have_these_scripts(words):
    svg = Drawing(text(words, 0, 20, 14, "#000"), 30).svg([])
    stdout = os.dup(1)
    try:
        png, missing = painter._rasterize(svg, 1, system_fonts=False)
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
    assert missing == ""
    ink = np.flatnonzero((np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 200).any(axis=0))
    assert np.ptp(ink) == pytest.approx(fonts.width(words, 14), rel=0.06)


def test_a_character_that_no_font_has_is_named_in_the_picture(monkeypatch):
    drawn, ask = [], studio.studio.ask
    monkeypatch.setattr(studio.studio, "ask", lambda *args: drawn.append(args[1]) or ask(*args))
    picture.png(chart(data=pd.DataFrame({"city": ["\U0010fffd", "b"], "sales": [1, 2]})).view)
    assert "No font on this machine has U+10FFFD." in drawn[-1]


def test_an_option_that_echarts_rejects_is_an_error_and_the_next_one_draws():
    with pytest.raises(nv.NL2VizError, match="Cannot draw the picture"):
        picture.notebook_picture(ForeignChart({"series": [{"type": "bar", "data": [1]}]}))
    assert set(LABELS) <= set(texts(chart().view))


def test_endless_drawing_is_ended(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(nv.NL2VizError, match="took over 1 sec"):
        patch.setattr(studio, "MOST_SECONDS", 1)
        picture.svg(ForeignChart(ENDLESS))
    assert set(LABELS) <= set(texts(chart().view))


def test_drawing_can_be_stopped():
    job = Job(blocking(picture.svg, ForeignChart(ENDLESS)))
    threading.Timer(0.5, job.stop).start()
    with pytest.raises(Stopped):
        job.result()
    assert set(LABELS) <= set(texts(chart().view))


def test_the_script_keeps_nothing_of_what_it_drew(monkeypatch):
    monkeypatch.setattr(studio.studio, "ask", lambda job, order: painter.still(order))
    views, counts = [chart().view, network().view], []
    for _ in range(3):
        for view in views * 5:
            picture.svg(view)
        painter._script().gc()
        counts.append(painter._script().memory()["obj_count"])
    assert counts[2] <= counts[1]


def test_after_an_interrupt_the_next_picture_is_its_own(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    first, second = network().view, chart().view
    wanted = texts(second)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(studio.pickle, "load", interrupted)
        picture.svg(first)
    assert texts(second) == wanted
