"""A chat belongs to one cell of one notebook, on one source. In doubt, it is only offered."""

import shutil
from pathlib import Path
from urllib.parse import quote

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import NotebookExporter

from tests.kernel import PRELUDE, Kernel

CELL = "%%nl2chart sales -o w\nrevenue by region"
PLAIN, OFFERED = ["bar", False], ["bar", True]
DONUT, LINE = ["pie", False], ["line", False]
SEEN = "[{0}.spec.kind, bool({0}.conversation.offers)]"


@pytest.fixture(autouse=True)
def default_store(monkeypatch):
    monkeypatch.delenv("NL2VIZ_STORE")


def saved(name, **cells):
    """A notebook file with these cells, by their ids."""
    cells = {"prelude": PRELUDE} | cells
    code = [nbformat.v4.new_code_cell(text, id=id) for id, text in cells.items()]
    nbformat.write(nbformat.v4.new_notebook(cells=code), name)
    return Path(name).absolute()


def seen(kernel, cell, code=CELL):
    """The chart's kind, and whether an earlier chat is on offer."""
    kernel.run(code, cell)
    return kernel.value(SEEN.format("w"))


def chat(kernel, cell, *messages, code=CELL):
    widget = kernel.run(code, cell).widgets[-1]
    for message in messages:
        assert kernel.chat(widget, message)["status"] == "done"


def in_vs_code(notebook, handle):
    return f"vscode-notebook-cell:{quote(str(notebook))}#W{handle}sZmlsZQ%3D%3D"


def test_another_frame_does_not_get_the_chat():
    call = "w = nv.chart('revenue by region', sales[sales['product'] == 'Tea']); display(w)"
    with Kernel(saved("a.ipynb", a=CELL)) as kernel:
        chat(kernel, "a", "make it a donut")
        chat(kernel, "call", "as a line", code=call)
    with Kernel(Path("a.ipynb").absolute()) as kernel:
        kernel.run("returns = sales.head(4)")
        assert seen(kernel, "new", CELL.replace("sales", "returns")) == PLAIN
        assert seen(kernel, "twin") == PLAIN
        assert seen(kernel, "a", CELL.replace("sales", "returns")) == OFFERED
        assert seen(kernel, "a") == DONUT
        assert seen(kernel, "call", call.replace("Tea", "Cocoa")) == OFFERED
        assert seen(kernel, "call", f"print('edited')\n{call}") == LINE


@pytest.mark.parametrize(
    "code", [CELL, "%%time\nw = nv.chart('revenue by region', sales); display(w)"]
)
def test_a_closing_mark_keeps_the_chat_of_a_cell_with_no_id(code):
    with Kernel(saved("a.ipynb", a=code)) as kernel:
        chat(kernel, None, "make it a donut", code=code)
    with Kernel(Path("a.ipynb").absolute()) as kernel:
        assert seen(kernel, None, code.replace("by region", "by  region ?")) == DONUT


def test_two_calls_on_one_line_are_told_apart():
    call = "w = nv.chart('revenue by region', sales); display(w)"
    with Kernel(saved("a.ipynb", a=call)) as kernel:
        chat(kernel, "a", "make it a donut", code=call)
        both = f"v = nv.chart('revenue by region', sales.head(4)); {call}"
        assert seen(kernel, "a", both) == DONUT
        assert kernel.value("v.spec.kind") == "bar"


def test_a_chat_stays_when_the_data_under_a_call_changes():
    calls = {
        "last": "nv.chart('revenue by region', sales[sales.revenue > 0])",
        "timed": "%%time\ndisplay(nv.chart('revenue by region', sales))",
        "helper": "def draw(data): return nv.chart('revenue by region', data)\ndraw(sales)",
        "network": "import networkx\nnv.network(networkx.path_graph(len(sales)))",
    }
    with Kernel() as kernel:
        for cell, code in calls.items():
            chat(kernel, cell, "title it Mine", code=code)
        kernel.run("sales = sales.head(4); from nl2viz_widget.widgets.cells import _cells")
        for cell, code in calls.items():
            kernel.run(code, cell)
            (line,) = kernel.value(f"_cells[{cell!r}].widgets[0]._chat['lines'][-1:]")
            assert line["message"] == "title it Mine"


def test_a_cell_that_names_no_source_keeps_its_chat_for_the_frame_it_was_on():
    cell = "%%nl2chart -o w\nrevenue by region"
    with Kernel() as kernel:
        chat(kernel, "a", "make it a donut", code=cell)
        kernel.run("returns = sales.head(4); sales['units'] = 1; returns")
        assert seen(kernel, "a", cell) == DONUT
        assert kernel.value("int(w.data.iloc[:, 1].sum())") == 490
        kernel.run("del sales")
        assert seen(kernel, "a", cell) == OFFERED


def test_a_renamed_notebook_keeps_its_chat_and_no_other_gets_it():
    untitled = saved("Untitled.ipynb", a=CELL)
    with Kernel(untitled) as kernel:
        chat(kernel, "a", "make it a donut")
    with Kernel(shutil.copy(untitled, untitled.with_name("Copy.ipynb"))) as kernel:
        assert seen(kernel, "a") == OFFERED
        chat(kernel, "a", "as a line")
    renamed = untitled.rename(untitled.with_name("Sales.ipynb"))
    with Kernel(saved("Untitled.ipynb", b=CELL)) as kernel:
        assert seen(kernel, "b") == seen(kernel, "b") == OFFERED
    with Kernel(renamed) as kernel:
        assert seen(kernel, "a") == DONUT


def test_an_offered_chat_is_applied_on_request_and_then_kept():
    with Kernel(saved("a.ipynb", a=CELL)) as kernel:
        chat(kernel, "a", "make it a donut", "only Asia")
    with Kernel(saved("b.ipynb", a=CELL)) as kernel:
        (widget,) = kernel.run(CELL, "a").widgets
        assert "An earlier chat" in kernel.value("w.notes")[0]
        (offer,) = kernel.value("w._about['offers']")
        assert kernel.chat(widget, offer["text"])["reply"] == (
            "Applied “make it a donut”, “only Asia”."
        )
        assert seen(kernel, "a") == DONUT
        assert kernel.value("[len(w.data), w.notes]") == [1, []]


@pytest.mark.parametrize(
    ("loop", "on_new_data"),
    [
        ("for name in names:\n    part = of(name)\n    charts.append(nv.chart(Q, part))", DONUT),
        ("charts = [nv.chart(Q, of(name)) for name in names]", DONUT),
        ("for n, part in enumerate(map(of, names)):\n    charts.append(draw(part))", OFFERED),
        ("charts = list(map(draw, map(of, names)))", OFFERED),
    ],
)
def test_a_chat_made_in_a_loop_follows_its_item(loop, on_new_data):
    code = f"charts = []\n{loop}\ndisplay(*charts)"

    def kinds(names):
        kernel.run(f"names = {names}")
        kernel.run(code, "a")
        return kernel.value(f"[{SEEN.format('w')} for w in charts]")

    with Kernel() as kernel:
        kernel.run(
            "Q, names = 'revenue by region', ['Tea']\n"
            "def of(name): return sales[sales['product'] == name]\n"
            "def draw(part): return nv.chart(Q, part)"
        )
        chat(kernel, "a", "make it a donut", code=code)
        assert [kind for kind, _ in kinds(["Cocoa", "Tea", "Coffee"])] == ["bar", "pie", "bar"]
        kernel.run("sales['revenue'] += 1")
        assert kinds(["Cocoa", "Tea"])[1] == on_new_data


def test_vs_code_tells_notebooks_and_cells_apart():
    one, other = saved("sales é.ipynb", a=CELL), saved("other.ipynb", b=CELL)
    with Kernel() as kernel:
        chat(kernel, in_vs_code(one, 1), "make it a donut")
    with Kernel() as kernel:
        assert seen(kernel, in_vs_code(other, 1)) == PLAIN
    with Kernel() as kernel:  # reopened, with its cells numbered anew
        kernel.run(f"__vsc_ipynb_file__ = {str(one)!r}", in_vs_code("elsewhere", 0))
        assert seen(kernel, in_vs_code("elsewhere", 4)) == DONUT
        assert seen(kernel, in_vs_code("elsewhere", 5)) == PLAIN
    with Kernel(one) as kernel:
        assert seen(kernel, "a") == DONUT


def test_vs_code_does_not_guess_which_twin_is_run():
    notebook = saved("a.ipynb", a=CELL, b=CELL)
    with Kernel() as kernel:
        for handle, message in [(1, "make it a donut"), (2, "as a line")]:
            kernel.chat(kernel.run(CELL, in_vs_code(notebook, handle)).widgets[0], message)
    with Kernel() as kernel:
        for handle in (1, 2):  # Run All
            kernel.run(CELL, in_vs_code(notebook, handle))
        assert kernel.value("w.spec.kind") == "line"
    with Kernel() as kernel:
        assert seen(kernel, in_vs_code(notebook, 2)) == OFFERED


def test_colab_knows_a_cell_by_its_id():
    with Kernel() as kernel:
        chat(kernel, {"colab": {"cell_id": "a"}}, "make it a donut")
    with Kernel() as kernel:
        assert seen(kernel, {"colab": {"cell_id": "b"}}) == OFFERED
        assert seen(kernel, {"colab": {"cell_id": "a"}}) == DONUT


def by_nbconvert(path):
    exporter = NotebookExporter(config={"ExecutePreprocessor": {"enabled": True}})
    return nbformat.reads(exporter.from_filename(str(path))[0], as_version=4)


def by_nbclient(path):
    return NotebookClient(nbformat.read(path, as_version=4)).execute()


@pytest.mark.parametrize("execute", [by_nbconvert, by_nbclient])
def test_a_headless_run_draws_its_own_notebooks_chat_and_hides_none(execute):
    report = "print(w.spec.kind)"
    one = saved("one.ipynb", a=CELL, report=report)
    other = saved("other.ipynb", intro="1 + 1", b=CELL, report=report)
    with Kernel(one) as kernel:
        chat(kernel, "a", "make it a donut")
    kinds = [execute(path).cells[-1].outputs[0].text.strip() for path in (other, one)]
    assert kinds == ["bar", "pie"]


def test_run_all_keeps_a_chat_that_was_held_after_a_later_cell_changed_the_frame():
    later = "sales['profit'] = sales.revenue / 2"
    notebook = saved("a.ipynb", a=CELL, b=later)
    with Kernel(notebook) as kernel:
        (widget,) = kernel.run(CELL, "a").widgets
        kernel.run(later, "b")
        for message in ["only 2025", "profit instead"]:
            assert kernel.chat(widget, message)["status"] == "done"
    picture = by_nbconvert(notebook).cells[1].outputs[-1].data["text/plain"]
    assert "year of day = 2025" in picture
    assert "“profit instead” is suspended" in picture


def test_a_follow_up_cell_keeps_its_chat_when_the_chart_above_changes():
    follow_up = "%%nl2chart -o w\nnow as a pie"
    with Kernel() as kernel:
        above = kernel.run(CELL, "a").widgets[0]
        chat(kernel, "b", "exclude Asia", code=follow_up)
        for message, totals in [("title it Sales", [330, 50]), ("only 2025", [50, 10])]:
            kernel.chat(above, message)
            assert seen(kernel, "b", follow_up) == DONUT
            drawn = kernel.value("[w.spec.title, w.data.iloc[:, 1].tolist()]")
            assert drawn == ["Sales", totals]


@pytest.mark.parametrize("code", [CELL, "w = nv.chart('revenue by region', sales); display(w)"])
def test_a_turn_of_code_goes_with_its_line_and_the_chat_after_it_stays(code):
    drawn = "[w.spec.kind, w.data.iloc[:, 1].tolist(), w.notes]"
    with Kernel() as kernel:
        (widget,) = kernel.run(code, "a").widgets
        kernel.run("w.say('only 2025')", "b")
        kernel.chat(widget, "exclude Asia")
        kernel.chat(widget, "as a treemap")
    with Kernel() as kernel:
        kernel.run(code, "a")
        assert kernel.value(drawn) == ["treemap", [330, 50], []]
        kernel.run("w.say('only 2025')", "b")
        assert kernel.value(drawn) == ["treemap", [50, 10], []]
        for _ in range(2):
            kernel.run(code, "a")
            kernel.run("w.say('only 2024')", "b")
            assert kernel.value(drawn) == ["treemap", [320], []]


LOOP = "ws = [nv.chart('count by region', sales.head(n)) for n in (4, 6)]; display(*ws)"
FOLLOW_UP = "%%nl2chart -o w\nonly 2025"
IN_VS_CODE = "%%nl2chart sales -o w\nrevenue by product"


def test_cells_find_their_chats_in_a_store_of_format_1():
    """Release 0.1.0 wrote it: these cells of sales.ipynb in JupyterLab, and one under VS Code."""
    Path(".nl2viz").mkdir()
    fixture = Path(__file__).parents[1] / "conversation/store-v1-cells.sqlite"
    shutil.copy(fixture, ".nl2viz/store.sqlite")
    notebook = saved("sales.ipynb", a=CELL, b=FOLLOW_UP, c=CELL, d=LOOP)
    for _ in range(2):
        with Kernel(notebook) as kernel:
            assert seen(kernel, "c") == LINE
            assert seen(kernel, "a") == DONUT
            assert seen(kernel, "b", FOLLOW_UP) == ["treemap", False]
            kernel.run(LOOP, "d")
            assert kernel.value("[w.spec.kind for w in ws]") == ["bar", "pie"]
    with Kernel() as kernel:
        code = in_vs_code(saved("products.ipynb", a=IN_VS_CODE), 1)
        assert seen(kernel, code, IN_VS_CODE) == DONUT
