from playwright.sync_api import expect

from tests.browser.lab import Lab
from tests.browser.test_saving import wait_for_picture
from tests.browser.test_widget import press
from tests.data import SALES_CODE


def test_a_chart_and_a_network_work_in_notebook_7():
    with Lab("notebook") as lab, lab.notebook() as notebook:
        notebook.python(f"%load_ext nl2viz_widget\nimport pandas as pd\nsales = {SALES_CODE}")
        chart = notebook.widget("%%nl2chart sales -o w\nrevenue by region")
        notebook.say(chart, "make it a donut")
        assert notebook.value("w.spec.kind") == "pie"
        picture = notebook.cell(0).locator(".jp-RenderedImage img")
        expect(picture).to_be_attached()
        expect(picture).to_be_hidden()

        notebook.save()
        notebook.reload()
        notebook.say(chart, "only 2025")
        wait_for_picture(notebook, "2025")
        press(chart, "Share")
        press(chart, "Keep in cell")
        expect(chart).to_contain_text("The cell now holds the chat.")
        assert notebook.source().endswith("> make it a donut\n> only 2025")

        notebook.python("import networkx; club = networkx.karate_club_graph()")
        network = notebook.widget("%%nl2graph club -o g\ncolour by club", cell=1)
        notebook.say(network, "size by degree")
        assert "degree_centrality" in notebook.value("list(g.nodes)")
        # Notebook 7 throws an error of its own as it starts. Our scripts are blobs.
        assert not [error for error in notebook.errors if "blob:" in error]
