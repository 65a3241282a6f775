import json
import socket
import subprocess
import sys

import pytest

import nl2viz_widget as nv
from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.llm.completion import Completion
from tests.llm.scripted import (
    BY_STATE,
    STATE_TOTALS,
    Hang,
    Raw,
    Stream,
    delta,
    plan,
    refusal,
    totals,
    verdict,
)

KEY = "sk-secret-0123456789"


def ask(shops):
    return totals(nv.chart("sales by state", shops))


def test_a_key_alone_is_no_consent(server, shops, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    nv.configure(model=None, embedding_model="vectors")
    assert ask(shops) == STATE_TOTALS
    with pytest.raises(nv.NeedsClarification):
        nv.chart("forecast the weather", shops)
    assert server.requests == []


def test_the_pipeline_imports_neither_openai_nor_jinja_until_it_asks():
    code = "import sys, nl2viz_widget.nl2sql.pipeline; print({'openai', 'jinja2'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_clients_own_variables_are_used(server, shops, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    nv.configure(base_url=None)
    server.says(plan(BY_STATE), verdict())
    chart = nv.chart("sales by state", shops)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert chart.conversation.turn.requests == server.requests
    assert KEY not in server.sent + repr(chart.get_state())


def test_azure_gets_its_deployment_version_and_key(server, shops, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2025-01-01")
    nv.configure(base_url=None)
    # Azure opens with a chunk that has no choices.
    server.says(Stream([{"choices": [], "prompt_filter_results": []}, plan(BY_STATE)]), verdict())
    assert ask(shops) == STATE_TOTALS
    assert server.paths[0] == "/openai/deployments/scripted/chat/completions?api-version=2025-01-01"
    assert server.headers[0]["api-key"] == KEY


@pytest.mark.parametrize("status", [400, 422, 500])
@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("feature", ["temperature", "stream_options", "response_format"])
def test_a_refused_feature_is_left_out(server, shops, feature, is_named, status):
    complaint = f"Unsupported parameter: '{feature}'" if is_named else "Bad request"
    server.gate = lambda body: feature in body and refusal(status, complaint)
    server.says(plan(BY_STATE), verdict(), plan(BY_STATE), verdict())
    assert ask(shops) == STATE_TOTALS
    server.requests.clear()
    assert ask(shops) == STATE_TOTALS
    if is_named or status != 500:
        assert len(server.requests) == 2


def test_json_schema_falls_back_to_json_object(server, shops):
    server.gate = lambda body: "json_schema" in json.dumps(body) and refusal(500, "response_format")
    server.says(plan(BY_STATE), verdict())
    assert ask(shops) == STATE_TOTALS
    assert server.requests[-1]["response_format"] == {"type": "json_object"}


def test_a_server_that_ignores_json_schema_is_read_all_the_same(server, shops):
    server.says(plan(BY_STATE), "Looks fine!", f"Here it is:\n```json\n{verdict('1')}\n```")
    assert ask(shops) == STATE_TOTALS


def test_a_server_without_a_system_role_or_streaming(server, shops):
    def gate(body):
        if body["messages"][0]["role"] == "system":
            return refusal(400, "System role not supported")
        return body.get("stream") and refusal(400, "You must be verified to stream this model")

    server.gate = gate
    server.says(plan(BY_STATE), verdict())
    assert ask(shops) == STATE_TOTALS
    assert "You check whether" in server.last_message(-1)


@pytest.mark.parametrize(
    "reply",
    [
        Raw({"choices": [{"message": {"content": plan(BY_STATE)}}]}),
        Raw(f"data: {json.dumps(delta(content=plan(BY_STATE)))}\n\ndata: [DONE]\n\n"),
        Stream([{"id": "first"}, delta(role="assistant", content=None), plan(BY_STATE)]),
        Stream([delta(reasoning_content='{"sql": "SELECT 1"}'), plan(BY_STATE)]),
        Stream([delta(content=[{"type": "thinking"}, {"type": "text", "text": plan(BY_STATE)}])]),
        f"<think>analysis\nNo.\n{plan('SELECT 1')}</think>\n\n{plan(BY_STATE)}",
        f"Let me see. {plan('SELECT 1')}</think>{plan(BY_STATE)}",
    ],
)
def test_replies_of_every_shape(server, shops, reply):
    server.says(reply, verdict())
    assert ask(shops) == STATE_TOTALS


def test_a_limit_that_went_on_thinking_is_raised_once(server, shops):
    thinking = Stream(["<think>Hm"], finish="length")
    server.says(thinking, plan(BY_STATE), verdict(), thinking, thinking, thinking)
    assert ask(shops) == STATE_TOTALS
    assert "max_tokens" not in server.requests[0] and server.requests[1]["max_tokens"] > 10_000
    server.gate = lambda body: "max_tokens" in body and refusal(400, "Unsupported: max_tokens")
    with pytest.raises(ModelError, match=r"cut off.*output limit"):
        ask(shops)


@pytest.mark.parametrize(
    "reply", [Stream([plan(BY_STATE)[:-9]], finish="length"), Stream(["again " * 1000] * 30)]
)
def test_cut_off_or_endless_output(server, shops, reply):
    server.says(reply)
    with pytest.raises(ModelError, match="cut off"):
        ask(shops)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (refusal(401, f"Incorrect key {KEY[:9]}***"), "refused the API key.*OPENAI_API_KEY"),
        (refusal(404, "model not found"), "no model scripted.*/v1.*model not found"),
        (refusal(429, f"Quota of {KEY} used"), "rate limit or quota.*Wait"),
        (refusal(500, f"crashed on {KEY}"), r"failed \(500\).*crashed on \*\*\*"),
        (refusal(400, "This model's maximum context length is 8"), "does not fit.*--ctx-size"),
        (Raw("<html>Welcome</html>", headers={"Content-Type": "text/html"}), "Check base_url"),
        (Raw([1, 2]), "Check base_url"),
        (Raw({"error": {"message": "no credit"}}), "no credit"),
        (Stream([{"choices": "none"}]), "Check base_url"),
        (Stream([{"usage": {"prompt_tokens": "many"}}]), "Check base_url"),
        (Stream(["analysis\n", {"error": {"message": "overloaded"}}]), "overloaded"),
        (Stream(["analysis\n"], finish="content_filter"), "content filter"),
    ],
)
def test_each_failure_says_what_to_do(server, shops, reply, advice):
    nv.configure(api_key=KEY)
    server.gate = lambda body: reply
    with pytest.raises(ModelError, match=advice) as raised:
        ask(shops)
    assert KEY[:9] not in str(raised.value)
    assert len(server.requests) <= 2


def test_a_busy_server_is_asked_once_more_unless_it_wants_a_long_wait(server, shops):
    server.says(refusal(429), plan(BY_STATE), verdict(), refusal(429, **{"Retry-After": "60"}))
    assert ask(shops) == STATE_TOTALS
    with pytest.raises(ModelError, match="429"):
        ask(shops)
    assert len(server.requests) == 4


def test_silence_times_out_and_drops_the_connection(server, shops):
    nv.configure(model_timeout=1)
    server.says(Stream(["analysis\n", hang := Hang()]))
    with pytest.raises(ModelError, match=r"said nothing for 1 seconds.*model_timeout"):
        ask(shops)
    assert hang.dropped.wait(30)


def test_a_dead_endpoint_is_named_without_its_password(shops):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}/v1"
        nv.configure(model="scripted", base_url=f"http://me:hunter2@{address}")
        with pytest.raises(ModelError, match=f"http://{address} failed.*is running"):
            ask(shops)


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://", "http://127.0.0.1:port/v1"])
def test_a_malformed_address(shops, url):
    nv.configure(model="scripted", base_url=url)
    with pytest.raises(ModelError, match="must look like"):
        ask(shops)


def part(index=None, its_id=None, **function):
    return {"index": index, "id": its_id, "function": function}


@pytest.mark.parametrize(
    "parts",
    [
        [
            part(0, "1", name="a"),
            part(1, "2", name="b", arguments="{}"),
            part(0, arguments='{"x": 1}'),
        ],
        [part(name="a", arguments='{"x"'), part(arguments=": 1}"), part(name="b", arguments="{}")],
        [part(0, "1", name="a", arguments={"x": 1}), part(0, "2", name="b", arguments="{}")],
        [
            part(0, "1", name="a", arguments='{"x"'),
            part(0, "1", name="a", arguments=": 1}"),
            part(1, "1", name="b", arguments="{}"),
        ],
    ],
)
def test_tool_calls_are_told_apart_with_or_without_an_index(parts):
    completion = Completion()
    for its in parts:
        completion.add(delta(tool_calls=[its]))
    assert [(c.name, c.arguments) for c in completion.calls] == [("a", '{"x": 1}'), ("b", "{}")]
