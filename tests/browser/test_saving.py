"""What is saved, downloaded or kept is what was seen."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.lab import PANEL
from tests.browser.test_widget import CELL, press
from tests.data import SALES_CODE

LINES = """
import numpy as np
days = pd.date_range("2024-01-01", "2024-12-31")
year = pd.concat(
    pd.DataFrame({"day": days, "plan": plan, "amount": level + np.arange(366) % 7})
    for plan, level in [("Basic", 10), ("Premium", 9000)]
)
"""


@pytest.fixture
def notebook(notebook):
    notebook.python(f"sales = {SALES_CODE}")
    return notebook


def wait_for_picture(notebook, words, cell=0):
    outputs = f"{PANEL}.content.widgets[{cell}].model.outputs.toJSON()"
    texts = f"{outputs}.map(output => output.data?.['text/plain']).join()"
    notebook.page.wait_for_function(f"words => {texts}.includes(words)", arg=words)


def saved_picture(notebook, cell=0):
    (picture,) = [out for out in notebook.save().cells[cell].outputs if "image/png" in out.data]
    return picture.data


def download(notebook, widget, kind):
    with notebook.page.expect_download() as waiting:
        press(widget, kind)
    return waiting.value.path().read_bytes()


@pytest.mark.parametrize("leave", ["reload", "reopen"])
def test_turns_reach_the_saved_picture_after_the_page_was_left(notebook, leave):
    widget = notebook.widget(CELL)
    wait_for_picture(notebook, "330")
    first = saved_picture(notebook)
    notebook.say(widget, "only 2025")
    wait_for_picture(notebook, "2025")
    getattr(notebook, leave)()  # the file still has the first picture
    wait_for_picture(notebook, "2025")
    notebook.say(widget, "only Asia")
    wait_for_picture(notebook, "Asia")
    last = saved_picture(notebook)
    assert last["image/png"] != first["image/png"]
    assert notebook.value("w.view.description") in last["text/plain"]

    getattr(notebook, leave)()
    notebook.say(widget, "what can I say?")
    assert not notebook.page.evaluate(f"{PANEL}.context.model.dirty")


def test_a_reopened_notebook_shows_its_picture_and_no_missing_model(lab, notebook):
    notebook.widget(CELL)
    wait_for_picture(notebook, "330")
    notebook.run("%%nl2chart sales\nprofit by planet", cell=1)
    notebook.run("import ipywidgets; ipywidgets.IntSlider()", cell=2)
    notebook.save()
    lab.end_sessions()
    notebook.reload()
    expect(notebook.cell(2).get_by_text("model not found")).to_be_visible()  # another's widget
    for cell in map(notebook.cell, (0, 1)):
        expect(cell.get_by_text("model not found")).to_be_attached()
        expect(cell.get_by_text("model not found")).to_be_hidden()
    expect(notebook.cell(0).locator("img")).to_be_visible()


def test_keep_in_cell_rewrites_the_cell_but_never_other_code(notebook):
    def keep(widget, outcome):
        if not widget.get_by_role("button", name="Keep in cell").is_visible():
            press(widget, "Share")
        press(widget, "Keep in cell")
        expect(widget.locator(".nv-panel")).to_contain_text(outcome)

    widget = notebook.widget(CELL)
    for count, message in enumerate(["make it a donut", "only 2025"], 1):
        notebook.say(widget, message)
        keep(widget, "The cell now holds the chat.")
        assert notebook.source().count("\n> ") == count
    assert notebook.source() == f"{CELL}\n> make it a donut\n> only 2025"

    notebook.write(edited := f"{CELL}\n> an edit that has not run")
    keep(widget, "Paste it over this cell")
    assert notebook.source() == edited

    call = 'nv.chart("revenue by region", sales[sales.revenue < 100])'
    keep(notebook.widget(mixed := f"x = 1\n{call}", cell=1), "into a cell of its own")
    assert notebook.source(1) == mixed

    keep(notebook.widget(f"small = {call}\nsmall", cell=2), "The cell now holds the chat.")
    drawn = notebook.value("small.option")
    notebook.python("del small")
    notebook.widget(notebook.source(2), cell=2)
    assert notebook.source(2).startswith("%%nl2chart {sales[sales.revenue < 100]} -o small\n")
    assert notebook.value("small.option") == drawn


def test_a_downloaded_chart_has_the_zoom_and_lacks_the_hidden_series(notebook):
    notebook.python(LINES)
    widget = notebook.widget("%%nl2chart year -o w\ndaily amount by plan as a line")
    press(widget, "Share")
    whole, whole_png = download(notebook, widget, "SVG"), download(notebook, widget, "PNG")
    assert b">Mar" in whole
    assert b">8,000<" in whole

    widget.locator(".nv-plot text", has_text="Premium").first.click()
    hidden_png = download(notebook, widget, "PNG")
    assert b">8,000<" not in download(notebook, widget, "SVG")

    for _ in range(5):
        widget.locator(".nv-plot").press("+")
    zoomed = download(notebook, widget, "SVG")
    assert b">Jun 15<" in zoomed
    assert not any(label in zoomed for label in (b">Mar", b">Nov", b">8,000<"))
    assert len({whole_png, hidden_png, download(notebook, widget, "PNG")}) == 3


def test_a_downloaded_network_shows_what_the_camera_does(notebook):
    widget = notebook.widget(
        "import networkx as nx\n"
        "g = nv.network(nx.path_graph('abcde'), pos={n: (i, i) for i, n in enumerate('abcde')})\n"
        "g.call('set_style', visual='node_color', value='#ff0000', nodes=['d'])\n"
        "g.call('set_style', visual='node_color', value='#00ff00', nodes=['a'])\ng"
    )
    widget.locator(".nv-stage input").fill("d")
    widget.locator(".nv-stage input").press("Enter")
    for _ in range(4):
        press(widget, "Zoom in")
    press(widget, "Share")
    picture = Image.open(io.BytesIO(download(notebook, widget, "PNG"))).convert("RGB")
    box = widget.locator(".nv-surface").bounding_box()
    middle = 2 * (12 + 380), round(2 * (12 + 380 * box["height"] / box["width"]))
    assert picture.getpixel(middle) == (255, 0, 0)
    above_legend = picture.crop((0, 0, picture.width, 2 * middle[1] - 24))
    assert (0, 255, 0) not in {color for _, color in above_legend.getcolors(1 << 24)}


@pytest.mark.parametrize("leave", ["reload", "reopen"])
def test_a_selection_ends_with_the_page_that_showed_it(notebook, leave):
    widget = notebook.widget("w = nv.chart('revenue by region', sales)\nw")
    expect(notebook.say(widget, "show the values")).to_contain_text("already shows")
    for key in ("ArrowRight", "Enter"):
        widget.locator(".nv-plot").press(key)
    notebook.wait_for("len(w.selection)")
    notebook.say(notebook.widget("w", cell=1), "title it Twice")
    assert notebook.value("len(w.selection)") == 1
    notebook.save()
    getattr(notebook, leave)()
    notebook.wait_for("w.selection.empty")
