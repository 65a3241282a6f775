from pathlib import Path

import pytest

from tests.browser.lab import Lab


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def lab():
    """Playwright keeps an event loop running while it is open, so no other module may see it."""
    with Lab() as lab:
        yield lab


@pytest.fixture
def notebook(lab):
    """Four empty cells, with the extension loaded, and `nv` and `pd` imported."""
    with lab.notebook() as notebook:
        notebook.python("%load_ext nl2viz_widget\nimport nl2viz_widget as nv, pandas as pd")
        yield notebook
        assert not notebook.errors
