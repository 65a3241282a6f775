import json
from pathlib import Path

import pytest

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.settings import configure
from nl2viz_widget.sources.glossary import Example, glossary, teach

FILE = Path("nl2viz-glossary.json")


def test_nothing_is_known_or_written_at_first():
    assert glossary().terms == {} and glossary().examples == ()
    assert not FILE.exists()


def test_terms_and_examples_reach_a_readable_file():
    teach("売上", "price * quantity")
    teach("who churned?", sql="SELECT name FROM customers")
    assert json.loads(FILE.read_text(encoding="utf-8")) == {
        "terms": {"売上": "price * quantity"},
        "examples": [{"question": "who churned?", "sql": "SELECT name FROM customers"}],
    }
    assert "売上" in FILE.read_text(encoding="utf-8")


def test_teaching_again_replaces_and_forgetting_removes():
    teach("Revenue", "price")
    teach("revenue", "price * quantity")
    teach("best?", sql="SELECT 1")
    teach("Best?", sql="SELECT 2")
    assert glossary().terms == {"revenue": "price * quantity"}
    assert glossary().examples == (Example(question="Best?", sql="SELECT 2"),)
    teach("REVENUE", forget=True)
    assert glossary().terms == {}


def test_an_edit_by_a_colleague_is_seen_at_once():
    configure(glossary="team/words.json")
    teach("a", "b")
    Path("team/words.json").write_text('{"terms": {"a": "c"}}')
    assert glossary().terms == {"a": "c"}


@pytest.mark.parametrize("damage", ["<<<<<<< HEAD", '{"terms": {"a": 1}}', '{"term": {}}'])
def test_a_damaged_file_is_named_and_left_alone(damage):
    FILE.write_text(damage)
    with pytest.raises(NL2VizError, match=r"nl2viz-glossary\.json cannot be read"):
        teach("a", "b")
    assert FILE.read_text() == damage


@pytest.mark.parametrize(
    "arguments",
    [
        {"phrase": "a"},
        {"phrase": " ", "meaning": "b"},
        {"phrase": "a", "meaning": 3},
        {"phrase": "a", "meaning": "b", "sql": "SELECT 1"},
        {"phrase": "a", "meaning": "b", "forget": True},
        {"phrase": "a", "meaning": "b" * 20_001},
    ],
)
def test_bad_arguments_get_the_usage(arguments):
    with pytest.raises(NL2VizError, match=r"nv\.teach\(term, meaning\)"):
        teach(**arguments)


def test_a_place_that_cannot_be_written_is_named():
    Path("file").touch()
    configure(glossary="file/words.json")
    with pytest.raises(NL2VizError, match="cannot be written"):
        teach("a", "b")
