import pytest

import nl2viz_widget as nv
from tests.llm.conftest import server, shops  # noqa: F401
from tests.llm.scripted import BY_STATE, plan, verdict


@pytest.fixture
def drawn(server, shops):  # noqa: F811
    """A chart of sales by state, and a server that has heard nothing since."""
    server.says(plan(BY_STATE), verdict())
    chart = nv.chart("sales by state", shops)
    server.requests.clear()
    return chart
