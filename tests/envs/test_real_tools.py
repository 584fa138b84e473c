"""The schemas, results and kinds of function that people really have."""

import asyncio
import json
import sys
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

import llguidance
import numpy as np
import pytest
from support import ScriptedModel

from localagent import Agent, Decision, LocalAgentError, Toolbox, tool
from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.actions import parse_action
from localagent.core.language import StepForm
from localagent.core.policy import Options
from localagent.core.settings import Settings
from localagent.envs.tools.addresses import split_command
from localagent.envs.tools.functions import from_function, functions_in
from localagent.envs.tools.schemas import flattened
from localagent.envs.tools.tool import checked_verb
from localagent.experiments.tool_run import ToolRun
from localagent.llm.grammar import step_grammar
from localagent.llm.spec import ModelSpec
from localagent.llm.writer import ConstrainedWriter
from localagent.system.progress import quietly

SERVER = """
import json, sys
spec = json.load(open(sys.argv[1]))
for message in map(json.loads, sys.stdin):
    echo = [{"type": "text", "text": json.dumps(message.get("params", {}).get("arguments"))}]
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "mock", "version": "1"}},
        "tools/list": {"tools": spec["tools"]},
        "tools/call": spec["results"].get(message.get("params", {}).get("name"), {"content": echo}),
    }.get(message["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | reply), flush=True)
"""
TEXT = {"type": "string"}
AWKWARD = {
    "names": (
        {"type": "object", "propertyNames": TEXT, "additionalProperties": TEXT},
        '{"a": "b"}',
    ),
    "unique": ({"type": "array", "items": TEXT, "uniqueItems": True}, '["a", "b"]'),
    "negated": ({"not": {"const": 1}}, "2"),
    "lookahead": (TEXT | {"pattern": "^(?!x).+$"}, '"y"'),
    "overlap": ({"oneOf": [{"type": "number"}, {"type": "integer"}]}, "1.5"),
    "conditional": ({"if": TEXT, "then": {"minLength": 2}}, '"ab"'),
    "elsewhere": ({"$ref": "other.json#/a"}, "[1]"),
    "anything": (True, "null"),
}


def call(toolbox, text):
    return toolbox.step(parse_action(text, toolbox.verbs)).text


def allows(verb, text):
    form = StepForm(Options((verb,)), thought_tokens=0)
    matcher = llguidance.LLMatcher(llguidance.LLTokenizer("byte"), step_grammar(form), log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    matcher.consume_tokens(list(f"Action: {text}\n".encode()))
    return matcher.is_accepting()


def served(tools, results=None):
    pytest.importorskip("mcp")
    listed = [{"name": name, "inputSchema": {"type": "object"} | s} for name, s in tools.items()]
    Path("server.py").write_text(SERVER)
    Path("spec.json").write_text(json.dumps({"tools": listed, "results": results or {}}))
    return Toolbox("g", mcp=[f'"{sys.executable}" server.py spec.json'])


@pytest.mark.parametrize(("schema", "value"), AWKWARD.values(), ids=AWKWARD)
def test_any_schema_gives_a_grammar_that_allows_a_valid_call(schema, value):
    verb = checked_verb("f", "", {"properties": {"x": schema}, "required": ["x"]}, True)
    assert allows(verb, f"f(x={value})")
    assert not allows(verb, "f()")


def test_a_composed_schema_lists_every_property():
    either = [{"properties": {"id": {"type": kind}}} for kind in ("integer", "string")]
    base = {"properties": {"a b": TEXT, "a_b": TEXT}, "required": ["a b", "extra"]}
    schema, names = flattened({"$ref": "#/$defs/base", "$defs": {"base": base}, "anyOf": either})
    assert names == {"a_b": "a_b", "id": "id", "extra": "extra", "a_b_": "a b"}
    assert allows(checked_verb("f", "", schema, True), 'f(a_b_="x", extra=1, id="7")')


def test_a_server_gets_only_valid_calls_under_their_own_names():
    tools = {name: {"properties": {"x": schema}} for name, (schema, _) in AWKWARD.items()}
    with served(tools | {"odd/name": {"properties": {"filter[a]": TEXT}}}) as toolbox:
        for name, (_, value) in AWKWARD.items():
            assert call(toolbox, f"{name}(x={value})") == f'{{"x": {value}}}'
        assert call(toolbox, 'unique(x=["a", "a"])').startswith("Error: x: ['a', 'a'] has non-uni")
        assert call(toolbox, 'lookahead(x="xy")').startswith("Error: x:")
        assert call(toolbox, 'odd_name(filter_a_="z")') == '{"filter[a]": "z"}'


def test_links_and_structured_content_reach_the_agent_once():
    link = {"type": "resource_link", "uri": "memo://minutes/7", "name": "March minutes"}
    results = {
        "link": {"content": [link]},
        "more": {"content": [{"type": "text", "text": "Found."}], "structuredContent": {"n": 3}},
        "same": {"content": [{"type": "text", "text": '{"n":3}'}], "structuredContent": {"n": 3}},
        "year": {"content": [{"type": "text", "text": "2024"}], "structuredContent": {"bad": 2}},
        "bare": {
            "content": [{"type": "text", "text": "hi"}],
            "structuredContent": {"result": "hi"},
        },
    }
    with served(dict.fromkeys(results, {}), results) as toolbox:  # noqa: RUF024
        seen = [call(toolbox, f"{name}()") for name in results]
    assert seen == [
        "Link: March minutes, at memo://minutes/7",
        'Found.\n{"n": 3}',
        '{"n":3}',
        '2024\n{"bad": 2}',
        "hi",
    ]


def test_a_server_gets_only_the_variables_named_for_it(monkeypatch):
    served({}).close()
    Path("server.py").write_text(
        "import json, os\njson.dump(dict(os.environ), open('seen.json', 'w'))\n" + SERVER
    )
    monkeypatch.setenv("HF_TOKEN", "private")
    monkeypatch.setenv("MINE", "shared")
    command = f'"{sys.executable}" server.py spec.json'
    Toolbox("g", mcp=[f"KEY=$MINE MODE='a b' {command}"]).close()
    seen = json.loads(Path("seen.json").read_text())
    assert (seen["KEY"], seen["MODE"], "PATH" in seen) == ("shared", "a b", True)
    assert not {"HF_TOKEN", "MINE"} & set(seen)
    with pytest.raises(LocalAgentError, match="ABSENT, which is not set"):
        Toolbox("g", mcp=[f"KEY=$ABSENT {command}"])
    with pytest.raises(LocalAgentError, match="did not start") as failure:
        Toolbox("g", mcp=["KEY=hunter2 no-such-program"])
    assert "hunter2" not in str(failure.value)


def test_a_servers_defaults_are_in_the_preview():
    edit = {"properties": {"old": TEXT, "all": {"default": True}}}
    fields = {"edits": {"type": "array", "items": edit}, "force": {"default": True}}
    with served({"edit": {"properties": fields}}) as toolbox:
        shown = toolbox.preview('edit(edits=[{"old": "a"}])').arguments
    assert shown == {"edits": [{"old": "a", "all": True}], "force": True}


def test_a_quoted_windows_path_is_one_word_with_its_backslashes():
    words = split_command(r'"C:\Program Files\node.exe" --dir="D:\Ann\'s files" x#1', windows=True)
    assert words == [r"C:\Program Files\node.exe", r"--dir=D:\Ann\'s files", "x#1"]


def options(text: str, a: int = 0, b: int = 0, c: dict[Literal["x", "y"], int] | None = None):
    """Takes options."""
    return [text, a, b, c]


def test_optional_arguments_come_in_any_order_once_each_and_escapes_are_kept():
    toolbox = Toolbox("g", [options])
    verb, text = toolbox.verbs[0], r'options(text="caf\u00e9", c={"y": 3}, b=2, a=1)'
    assert allows(verb, text)
    assert call(toolbox, text) == '["café", 1, 2, {"y": 3}]'
    assert not allows(verb, 'options(text="", a=1, b=2, a=1)')
    assert not allows(verb, 'options(text="", c={"z": 1})')


@pytest.mark.parametrize(("cap", "written"), [(12, False), (200, True)])
def test_a_call_that_was_closed_at_its_limit_is_not_made(model, cap, written):
    toolbox = Toolbox("g", workspace=".")
    wish = f'Action: write_file(path="a.txt", text="{"word " * 30}")\n'.encode()
    form = StepForm(Options(toolbox.verbs), thought_tokens=0, action_tokens=cap)
    writer = ConstrainedWriter(model.tokenizer, form, 0, 400)
    while not writer.done:
        rest = wish[len(model.tokenizer.guide.decode_bytes(writer.tokens)) :].decode()
        writer.advance(np.eye(1, 49152, model.tokenizer.plain(rest)[0], np.float32)[0])
    decisions = scripted([writer.decision(0)])
    (step,) = run_attempt(toolbox, decisions, Settings(), approver=lambda proposal: True).steps
    assert (Path("a.txt").exists(), "cut off" in step.observation) == (written, not written)


class Stop(TypedDict):
    town: str
    nights: NotRequired[int]


class Counter:
    """Counts up."""

    def __call__(self, to: int):
        yield from range(1, to + 1)


@lru_cache
def price(item: str) -> int:
    """Gives a price."""
    return len(item)


@tool(side_effects=True)
def order(shop: str, item: str, token: str) -> str:
    """Orders."""
    return f"{shop} {item} {token}"


def travel(stops: list[Stop] | None, tags: set[str]):
    """Travels."""
    return [stops, sorted(tags)]


async def stream(n: int):
    """Streams."""
    while True:
        yield n


def test_every_kind_of_callable_is_a_tool():
    ordering = partial(order, "north", token="secret")
    toolbox = Toolbox("g", [price, ordering, Counter(), travel, stream])
    assert (toolbox.verbs[1].usage, toolbox.verbs[1].side_effects) == ("order(item=<string>)", True)
    assert call(toolbox, 'price(item="tea")') == "3"
    assert call(toolbox, 'order(item="tea")') == "north tea secret"
    assert call(toolbox, "Counter(to=3)") == "[1, 2, 3]"
    trip = call(toolbox, 'travel(stops=[{"town": "Ely"}], tags=["b", "a"])')
    assert trip == '[[{"town": "Ely"}], ["a", "b"]]'
    assert call(toolbox, 'travel(stops=[{"nights": 2}], tags=[])').startswith("Error")
    assert json.loads(call(toolbox, "stream(n=7)")) == [7] * 1000


def test_a_file_names_partials_and_objects_by_their_variables():
    Path("mine.py").write_text(
        "from functools import cache, partial\nfrom operator import neg\n"
        "@cache\ndef add(a: int, b: int):\n    'Adds.'\n    return a + b\n"
        "increase = partial(add, 1)\nnegate = partial(neg)\n"
        "class _Echo:\n    def __call__(self, x: str):\n        'Echoes.'\n        return x\n"
        "echo = _Echo()\n"
    )
    usages = [from_function(function).verb.usage for function in functions_in(Path("mine.py"))]
    assert usages == ["add(a=<integer>, b=<integer>)", "increase(b=<integer>)", "echo(x=<string>)"]


def test_an_async_tool_runs_inside_a_loop_and_keeps_its_own_between_calls():
    loops = []

    async def visit(leave: bool = False):
        """Visits."""
        loops.append(asyncio.get_running_loop())
        return sys.exit() if leave else len(loops)

    async def notebook():
        toolbox = Toolbox("g", [visit])
        return [call(toolbox, text) for text in ("visit()", "visit(leave=true)", "visit()")]

    assert asyncio.run(notebook()) == ["1", "Error: SystemExit: ", "3"]
    assert len(set(loops)) == 1


def many_tools():
    def make(name):
        def function(number: int):
            return f"{name} {number}"

        function.__name__, function.__doc__ = name, f"Works on the service. {'More words. ' * 30}"
        return function

    things = ["issue", "gist", "branch", "label", "release", "team", "star", "tag", "run", "file"]
    return [make(f"{verb}_{thing}") for thing in things for verb in ("get", "close", "list", "add")]


def test_of_many_tools_those_that_match_are_offered_and_the_rest_can_be_found():
    toolbox = Toolbox("Close issue 7.", many_tools())
    actions = ["add_gist(number=1)", 'find_tools(words="add a gist")', "add_gist(number=2)"]
    attempt = run_attempt(toolbox, scripted(Decision("", a) for a in actions), Settings())
    offered = [usage.partition("(")[0] for usage, _ in attempt.verbs]
    assert (offered[0], offered[-2:], len(offered) < 22) == (
        "close_issue",
        ["find_tools", "finish"],
        True,
    )
    assert "calculate" in offered
    assert [step.well_formed for step in attempt.steps] == [False, True, True]
    assert attempt.steps[1].observation.startswith("add_gist(number=<integer>): Works")
    assert len(toolbox.reset().verbs) == len(offered)


@pytest.mark.parametrize(
    ("tools", "asked", "memory", "context"),
    [(40, None, 16e9, 8192), (2, None, 16e9, None), (40, 3000, 16e9, 3000), (40, None, 1e9, None)],
)
def test_many_tools_widen_the_context_if_memory_allows(
    tools, asked, memory, context, model_path, monkeypatch
):
    monkeypatch.setattr("localagent.llm.memory.physical_memory", lambda: memory)
    work = ToolRun(Toolbox("Close issue 7.", many_tools()[:tools]), {})
    model = work.choose_model(ModelSpec(str(model_path), context=asked), quietly)
    assert model.context == context


def test_the_end_of_input_at_the_agents_question_ends_the_run():
    def ask(question):
        raise EOFError

    model = ScriptedModel(['ask_user(question="Which day?")', 'finish(answer="No.")'])
    with pytest.raises(EOFError):
        Agent(model).run(Toolbox("Book it.", ask=ask))


@pytest.mark.parametrize(("count", "is_whole"), [(2, True), (20, False)])
def test_a_description_is_cut_only_for_want_of_room(count, is_whole):
    tools = many_tools()[:count]
    for function in tools:
        function.__doc__ = f"{'Words. ' * 120}Last."
    assert Toolbox("g", tools).verbs[0].description.endswith("Last.") == is_whole
