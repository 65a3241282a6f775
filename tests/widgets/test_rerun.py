"""Restart and Run All, on hosts with stable cell ids, changing ids, and none."""

import base64
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

import nl2viz_widget as nv
from tests.data import sales
from tests.kernel import PRELUDE, Kernel

CELL = "%%nl2chart sales -o w\nrevenue by region"
NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.fixture(autouse=True)
def default_store(monkeypatch):
    monkeypatch.delenv("NL2VIZ_STORE")


def kinds(kernel, ids, code=CELL):
    return [kernel.run(code, cell) and kernel.value("w.spec.kind") for cell in ids]


def test_two_cells_with_one_question_keep_their_own_styles_on_any_host():
    with Kernel() as kernel:
        for cell, message in [("a", "make it a donut"), ("b", "as a line")]:
            (widget,) = kernel.run(CELL, cell).widgets
            assert kernel.chat(widget, message)["status"] == "done"
        assert kinds(kernel, ["b", "a", "c"]) == ["line", "pie", "bar"]
    with Kernel() as kernel:
        assert kinds(kernel, ["b", "a"]) == ["line", "pie"]
    for ids in ([None, None], ["vscode-notebook-cell:1", "vscode-notebook-cell:2"]):
        with Kernel() as kernel:
            assert kinds(kernel, ids) == ["pie", "line"]


def test_a_call_in_a_cell_keeps_its_chat_but_not_code_that_was_removed():
    code = "w = nv.chart('revenue by region', sales); display(w)"
    with Kernel() as kernel:
        kernel.chat(kernel.run(code, "a").widgets[0], "make it a donut")
        kernel.run("w.say('as a line')")
        assert kinds(kernel, ["a"], code) == ["pie"]


def test_keep_in_cell_draws_the_same_with_no_store(monkeypatch):
    monkeypatch.setenv("NL2VIZ_STORE", ":memory:")
    with Kernel() as kernel:
        kernel.chat(kernel.run(CELL, "a").widgets[0], "only 2025 as a donut")
        kernel.run("w.sql = 'SELECT product, max(revenue) AS top FROM sales GROUP BY 1'")
        option, cell = kernel.value("[w.option, w._on_cell()]")
        assert cell.startswith(f"{CELL}\n> only 2025 as a donut\n> run_sql(sql=")
        kernel.run(cell, "b")
        assert kernel.value("w.option") == option


def executed(notebook):
    return NotebookClient(notebook, timeout=300).execute()


def pictures(cell):
    return [
        out.data["image/png"]
        for out in cell.get("outputs", [])
        if "image/png" in out.get("data", {})
    ]


def notebook_of(*sources):
    return nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [PRELUDE, *sources])])


def test_a_headless_run_leaves_a_picture_of_the_latest_state():
    notebook = executed(notebook_of(CELL, CELL, "w.say('make it a donut');"))
    (bars,), (donut,) = map(pictures, notebook.cells[1:3])
    assert base64.b64decode(donut).startswith(b"\x89PNG")
    assert bars[200:] != donut[200:]
    assert donut.strip() in HTMLExporter().from_notebook_node(notebook)[0]


def test_thirty_charts_add_under_two_megabytes():
    questions = ["revenue by region", "revenue by month as a line", "pie of revenue by product"]
    notebook = executed(notebook_of(*(f"%%nl2chart\n{question}" for question in questions * 10)))
    assert all(len(pictures(cell)) == 1 for cell in notebook.cells[1:])
    assert notebook.metadata.widgets
    assert len(nbformat.writes(notebook).encode()) < 2_000_000


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_notebook_runs_and_draws(path):
    notebook = executed(nbformat.read(path, as_version=4))
    drawing = [cell for cell in notebook.cells if cell.source.startswith("%%nl2")]
    assert drawing
    assert all(pictures(cell) for cell in drawing)


def test_last_30_days_is_stored_relative_to_now():
    recent = sales().assign(day=pd.Timestamp.now() - pd.Timedelta(days=3))
    w = nv.chart("revenue by region in the last 30 days", recent)
    assert "now" in w.sql
    assert str(pd.Timestamp.now().year - 1) not in w.conversation.state.query.sql


def test_keep_in_cell_repeats_the_question_that_found_a_networks_edges():
    with Kernel() as kernel:
        kernel.run("calls = pd.DataFrame({'source': list('aabc'), 'target': list('bcca')})")
        cell = "%%nl2graph calls -o g --fresh\nnetwork of calls, sized by degree"
        kernel.chat(kernel.run(cell, "a").widgets[0], "circular layout")
        drawn, kept = kernel.value("[g.render_data(), g._on_cell()]")
        assert kept == f"{cell}\n> circular layout"
        kernel.run(kept, "b")
        assert kernel.value("g.render_data()") == drawn
