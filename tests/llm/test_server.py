"""A model behind a server: a real llama-server if there is one on PATH, and a mock for faults."""

import json
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import requests
from support import Echo

from localagent import Agent, Household, LocalAgentError, Parameter, Toolbox, Verb, evaluate
from localagent.core.language import StepForm
from localagent.core.policy import Options
from localagent.llm.step_schema import read_step, step_schema

KEY = "sk-very-secret"
SAYING = json.dumps({"thought": "Talk.", "action": {"do": "say[<text>]", "text": "hi"}})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append(body)
        server.keys.add(self.headers["Authorization"])
        is_probe = "quince" in json.dumps(body)
        if server.faults and not is_probe:
            self.reply(server.faults.pop(0), {"error": f"Busy, {self.headers['Authorization']}"})
        elif len(body["messages"][1]["content"]) > server.room:
            self.reply(
                400, {"error": {"message": "the request exceeds the available context size"}}
            )
        else:
            text = '{"word": "quince-47"}' if is_probe else SAYING
            message = {"content": text if server.obeys else "Thought: Hm.\nAction: say[free]"}
            self.reply(200, {"choices": [{"message": message}], "usage": {"completion_tokens": 7}})

    def reply(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("localagent.system.web.BACKOFF", 0)
    monkeypatch.setenv("LOCALAGENT_API_KEY", KEY)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.models, server.faults, server.obeys, server.room = ["big"], [], True, 10**6
        server.url, server.asked, server.keys = (
            f"http://127.0.0.1:{server.server_port}/v1",
            [],
            set(),
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def run(server, **options):
    return evaluate(talking, "run", model=server.url, generated=1, max_steps=1, **options)


def talking(seed):
    return Echo()


def test_a_run_records_the_model_and_the_mode_but_not_the_key(server):
    server.faults = [429, 503]
    assert run(server)["tokens_written"] == 7
    manifest = json.loads(Path("run/manifest.json").read_text())
    assert manifest["inputs"]["model"] == f"{server.url}#big"
    assert (
        manifest["options"].items() >= {"server_mode": "json_schema", "equal_tokens": False}.items()
    )
    assert server.keys == {f"Bearer {KEY}"}
    assert not any(KEY in file.read_text() for file in Path("run").iterdir())


def test_a_server_that_stays_busy_stops_the_run_and_fails_no_task(server):
    server.faults = [503] * 5
    with pytest.raises(LocalAgentError, match="HTTP 503") as stopped:
        run(server)
    assert KEY not in str(stopped.value)
    assert run(server)["outcomes"] == {"out of steps": 1}


def test_a_server_that_ignores_the_schema_is_named_and_works_with_no_grammar(server):
    server.obeys = False
    with pytest.raises(LocalAgentError, match=f"{server.url} ignores the JSON schema"):
        run(server)
    step = Agent(server.url, grammar="off", max_steps=1).run(Echo()).steps[0]
    assert (step.thought, step.action, step.well_formed) == ("Hm.", "say[free]", True)


def test_the_oldest_steps_leave_when_the_servers_context_is_full(server):
    server.room = 600
    episode = Agent(server.url, max_steps=8, loop_guard=False).run(Echo(30))
    assert [step.action for step in episode.steps] == ["say[hi]"] * 8
    server.room = 20
    with pytest.raises(LocalAgentError, match="larger context"):
        Agent(server.url).run(Echo())


def test_a_model_must_be_named_among_several(server):
    server.models = ["big", "small:latest"]
    with pytest.raises(LocalAgentError, match="offers big, small:latest"):
        Agent(server.url)
    Agent(f"{server.url}#small", max_steps=1).run(Echo())
    assert server.asked[-1]["model"] == "small:latest"


@pytest.mark.parametrize(
    ("url", "message"),
    [("http://models.invalid/v1", "Offline mode"), (f"http://me:{KEY}@localhost/v1", "any key in")],
)
def test_an_address_is_refused_before_any_request(url, message, monkeypatch):
    monkeypatch.setattr("localagent.llm.endpoint.session", None)
    with pytest.raises(LocalAgentError, match=message) as refused:
        Agent(url)
    assert KEY not in str(refused.value)


def test_the_schema_offers_only_what_was_seen_and_is_not_banned():
    thing = Parameter("do", observed=("mug", "pan"))
    verbs = (Verb("look"), Verb("take {do}", "", (thing,)), Verb("put {do} on {do}", "", (thing,)))
    form = StepForm(Options(verbs, banned=("look", "take mug")))
    take, put = (one["properties"] for one in step_schema(form)["properties"]["action"]["anyOf"])
    assert (take["do2"], list(put)) == ({"enum": ["pan"]}, ["do", "do2", "do3"])
    action = {"do": "put <do> on <do>", "do2": "mug", "do3": "pan"}
    reply = json.dumps({"thought": "a\nb", "action": action})
    assert read_step(reply, form) == ("a b", "put mug on pan")
    assert read_step(reply[:-9], form)[1].startswith("{")


def test_a_real_llama_server_writes_well_formed_steps(model_path):
    if not (program := shutil.which("llama-server")):
        pytest.skip("no llama-server on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/v1"
    command = [program, "-m", model_path, "--host", "127.0.0.1", "--port", str(port), "-t", "1"]
    with subprocess.Popen([*command, "-c", "2048"], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(requests.ConnectionError):
                    if requests.get(f"{url}/health", proxies={"http": ""}).ok:
                        break
                time.sleep(0.2)
            agent = Agent(url, max_steps=2, shots=0, thought_tokens=6, action_tokens=12)
            for task in (Household.generated("heat", 0), Toolbox("What is 2 + 2?")):
                steps = agent.run(task).steps
                assert steps and all(step.well_formed and step.tokens_read for step in steps), steps
        finally:
            process.kill()
