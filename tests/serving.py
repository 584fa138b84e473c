"""The real server on a free port, with a script for the planner and the reader."""

import json
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import requests
from support import ScriptedModel

from localagent import Agent, Decision
from localagent.core.episode import Reply
from localagent.web.desk import Desk
from localagent.web.library import Library
from localagent.web.server import listening, server_for

TOKEN = "open-sesame"


class Planner(ScriptedModel):
    """It searches, or reads if the question starts with "How". It waits at a closed `gate`."""

    def __init__(self):
        super().__init__()
        self.gate = threading.Event()
        self.gate.set()

    def complete(self, prompt, form, seed, on_text):
        if prompt.task.startswith("Earlier"):
            self.prompts.append(prompt)
            return Decision("", f"{prompt.task.rpartition('New: ')[2]} (restated)")
        question = prompt.task.splitlines()[0].partition(": ")[2]
        if not prompt.transcript:
            return Decision(
                "I look.", f"{'read' if question.startswith('How') else 'search'}[{question}]"
            )
        while not self.gate.wait(0.01):
            on_text("Hm", "")
        finish = next((verb for verb in form.options.verbs if verb.name == "finish"), None)
        return Decision(
            "Done.", f"finish[{finish.parameters[0].observed[-1]}]" if finish else "give_up"
        )


class Reader:
    """Its answer is whatever the passages call "the Something"."""

    def can_rerank(self, multilingual=False):
        return False

    def reader(self, name):
        def read(prompt, choices):
            name = re.search(r"the ([A-Z]\w+)", prompt.partition("Question:")[0])
            return Reply(choices[0] if choices else name[1] if name else "", -6.0)

        return read


@dataclass
class Served:
    url: str
    planner: Planner
    desk: Desk
    headers: dict = field(default_factory=lambda: {"Authorization": f"Bearer {TOKEN}"})

    def call(self, path, body=None, method=None, **options):
        method = method or ("POST" if body is not None else "GET")
        options = {"headers": self.headers, "timeout": 60} | options
        return requests.request(method, self.url + path, json=body, **options)

    def turn(self, text, **more):
        return [
            json.loads(line) for line in self.call("/api/turn", {"text": text, **more}).iter_lines()
        ]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(*paths, port=0, host="127.0.0.1", before_loading=lambda progress: None):
    agent = Agent(planner := Planner())
    agent.helpers = Reader()

    def load(corpus, claim, progress):
        before_loading(progress)
        return agent

    library = Library(paths)
    server = server_for(library, desk := Desk(library, load), host, TOKEN)
    with listening("127.0.0.1", port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            until(lambda: server.started)
            yield Served(url, planner, desk)
        finally:
            server.should_exit = True
            thread.join()
