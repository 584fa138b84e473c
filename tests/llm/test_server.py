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
        if self.path == "/api/tags":
            self.reply(200, {"models": [{"name": "copy", "remote_host": "https://cloud.invalid"}]})
        else:
            owner = {"owned_by": self.server.owner}
            self.reply(200, {"data": [{"id": name} | owner for name in self.server.models]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append(body)
        server.keys.add(self.headers["Authorization"])
        is_probe = "quince" in json.dumps(body)
        if server.faults and not is_probe:
            said = f"{server.complaint}, {self.headers['Authorization']}"
            self.reply(server.faults.pop(0), {"error": said})
        elif unknown := [key for key in server.unknown if key in body]:
            self.reply(400, {"error": f"Unrecognized request argument: {unknown[0]}"})
        elif len(body["messages"][-1]["content"]) > server.room:
            self.reply(server.full, {"error": {"message": "Context size has been exceeded."}})
        else:
            text = '{"word": "quince-47"}' if is_probe else SAYING
            choice = server.choice(
                body, text if server.obeys else "Thought: Hm.\nAction: say[free]"
            )
            read = min(server.cut, sum(len(one["content"]) for one in body["messages"]) // 5)
            usage = {"prompt_tokens": read, "completion_tokens": 7}
            self.reply(200, {"choices": [choice], "usage": usage})

    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Retry-After", self.server.wait)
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
        server.owner, server.complaint, server.unknown, server.wait = "library", "Busy", [], "0"
        server.full, server.cut = 400, 10**6
        server.choice = lambda body, text: {"message": {"content": text}}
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


@pytest.mark.parametrize(("header", "waits"), [("1.5", [1.5]), ("soon", [])])
def test_any_retry_after_leads_to_another_try(server, header, waits, monkeypatch):
    monkeypatch.setattr("time.sleep", (slept := []).append)
    server.faults, server.wait = [429], header
    assert Agent(server.url, max_steps=1).run(Echo()).steps[0].action == "say[hi]"
    assert slept == waits


def test_a_server_that_ignores_the_schema_is_named_and_works_with_no_grammar(server):
    server.obeys = False
    with pytest.raises(LocalAgentError, match=f"{server.url} ignores the JSON schema"):
        run(server)
    step = Agent(server.url, grammar="off", max_steps=1).run(Echo()).steps[0]
    assert (step.thought, step.action, step.well_formed) == ("Hm.", "say[free]", True)


@pytest.mark.parametrize("status", [400, 500])
def test_the_oldest_steps_leave_when_the_servers_context_is_full(server, status):
    server.room, server.full = 600, status
    episode = Agent(server.url, max_steps=8, loop_guard=False).run(Echo(30))
    assert [step.action for step in episode.steps] == ["say[hi]"] * 8
    server.room = 20
    with pytest.raises(LocalAgentError, match="larger context"):
        Agent(server.url).run(Echo())


def test_a_prompt_that_the_server_cut_is_never_answered(server):
    Agent(server.url, max_steps=1).run(Echo(30))
    server.cut = len(json.dumps(server.asked[-1]["messages"])) // 5 + 40
    steps = Agent(server.url, max_steps=12, loop_guard=False).run(Echo(30)).steps
    assert len(steps) == 12
    assert max(step.tokens_read for step in steps) < server.cut
    server.cut = 20
    with pytest.raises(LocalAgentError, match="cuts the prompt to 20 tokens"):
        Agent(server.url).run(Echo())


@pytest.mark.parametrize("complaint", ["Your credit balance is too low", "Account suspended"])
def test_a_refusal_that_is_no_fault_of_the_task_is_not_scored(server, complaint):
    server.faults, server.complaint = [400] * 9, complaint
    with pytest.raises(LocalAgentError, match=complaint):
        run(server)
    server.faults = []
    assert run(server)["outcomes"] == {"out of steps": 1}


def thinking(until, **message):
    cut = {"message": message, "finish_reason": "length"}
    return lambda body, text: {"message": {"content": text}} if until(body) else cut


THINKERS = {
    "effort": thinking(lambda body: body.get("reasoning_effort") == "none", reasoning="Hm"),
    "template": thinking(lambda body: not body["chat_template_kwargs"]["enable_thinking"]),
    "always": thinking(lambda body: body["max_tokens"] > 4000, content="", reasoning="Hm"),
    "in tags": thinking(lambda body: body["max_tokens"] > 4000, content="<think>Hm"),
    "misplaced": lambda body, text: {"message": {"content": "", "reasoning_content": text}},
}


@pytest.mark.parametrize("kind", THINKERS)
def test_a_thinking_model_gives_its_step(server, kind):
    server.choice = THINKERS[kind]
    assert Agent(server.url, max_steps=1).run(Echo()).steps[0].action == "say[hi]"


@pytest.mark.parametrize("grammar", ["observed", "off"])
def test_a_model_that_only_thinks_stops_the_run(server, grammar):
    server.choice = thinking(lambda body: False, reasoning="Hm")
    with pytest.raises(LocalAgentError, match="only its thinking"):
        run(server, grammar=grammar)


def test_a_switch_that_the_server_does_not_know_is_left_out(server):
    server.unknown = ["chat_template_kwargs"]
    assert Agent(server.url, max_steps=1).run(Echo()).steps[0].action == "say[hi]"
    assert server.asked[-1]["reasoning_effort"] == "none"


@pytest.mark.parametrize(("owner", "limited"), [("llamacpp", True), ("vllm", False)])
def test_lengths_are_limited_only_where_escapes_survive_it(server, owner, limited):
    server.owner = owner
    Agent(server.url, max_steps=1).run(Toolbox("Add."))
    assert ("Length" in json.dumps([one.get("response_format") for one in server.asked])) == limited


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-cloud", "copy"])
def test_offline_mode_refuses_ollamas_cloud_models(server, name, monkeypatch):
    server.models = [name]
    with pytest.raises(LocalAgentError, match="another host"):
        Agent(server.url)
    monkeypatch.delenv("LOCALAGENT_OFFLINE")
    assert Agent(server.url, max_steps=1).run(Echo()).steps


@pytest.mark.parametrize(
    ("host", "address", "proxied"),
    [
        ("127.0.0.1", "127.0.0.1", False),
        ("192.168.1.9", "192.168.1.9", False),
        ("[fd00::9]", "fd00::9", False),
        ("gpu-box", None, False),
        ("studio.local", None, False),
        ("gpu.example.org", "100.64.0.9", False),
        ("api.example.org", "93.184.215.14", True),
        ("api.example.org", None, True),
    ],
)
def test_a_proxy_never_gets_a_request_for_the_local_network(host, address, proxied, monkeypatch):
    """Nothing is looked up or sent."""
    chosen = []

    def look_up(*arguments):
        if not address:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0))]

    def send(adapter, request, proxies, **options):
        chosen.append(requests.utils.select_proxy(request.url, proxies))
        raise requests.ConnectionError

    monkeypatch.setattr("socket.getaddrinfo", look_up)
    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", send)
    for name in ("LOCALAGENT_OFFLINE", "HF_HUB_OFFLINE", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, "http://proxy.invalid")
    with pytest.raises(LocalAgentError, match="did not answer"):
        Agent(f"http://{host}:8080/v1")
    assert chosen == ["http://proxy.invalid" if proxied else None]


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


def lamp(room: str) -> str:
    """Turns a lamp on."""
    return "On."


def test_tools_go_through_the_apis_own_tools(server):
    def choice(body, text):
        if body["messages"][-1]["role"] == "tool":
            return {"message": {"content": "It is on."}}
        called = {"name": body["tools"][0]["function"]["name"], "arguments": '{"room": "hall"}'}
        return {"message": {"content": "One call.", "tool_calls": [{"function": called}]}}

    server.choice, lamp.__name__ = choice, "home.lamp"
    episode = Agent(server.url).run(Toolbox("Light the hall.", [lamp]))
    step, (_, said, result) = episode.steps[0], server.asked[-1]["messages"]
    assert (step.thought, step.action) == ("One call.", 'home.lamp(room="hall")')
    assert said["tool_calls"][0]["function"]["name"] == "home_lamp"
    assert (result["tool_call_id"], result["content"]) == (said["tool_calls"][0]["id"], "On.")
    assert episode.answer == "It is on."


@pytest.mark.parametrize("unknown", [["tools"], []])
def test_a_server_that_refuses_or_ignores_tools_gets_our_prompt(server, unknown):
    server.unknown = unknown
    Agent(server.url, max_steps=1).run(Toolbox("Light the hall.", [lamp]))
    step = next(body for body in server.asked if "Light the hall." in str(body))
    assert ("response_format" in step, "reasoning_effort" in step, "tools" in step) == (1, 1, 0)
