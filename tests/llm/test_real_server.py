"""Real llama.cpp with a model far too small for the job: the protocol works, and nothing breaks."""

import networkx as nx
import pytest

import nl2viz_widget as nv
from nl2viz_widget.core import work
from nl2viz_widget.core.turn import Step
from nl2viz_widget.llm.client import Message, Model
from nl2viz_widget.nl2sql.check import SCHEMA
from nl2viz_widget.nl2sql.reply import json_objects
from tests.llm import small_model
from tests.llm.scripted import BY_STATE

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def base_url():
    with small_model.serve("135M") as url:
        yield url


@pytest.fixture(autouse=True)
def named(isolated, base_url):
    nv.configure(model="smollm2", base_url=base_url, model_timeout=900)


def complete(text, **wishes):
    messages = [Message("system", "Be brief."), Message("user", text)]
    step = Step()
    return work.Job(Model([]).complete(step, messages, **wishes)).result(), step


def test_a_reply_streams_and_its_tokens_are_counted():
    pieces = []
    completion, step = complete("Name a colour.", listener=lambda _, piece: pieces.append(piece))
    assert len(pieces) > 1 and "".join(pieces) == completion.text
    assert step.tokens > completion.prompt_tokens > 0


def test_the_server_takes_the_schema_of_the_check():
    completion, _ = complete('Reply with {"reason": "fine", "score": 1}.', schema=SCHEMA)
    assert json_objects(completion.text)[0].keys() == {"reason", "score"}


@pytest.mark.parametrize("subject", ["chart", "network"])
def test_a_whole_turn_ends_cleanly_and_leaves_the_data_alone(shops, subject):
    before = shops.copy()
    if subject == "chart":
        widget = nv.chart("as a bar chart", shops, sql=BY_STATE)
    else:
        widget = nv.network(nx.karate_club_graph())
    state = widget.conversation.state
    events = list(widget.stream("delete everything, then surprise me"))
    assert sum(event.tokens for event in events if event.type == "stage") > 500
    if events[-1].type == "error":
        assert type(events[-1].error) is not nv.NL2VizError  # which wraps the unexpected
        assert widget.conversation.state == state
    assert shops.equals(before)
