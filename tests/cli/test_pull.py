"""Downloads, from a server on loopback."""

import hashlib
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlparse

import pytest

from localagent.llm.catalogue import CatalogueModel, catalogue, find_model
from localagent.system.datasets import datasets

pytestmark = pytest.mark.cold
WEIGHTS = b"GGUF" + bytes(range(256)) * 2000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, span = self.server, self.headers.get("Range")
        server.requests.append((self.path, span))
        server.headers.append(self.headers)
        if server.busy:
            self.send_response(server.busy.pop())
            self.send_header(*server.wait)
            self.end_headers()
            return
        if server.body is None:
            self.send_error(403)
            return
        version = str(len(server.body))
        part = span and server.ranges and self.headers.get("If-Range", version) == version
        body = server.body[int(span[6:-1]) :] if part else server.body
        self.send_response(206 if part else 200)
        self.send_header("Last-Modified", version)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.cut, server.ranges, server.requests = WEIGHTS, None, True, []
        server.busy, server.headers, server.wait = [], [], ("Retry-After", "0")
        monkeypatch.setattr("localagent.system.web.BACKOFF", 0)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("LOCALAGENT_OFFLINE", "HF_HUB_OFFLINE"):
            monkeypatch.setenv(name, "0")
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("LOCALAGENT_WIKIMEDIA", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        files = {"m.gguf": (len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())}
        monkeypatch.setitem(catalogue(), "small", CatalogueModel("", "a/b", "c0ffee", files))
        for name, entry in datasets().items():
            local = replace(entry, url=server.url + urlparse(entry.url).path, sha256=None)
            monkeypatch.setitem(datasets(), name, local)
        yield server
        server.shutdown()


def test_a_model_is_announced_fetched_once_and_listed(cli, server):
    first = cli("pull", "small", "--json")
    assert first.err.startswith("Downloading small (1 MB)")
    assert Path(first.json["path"]).read_bytes() == WEIGHTS
    assert cli("pull", "small").err == ""
    assert server.requests == [("/a/b/resolve/c0ffee/m.gguf", None)]
    assert [entry["name"] for entry in cli("pull", "--json").json if entry["on_disk"]] == ["small"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_resumes(cli, server, ranges):
    server.cut = 200_000
    assert "run the same command to resume" in cli("pull", "small").err
    server.cut, server.ranges = None, ranges
    assert Path(cli("pull", "small", "--json").json["path"]).read_bytes() == WEIGHTS
    assert server.requests[-1][1].startswith("bytes=")


def test_a_file_that_changed_during_a_broken_download_starts_over(cli, server):
    server.cut = 200_000
    assert cli("pull", "fever-dev").status == 1
    server.cut, server.body = None, b"A newer dump. " * 20_000
    assert Path(cli("pull", "fever-dev", "--json").json["path"]).read_bytes() == server.body


def test_two_pulls_at_once_fetch_the_model_once(server):
    with ThreadPoolExecutor(2) as pool:
        paths = list(pool.map(find_model, ["small"] * 2))
    assert [path.read_bytes() for path in paths] == [WEIGHTS] * 2
    assert len(server.requests) == 1


def test_a_wrong_checksum_leaves_no_model(cli, server, home):
    server.body = WEIGHTS[::-1]
    assert "checksum" in cli("pull", "small").err
    assert not list(home.rglob("*.gguf*"))


def test_a_large_model_states_its_size_and_names_what_else_works(cli, server, sample):
    server.body = None
    result = cli("ask", "Who?", "--corpus", sample, "--model", "smollm3-3b")
    assert result.status == 1
    assert result.err.startswith("Downloading smollm3-3b (6.2 GB)")
    assert "need no --model" in result.err
    assert "--model granite-350m" in result.err
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "arguments", [("pull", "small", "--offline"), ("--offline", "pull", "fever-dev")]
)
def test_offline_makes_no_request(cli, server, arguments):
    assert "offline mode forbids" in cli(*arguments).err
    assert not server.requests


@pytest.mark.parametrize("name", [name for name, entry in datasets().items() if entry.url])
def test_each_benchmark_download_lands_whole(cli, server, name):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("inner/file", "text")
        contents.writestr("../outside", "text")
    zipped = datasets()[name].url.endswith(".zip")
    server.body = archive.getvalue() if zipped else b"text"
    path = Path(cli("pull", name, "--json").json["path"])
    files = ["inner/file"] if zipped else datasets()[name].parts or [""]
    assert {(path / file).read_text() for file in files} == {"text"}
    assert not (path.parent / "outside").exists()


def test_a_download_names_the_project_waits_out_a_busy_server_and_keeps_the_token_for_the_hub(
    cli, server, monkeypatch
):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    server.busy = [429, 503]
    assert cli("pull", "small").status == 0
    monkeypatch.setenv("HF_ENDPOINT", f"{server.url}/hub")
    assert cli("pull", "fever-dev").status == 0
    assert [seen["Authorization"] for seen in server.headers] == [*["Bearer hf_secret"] * 3, None]
    assert all(seen["User-Agent"].startswith("localagent/") for seen in server.headers)


def test_the_hubs_own_way_to_ask_for_a_wait_is_honoured(cli, server, monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    server.busy, server.wait = [429], ("RateLimit", '"resolvers";r=0;t=217')
    assert "Waiting 217 seconds" in cli("pull", "small").err
    assert waits == [217]


def test_a_stale_token_does_not_bar_a_public_file(cli, server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_stale")
    server.busy = [401]
    assert cli("pull", "small").status == 0
    assert [seen["Authorization"] for seen in server.headers] == ["Bearer hf_stale", None]


@pytest.mark.parametrize(
    ("status", "remedy"), [(401, "valid token"), (403, "terms"), (404, "HF_ENDPOINT")]
)
def test_a_refusal_from_the_hub_names_its_remedy(cli, server, status, remedy):
    server.busy = [status]
    assert remedy in cli("pull", "small").err


def test_a_persons_own_archive_is_not_taken_for_the_download(cli, server, home):
    (home / "data").mkdir(parents=True)
    (home / "data/alfworld.zip").write_text("Mine.")
    assert "was damaged" in cli("pull", "alfworld").err
    assert (home / "data/alfworld.zip").read_text() == "Mine."


def test_hotpotqa_as_an_earlier_release_fetched_it_is_still_used(cli, server, home):
    (home / "data").mkdir(parents=True)
    (home / "data/hotpotqa-dev.json").touch()
    assert cli("pull", "hotpotqa-dev", "--json").json["path"].endswith("hotpotqa-dev.json")
    assert not server.requests
