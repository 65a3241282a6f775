"""Take the README's picture: two cells of the tour in real JupyterLab, one restyled by chat."""

from pathlib import Path

import nbformat

from tests.browser.lab import Lab

DOCS = Path(__file__).parent


def main():
    tour = nbformat.read(DOCS.parent / "notebooks/tour.ipynb", as_version=4)
    setup, *questions = [cell.source for cell in tour.cells if cell.cell_type == "code"]
    with Lab() as lab, lab.notebook(cells=1, width=1000, height=900, scale=1.5) as notebook:
        notebook.python(setup)
        widget = notebook.widget(questions[1])
        notebook.say(widget, "title it Renewables are catching up in Iowa")
        widget.locator(".nv-input").fill("only Renewables, as bars")
        notebook.page.wait_for_timeout(1500)
        notebook.cell(0).screenshot(path=DOCS / "tour.png")


if __name__ == "__main__":
    main()
