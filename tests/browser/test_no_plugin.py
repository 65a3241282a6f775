from playwright.sync_api import expect

from tests.browser.lab import Lab
from tests.browser.test_saving import wait_for_picture
from tests.browser.test_widget import CELL, press
from tests.data import SALES_CODE


def test_the_widget_works_without_the_plugin():
    with Lab(plugin=False) as lab, lab.notebook() as notebook:
        notebook.python(f"%load_ext nl2viz_widget\nimport pandas as pd\nsales = {SALES_CODE}")
        widget = notebook.widget(CELL)
        notebook.say(widget, "only 2025")
        wait_for_picture(notebook, "2025")
        press(widget, "Share")
        press(widget, "Keep in cell")
        expect(widget).to_contain_text("Paste it over this cell")
        expect(widget.locator("pre")).to_have_text(f"{CELL}\n> only 2025")
        assert (notebook.source(), notebook.errors) == (CELL, [])
