"""The chat, its panels and the widget's life in a notebook."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.data import SALES_CODE

CELL = "%%nl2chart sales -o w\ntotal revenue by region"
AXE = Path(__file__).parents[2] / "js/node_modules/axe-core/axe.min.js"


@pytest.fixture
def notebook(notebook):
    notebook.python(f"sales = {SALES_CODE}")
    return notebook


def press(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def test_the_chat_restyles_in_place_and_undoes(notebook):
    widget = notebook.widget(CELL)
    widget.evaluate("element => element.dataset.same = 'yes'")
    bars = widget.locator(".nv-stage").screenshot()
    notebook.say(widget, "make it a donut")
    assert notebook.value("w.spec.kind") == "pie"
    assert widget.locator(".nv-stage").screenshot() != bars
    expect(widget).to_have_attribute("data-same", "yes")
    press(widget, "Undo")
    notebook.wait_for("w.spec.kind == 'bar'")
    press(widget, "Redo")
    notebook.wait_for("w.spec.kind == 'pie'")


def test_typing_triggers_no_shortcut_and_completes_values(notebook):
    widget = notebook.widget(CELL)
    line = widget.locator(".nv-input")
    line.press_sequentially("add a bad mix")
    line.press("Shift+Enter")
    expect(widget.locator(".nv-question")).to_be_visible()
    assert notebook.page.locator(".jp-Notebook .jp-CodeCell").count() == 4
    line.press_sequentially("only eur")
    expect(widget.get_by_role("option")).to_have_text(["Europe"])
    line.press("Tab")
    line.press("Enter")
    notebook.wait_for("w.data.region.tolist() == ['Europe']")


def test_a_question_back_shows_buttons_and_a_click_binds_the_name(notebook):
    notebook.python("sales['day'] = ['1/2/24', '3/2/24', '1/4/24', '5/6/24', '7/6/24', '8/9/24']")
    code = "%%nl2chart sales -o w\nrevenue by month\n> as a bar chart"
    cell = notebook.run(code)
    assert notebook.outputs()[-1]["ename"] == "NeedsClarification"
    assert not notebook.value("'w' in globals()")
    press(cell, "day first")
    notebook.wait_for("'w' in globals()")
    assert notebook.value("[w.spec.kind, w.data.iloc[0, 1]]") == ["bar", 200]
    notebook.widget(code)  # the answer was kept


def test_the_panels(notebook):
    notebook.python("long = pd.DataFrame({'n': range(25), 'text': '<b>x</b>'})")
    widget = notebook.widget("%%nl2chart long -o w\nsum of n")
    press(widget, "SQL")
    widget.get_by_label("SQL").fill("DELETE FROM long")
    press(widget, "Run")
    expect(widget.locator(".nv-error")).to_be_visible()
    widget.get_by_label("SQL").fill("SELECT text, n FROM long ORDER BY n")
    press(widget, "Run")
    notebook.wait_for("len(w.data) == 25")
    press(widget, "Data")
    panel = widget.locator(".nv-panel")
    press(panel, "Next")
    expect(panel).to_contain_text("Rows 11–20 of 25")
    expect(panel.locator("td").first).to_have_text("<b>x</b>")
    press(widget, "Steps")
    expect(panel).to_contain_text("draw")
    press(widget, "Share")
    press(widget, "Keep in cell")
    expect(panel.locator("pre")).to_contain_text("> run_sql(")


def test_stop_ends_a_slow_turn_while_the_kernel_stays_free(notebook):
    notebook.python("big = pd.DataFrame({'n': range(300_000)})")
    widget = notebook.widget("%%nl2chart big -o w\nsum of n")
    press(widget, "SQL")
    slow = "SELECT sum(a.n * b.n % 7) FROM big a JOIN big b ON a.n % 2 = b.n % 2"
    widget.get_by_label("SQL").fill(slow)
    press(widget, "Run")
    expect(widget.locator(".nv-running")).to_be_visible()
    assert notebook.value("1 + 1") == 2
    press(widget, "Stop")
    expect(widget.locator(".nv-error")).to_have_text("Stopped.")
    assert "% 7" not in notebook.value("w.sql").lower()


def test_a_message_waits_for_a_busy_cell(notebook):
    widget = notebook.widget(CELL)
    wait = "import os, time\nprint('busy')\nwhile not os.path.exists('go'): time.sleep(0.05)"
    expect(notebook.run(wait, cell=1, wait=False).locator(".jp-OutputArea")).to_contain_text("busy")
    widget.locator(".nv-input").fill("make it a donut")
    widget.locator(".nv-input").press("Enter")
    expect(widget.locator(".nv-queued")).to_contain_text("Queued")
    (notebook.path.parent / "go").touch()
    notebook.wait_for("w.spec.kind == 'pie'")


def test_charts_draw_after_the_first_output_is_cleared_and_after_close_all(notebook):
    notebook.widget(CELL)
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.widget(CELL, cell=1)
    notebook.python("import ipywidgets; ipywidgets.Widget.close_all()")
    notebook.reload()
    notebook.widget(CELL, cell=2)


@pytest.mark.parametrize(
    "host",
    [
        "import os; os.environ['VSCODE_PID'] = '1'",
        # A host that cannot reach the library's widget: the page has to ask for it.
        "from nl2viz_widget.widgets import link\n"
        "link.library = lambda entry: {'_library': {'version': entry, 'holder': 'anywidget:no'}}",
    ],
)
def test_a_host_that_cannot_share_the_library_gets_it_inline(notebook, host):
    notebook.python(host)
    notebook.widget(CELL)
    assert notebook.value("len(w._bundle)") > 100_000


def test_a_reload_brings_back_the_widget_and_its_chat(notebook):
    notebook.say(notebook.widget(CELL), "make it a donut")
    notebook.save()
    notebook.reload()
    widget = notebook.cell(0).locator(".nv-root")
    expect(widget.locator(".nv-said")).to_have_text("make it a donut")
    notebook.say(widget, "as a line")
    assert notebook.value("w.spec.kind") == "line"


def test_the_picture_hides_under_a_live_widget_and_shows_when_reopened(lab, notebook):
    widget = notebook.widget(CELL)
    picture = notebook.cell(0).locator(".jp-RenderedImage img")
    expect(picture).to_be_attached()
    first = picture.get_attribute("src")
    notebook.say(widget, "make it a donut")
    expect(picture).not_to_have_attribute("src", first)
    expect(picture).to_be_hidden()
    saved = notebook.save()
    saved.cells[1].source = "# changed, so that it is not trusted"
    with lab.notebook(saved) as reopened:
        expect(reopened.cell(0).locator(".jp-RenderedImage img")).to_be_visible()


def test_widgets_follow_the_width_of_an_ipywidgets_layout(notebook):
    cell = notebook.run(
        "import ipywidgets, networkx\n"
        "w, g = nv.chart('revenue by region', sales), nv.network(networkx.karate_club_graph())\n"
        "box = ipywidgets.HBox([w, g], layout={'width': '900px'}); box"
    )
    drawings = cell.locator(".nv-stage")
    expect(drawings.nth(1).locator("canvas").first).to_be_visible()
    assert all(400 < stage.bounding_box()["width"] <= 450 for stage in drawings.all())
    notebook.say(cell.locator(".nv-root").first, "make it a donut")
    assert notebook.value("w.spec.kind") == "pie"


def test_a_selection_can_be_observed_from_the_notebooks_thread(notebook):
    widget = notebook.widget("%%nl2chart sales -o w\ntotal revenue by region, only Europe")
    notebook.python(
        "seen = []; w.observe(lambda c: seen.append(len(c.new) + len(w.data)), 'selection')"
    )
    widget.locator(".nv-stage").click()
    notebook.wait_for("seen == [2]")


def test_running_a_cell_200_times_leaves_nothing_in_the_page(notebook):
    session = notebook.page.context.new_cdp_session(notebook.page)

    def after(runs):
        for _ in range(runs):
            notebook.widget(CELL)
        notebook.page.wait_for_timeout(3500)  # timers of the last runs
        session.send("HeapProfiler.collectGarbage")
        return session.send("Memory.getDOMCounters")["nodes"]

    before = after(10)
    assert after(200) - before < 1000  # a widget has about 100


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_axe_finds_no_serious_violation(notebook, theme):
    notebook.set_theme(theme)
    widget = notebook.widget(CELL)
    assert ("nv-dark" in widget.get_attribute("class")) == (theme == "Dark")
    notebook.say(widget, "profit by planet")
    notebook.widget(
        "import networkx; nv.network(networkx.karate_club_graph(), 'colour by club')", 1
    )
    notebook.page.evaluate(AXE.read_text())
    for panel in ["SQL", "Data", "Steps", "History", "Share"]:
        press(widget, panel)
        found = notebook.page.evaluate("axe.run('.nv-root')")["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
