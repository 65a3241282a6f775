import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.llm import quirks
from tests.llm.scripted import ScriptedServer


@pytest.fixture
def server():
    """A scripted model, named in the settings."""
    quirks.refused_by.clear()
    with ScriptedServer() as scripted:
        nv.configure(model="scripted", base_url=scripted.url)
        yield scripted


@pytest.fixture
def shops():
    return pd.DataFrame(
        {
            "state": ["CA", "CA", "NY", "TX", "TX"],
            "city": ["Los Angeles", "Fresno", "New York", "Houston", "Houston"],
            "sales": [10.0, 20.0, 40.0, 5.0, 2.0],
        }
    )
