"""The server's routes, its guards and its queue."""

import json
import shutil
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import requests
from serving import TOKEN, serving, until
from support import ROOT, start

from localagent import LocalAgentError
from localagent.web.desk import MOST_QUESTIONS
from localagent.web.messages import LARGEST_BODY

HOTEL = "Which hotel is ours?"
CHAT = {"model": "localagent", "messages": [{"role": "user", "content": HOTEL}]}


@pytest.fixture
def client(served):
    return openai.OpenAI(base_url=f"{served.url}/v1", api_key=TOKEN, max_retries=0)


def test_openais_client_gets_the_answer_with_its_quote(client):
    assert [model.id for model in client.models.list()] == ["localagent"]
    whole = client.chat.completions.create(**CHAT)
    content = whole.choices[0].message.content
    assert content.startswith("Oak\n\n")
    assert '> "Our hotel is the Oak."' in content and "trip.md:" in content
    assert whole.localagent["quotes"][0]["text"] == "Our hotel is the Oak."

    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(**CHAT, **options)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == content
    assert "search[" in chunks[1].choices[0].delta.reasoning_content
    assert (chunks[-1].choices[0].finish_reason, last.usage) == ("stop", whole.usage)


def test_earlier_messages_are_the_conversation(client, served):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": HOTEL},
        {"role": "assistant", "content": "Oak\n\nConfidence: 90%"},
        {"role": "user", "content": [{"type": "text", "text": "And the ferry?"}]},
    ]
    reply = client.chat.completions.create(model="localagent", messages=messages)
    assert served.planner.prompts[0].task == f"Earlier: {HOTEL} (Oak)\nNew: And the ferry?"
    content = reply.choices[0].message.content
    assert r"\<img" in content and r"![a\](http" in content


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"model": "gpt-4"}, openai.NotFoundError, "Ask for 'localagent'"),
        ({"messages": []}, openai.BadRequestError, "messages"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, openai.BadRequestError, "last"),
        ({"messages": [{"role": "user", "content": " "}]}, openai.BadRequestError, "empty"),
        ({"messages": [{"role": "user", "content": "a" * 2001}]}, openai.BadRequestError, "2,000"),
    ],
)
def test_a_bad_request_names_its_cause(client, change, error, words):
    with pytest.raises(error, match=words):
        client.chat.completions.create(**CHAT | change)


def test_bodies_have_a_limit_and_must_be_json(served):
    def status(data):
        return served.call("/api/turn", method="POST", data=data).status_code

    assert [status(b"{"), status(b"[" * 100_000), status(b"\xff")] == [400] * 3
    assert status(b" " * (LARGEST_BODY + 1)) == status(iter([b" " * LARGEST_BODY, b" "])) == 413


def test_no_route_is_open_without_the_token_or_to_another_site(served):
    for path in ("/", "/api/indexes", "/api/conversations", "/pdf?title=twopage", "/v1/models"):
        assert served.call(path).status_code == 200
        for headers, status in (
            ({}, 401),
            ({"Authorization": "Bearer wrong\xe9"}, 401),
            (served.headers | {"Host": "example.invalid"}, 403),
            (served.headers | {"Host": "localhost.example.invalid"}, 403),
            (served.headers | {"Origin": "http://127.0.0.1:1"}, 403),
            (served.headers | {"Origin": "null"}, 403),
        ):
            assert served.call(path, headers=headers).status_code == status
    assert served.call(f"/?token={TOKEN}", headers={"Origin": served.url}).status_code == 200


def test_told_to_listen_everywhere_it_takes_any_address_but_no_foreign_name(files):
    with serving(host="0.0.0.0") as served:
        hosts = "192.0.2.7:8765", "example.invalid"
        replies = [served.call("/", headers=served.headers | {"Host": host}) for host in hosts]
    assert [reply.status_code for reply in replies] == [200, 403]


def test_only_what_is_indexed_now_is_served(served, files):
    assert served.call("/pdf?title=twopage").content == (files / "twopage.pdf").read_bytes()
    for title in (files / ".env", ".env", "../notes/.env", "Trip"):
        assert served.call("/pdf", params={"title": title}).status_code == 404
    assert served.call("/api/open", {"title": "Trip", "indexes": [str(files)]}).status_code == 404
    assert served.call("/api/conversations/..%2F..%2Findex").status_code == 404
    (files / "kettle.txt").unlink()
    assert served.call("/api/open", {"title": "kettle"}).status_code == 404


def test_a_quote_is_marked_even_after_its_file_is_edited(served, files):
    (quote,) = served.turn(HOTEL)[-1]["turn"]["quotes"]

    def marked():
        page = served.call("/api/open", {"title": quote["title"], "quotes": [quote]}).json()
        sentences = [one for block in page["blocks"] for one in block["sentences"]]
        return [one["text"] for one in sentences if one["marked"]], page["has_changed"]

    assert marked() == (["Our hotel is the Oak."], False)
    trip = files / "trip.md"
    trip.write_text(trip.read_text().replace("Our hotel", "We came late.\n\nOur hotel"))
    assert marked() == (["Our hotel is the Oak."], False)
    trip.write_text(trip.read_text().replace("Oak", "Elm tree"))
    assert marked() == ([], True)


def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(served):
    served.planner.gate.clear()
    streams = [
        served.call("/v1/chat/completions", CHAT | {"stream": True}, stream=True)
        for _ in range(MOST_QUESTIONS - 1)
    ]
    with pytest.raises(requests.Timeout), ThreadPoolExecutor() as pool:
        impatient = pool.submit(served.call, "/v1/chat/completions", CHAT, timeout=3)
        until(lambda: served.desk.waiting == MOST_QUESTIONS)
        refused = served.call("/v1/chat/completions", CHAT)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert served.turn("kettle", mode="search")[-1]["turn"]["passages"][0]["title"] == "kettle"
        impatient.result()
    for stream in streams[:-1]:  # The first of these is being answered.
        stream.close()
    until(lambda: served.desk.waiting == 1)
    served.planner.gate.set()
    assert "Our hotel is the Oak." in streams[-1].text


def test_each_of_many_clients_gets_its_own_answer(served):
    asked = [(HOTEL, "Oak"), ("Which ferry is mine?", "Puffin")] * 12
    with ThreadPoolExecutor(8) as pool:
        turns = pool.map(lambda pair: served.turn(pair[0])[-1]["turn"], asked)
    assert [(turn["text"], turn["answer"]) for turn in turns] == asked


def test_conversations_are_private_and_one_deleted_meanwhile_stays_so(served, home):
    name = served.turn(HOTEL)[-1]["conversation"]
    assert stat.S_IMODE((home / "conversations").stat().st_mode) == 0o700
    served.planner.gate.clear()
    stream = served.call("/api/turn", {"text": HOTEL, "conversation": name}, stream=True)
    served.call(f"/api/conversations/{name}", method="DELETE")
    served.planner.gate.set()
    assert "has been deleted" in stream.text
    assert served.call("/api/conversations").json() == []


def test_a_stored_conversation_opens_and_a_damaged_one_harms_no_other(served, home):
    (folder := home / "conversations").mkdir()
    stored = shutil.copy(ROOT / "tests/stored/conversation-1.json", folder / f"{'a' * 32}.json")
    (folder / f"{'b' * 32}.json").write_text("[")
    assert [row["id"][0] for row in served.call("/api/conversations").json()] == ["a", "b"]
    assert (
        served.call(f"/api/conversations/{'a' * 32}").json()
        == json.loads(stored.read_text())["turns"]
    )
    assert served.turn(HOTEL, conversation="a" * 32)[-1]["turn"]["answer"] == "Oak"
    assert served.call(f"/api/conversations/{'b' * 32}").status_code == 400


def test_models_that_fail_to_load_leave_search_working_and_are_tried_again(files):
    faults = [LocalAgentError("Fetch it."), LocalAgentError("Fetch it.")]

    def failing(progress):
        if faults:
            raise faults.pop()

    with serving(before_loading=failing) as served:
        until(lambda: served.call("/api/status").json()["fault"] == "Fetch it.")
        assert served.turn(HOTEL)[-1]["error"]["message"] == "Fetch it."
        assert served.turn("kettle", mode="search")[-1]["turn"]["passages"]
        assert served.turn(HOTEL)[-1]["turn"]["answer"] == "Oak"


def test_a_port_in_use_is_one_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1])
    assert (refused.status, "Give another --port" in refused.err) == (1, True)


def test_the_command_serves_the_real_agent_until_ctrl_c(aiso_pulled, sample, monkeypatch):
    monkeypatch.setenv("LOCALAGENT_TOKEN", "a&b")
    with start("serve", "--port", 0, "--corpus", sample, "--reader", "flan-t5-base") as server:
        try:
            address = server.stdout.readline().split()[1]
            assert address.startswith("http://127.0.0.1:")
            assert "<title>localagent" in requests.get(address, timeout=60).text
            client = openai.OpenAI(base_url=address.partition("?")[0] + "v1", api_key="a&b")
            messages = [{"role": "user", "content": "Who wrote Frankenstein?"}]
            reply = client.chat.completions.create(model="localagent", messages=messages)
            assert reply.choices[0].message.content.startswith("Mary Shelley")
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=60)[1]
    assert server.returncode == 0
