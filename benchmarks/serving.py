"""What `serve` adds to a question, and how it bears a crowd. Run it on an idle machine.

    python benchmarks/serving.py cost QUESTIONS.jsonl COUNT OPTION...
    python benchmarks/serving.py crowd QUESTIONS.jsonl COUNT OPTION...

The options, such as `--index`, go to `serve` and `chat`.
"""

import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import psutil
import requests

COMMAND, CLIENTS = [sys.executable, "-m", "localagent"], 8


@contextmanager
def running(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *arguments], **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


class Client:
    def __init__(self, server):
        self._address, _, token = server.stdout.readline().split()[1].partition("?token=")
        self._headers = {"Authorization": f"Bearer {token}"}

    def call(self, path, body=None):
        method = "POST" if body else "GET"
        reply = requests.request(method, self._address + path, json=body, headers=self._headers)
        reply.raise_for_status()
        return reply

    def turn(self, text, **more):
        """As the page asks. Returns the last line, which has the turn and its conversation."""
        return json.loads(self.call("api/turn", {"text": text, **more}).text.splitlines()[-1])

    def forget(self, line):
        address = f"{self._address}api/conversations/{line['conversation']}"
        requests.delete(address, headers=self._headers)


def timed(work, *arguments, **keywords):
    started = time.monotonic()
    return work(*arguments, **keywords), time.monotonic() - started


def cost(questions, options):
    """Each question goes to both in turn, as part of one conversation. The first warms them up."""
    with (
        running("serve", "--port", "0", *options) as server,
        running("chat", "--quiet", *options) as chat,
    ):

        def chatted(question):
            print(question, file=chat.stdin, flush=True)
            return "".join(iter(chat.stdout.readline, "\n")).strip()

        client, line, rows = Client(server), {"conversation": None}, []
        for question in questions:
            line, served = timed(client.turn, question, conversation=line["conversation"])
            answer, direct = timed(chatted, question)
            rows.append((served, direct, answer == (line["turn"]["answer"] or "No answer.")))
        client.forget(line)
    served, direct, same = (sum(column) / len(column) for column in zip(*rows[1:], strict=True))
    print(f"serve {served:.2f} s, chat {direct:.2f} s: {served / direct:.3f}. Same: {same:.0%}")


def crowd(questions, options):
    with running("serve", "--port", "0", *options) as server, ThreadPoolExecutor(CLIENTS) as pool:
        client, memory, searches, pages = Client(server), [], [], []

        def is_answered(question):
            chat = {"messages": [{"role": "user", "content": question}]}
            reply = client.call("v1/chat/completions", chat).json()
            print(".", end="", file=sys.stderr, flush=True)
            memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
            return reply["localagent"]["question"] == " ".join(question.split())

        replies = [pool.submit(is_answered, question) for question in questions]
        for question in cycle(questions):
            if not wait(replies, timeout=5).not_done:
                break
            line, seconds = timed(client.turn, question, mode="search")
            client.forget(line)
            searches.append(seconds)
            pages.append(timed(client.call, "")[1])
    answered = sum(not reply.exception() and reply.result() for reply in replies)
    print(f"{answered} of {len(questions)} got their own reply")
    print("MB after each quarter:", [round(memory[n * len(memory) // 4 - 1]) for n in range(1, 5)])
    for name, times in (("search", searches), ("page", pages)):
        print(f"{name} meanwhile: median {statistics.median(times):.3f} s, most {max(times):.3f} s")


if __name__ == "__main__":
    measure, path, count, *options = sys.argv[1:]
    asked = [json.loads(line)["question"] for line in Path(path).read_text().splitlines()]
    {"cost": cost, "crowd": crowd}[measure](list(islice(cycle(asked), int(count))), options)
