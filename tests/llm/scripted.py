"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Only a test that is failing ever waits this long.
PATIENCE = 30

BY_STATE = "SELECT state, SUM(sales) AS total FROM df GROUP BY state"
BY_CITY = "SELECT city, SUM(sales) AS total FROM df GROUP BY city"
STATE_TOTALS = {"CA": 30, "NY": 40, "TX": 7}


@dataclass
class Stream:
    """Steps of a streamed reply: text, a raw chunk, an `Event` to wait for, or a `Hang`."""

    steps: list
    finish: str = "stop"
    usage: dict = field(default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 20})


@dataclass
class Raw:
    """A whole response, as it stands."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class Hang:
    """Says nothing more until the client goes away."""

    def __init__(self):
        self.reached, self.dropped = threading.Event(), threading.Event()


def totals(chart):
    return dict(chart.data.itertuples(index=False))


def refusal(status, message="no", **headers):
    return Raw({"error": {"message": message}}, status, {"Retry-After": "0"} | headers)


def plan(sql=None, say="I will draw that.", **fields):
    return f"analysis\n{say}\n{json.dumps({'sql': sql} | fields, ensure_ascii=False)}"


def verdict(score=1, reason="It matches."):
    return json.dumps({"reason": reason, "score": score})


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def function_calls(*calls, finish="tool_calls"):
    steps = []
    for index, its in enumerate(calls):
        text = json.dumps(its["arguments"])
        first = {"id": f"call_{index}", "function": {"name": its["name"], "arguments": text[:1]}}
        for part in (first, {"function": {"arguments": text[1:]}}):
            steps.append(delta(tool_calls=[{"index": index, **part}]))
    return Stream(steps, finish)


class ScriptedServer(ThreadingHTTPServer):
    """`script` holds the replies in turn. One that is a function gets the request's body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.headers, self.paths = [], [], [], []
        # Asked first: a reply from it refuses the request, and uses none of the script.
        self.gate = lambda body: None
        self.embed = lambda texts: [[1.0, len(text)] for text in texts]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def says(self, *replies):
        self.script += replies

    @property
    def sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def prompt(self, number):
        return "\n".join(message["content"] for message in self.requests[number]["messages"])

    def last_message(self, number):
        return self.requests[number]["messages"][-1]["content"]

    def reply_to(self, path, body):
        if refused := self.gate(body):
            return refused
        if "/embeddings" in path:
            rows = [{"index": i, "embedding": v} for i, v in enumerate(self.embed(body["input"]))]
            return Raw({"data": rows, "usage": {"total_tokens": len(rows)}})
        reply = self.script.pop(0) if self.script else refusal(418, "The script has ended.")
        reply = reply(body) if callable(reply) else reply
        if not isinstance(reply, str):
            return reply
        if not body.get("stream"):
            return Raw({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]})
        return Stream([reply[at : at + 5] for at in range(0, len(reply), 5)])


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        reply = self.server.reply_to(self.path, body)
        try:
            self.send_raw(reply) if isinstance(reply, Raw) else self.send_stream(reply)
        except ConnectionError:
            self.close_connection = True

    def send_raw(self, reply):
        self.begin(reply.status, {"Content-Type": "application/json"} | reply.headers)
        text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
        self.wfile.write(text.encode())

    def send_stream(self, reply):
        self.begin(200, {"Content-Type": "text/event-stream"})
        end = {"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish}]}
        for step in [*reply.steps, end, {"choices": [], "usage": reply.usage}]:
            if isinstance(step, Hang):
                step.reached.set()
                if select.select([self.connection], [], [], PATIENCE)[0]:
                    step.dropped.set()
                return
            if isinstance(step, threading.Event):
                assert step.wait(PATIENCE)
            else:
                chunk = delta(content=step) if isinstance(step, str) else step
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
