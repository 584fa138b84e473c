"""The tool tasks through localagent, LangChain's ReAct agent and smolagents.

    pip install -e '.[bench]'
    python benchmarks/tools.py JOURNAL [--limit N] [--only FRAMEWORK...]

All get the same GGUF file and tools, temperature 0, and the limits below. Each keeps its
own prompt. JOURNAL lets it resume.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

from tool_tasks import TASKS, TOOLS, solved

from localagent.llm.catalogue import find_model
from localagent.llm.threads import default_threads
from localagent.system.journal import append_to_journal, read_journal

MODEL, STEPS, TOKENS_A_STEP, CONTEXT = "smollm2-360m", 4, 128, 8192


def localagent(path, adapter=None):
    from localagent import Agent, Toolbox

    half = TOKENS_A_STEP // 2
    limits = {"max_steps": STEPS, "thought_tokens": half, "action_tokens": half}
    agent = Agent(path, adapter, context=CONTEXT, **limits)

    def run(goal):
        episode = agent.run(Toolbox(goal, TOOLS, skip=["today", "time_between", "shift_date"]))
        return episode.answer, len(episode.steps), sum(not s.well_formed for s in episode.steps)

    return run


def taught(path):
    """localagent with its tools adapter, as `do` runs this model."""
    return localagent(path, "tools")


def langchain(path):
    """The zero-shot ReAct agent over LlamaCpp, with parsing and tool errors shown to the model."""
    from langchain_classic.agents import AgentType, initialize_agent
    from langchain_community.llms import LlamaCpp
    from langchain_core.tools import Tool, ToolException

    def wrapped(function):
        def call(text):
            try:
                return str(function(text))
            except Exception as error:
                raise ToolException(str(error)) from None

        about = " ".join(function.__doc__.split())
        return Tool(function.__name__, call, about, handle_tool_error=True)

    model = LlamaCpp(
        model_path=str(path), n_ctx=CONTEXT, n_batch=512, n_threads=default_threads(),
        temperature=0, max_tokens=TOKENS_A_STEP, verbose=False,
    )  # fmt: skip
    agent = initialize_agent(
        [wrapped(function) for function in TOOLS], model, AgentType.ZERO_SHOT_REACT_DESCRIPTION,
        max_iterations=STEPS, handle_parsing_errors=True, return_intermediate_steps=True,
    )  # fmt: skip

    def run(goal):
        result = agent.invoke({"input": goal})
        called = [action.tool for action, _ in result["intermediate_steps"]]
        known = [function.__name__ for function in TOOLS]
        steps = min(STEPS, len(called) + 1)
        return result["output"], steps, sum(name not in known for name in called)

    return run


def smolagents(path):
    """The CodeAgent, over llama-cpp-python's chat API as a custom model."""
    from llama_cpp import Llama, LlamaRAMCache
    from smolagents import ActionStep, AgentParsingError, ChatMessage, CodeAgent, Model, tool

    llama = Llama(str(path), n_ctx=CONTEXT, n_threads=default_threads(), verbose=False)
    llama.set_cache(LlamaRAMCache(8 << 30))  # Or its last reply would evict its long prompt.

    class Local(Model):
        def generate(self, messages, stop_sequences=None, **_):
            flat = self._prepare_completion_kwargs(messages)["messages"]
            turns = [{"role": m["role"].value, "content": m["content"]} for m in flat]
            reply = llama.create_chat_completion(
                turns, stop=stop_sequences, temperature=0, max_tokens=TOKENS_A_STEP
            )
            return ChatMessage.from_dict(reply["choices"][0]["message"])

    model, tools = Local(flatten_messages_as_text=True), [tool(function) for function in TOOLS]

    def run(goal):
        # At its limit it writes one more reply, as localagent's last step does.
        agent = CodeAgent(tools, model, max_steps=STEPS - 1, verbosity_level=-1)
        answer = agent.run(goal)
        steps = [step for step in agent.memory.steps if isinstance(step, ActionStep)]
        broken = [
            isinstance(step.error, AgentParsingError) or "Code parsing failed" in str(step.error)
            for step in steps
        ]
        return answer, len(steps), sum(broken)

    return run


def main():
    frameworks = {one.__name__: one for one in (localagent, taught, langchain, smolagents)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("journal", type=Path)
    parser.add_argument("--limit", type=int, help="each ten tasks hold one of every kind")
    parser.add_argument("--only", nargs="+", choices=frameworks, default=frameworks)
    given = parser.parse_args()
    journal, tasks = given.journal, TASKS[: given.limit]
    warnings.simplefilter("ignore")
    for name in given.only:
        rows = [row for row in read_journal(journal) if row["framework"] == name][: len(tasks)]
        run = frameworks[name](find_model(MODEL)) if len(rows) < len(tasks) else None
        for goal, answer in tasks[len(rows) :]:
            started = time.perf_counter()
            try:
                reply, steps, malformed = run(goal)
            except Exception as error:  # A crash counts as a failure.
                reply, steps, malformed = None, 0, 0
                print(f"{name} crashed: {error!r}", file=sys.stderr)
            row = {"solved": solved(reply, answer), "steps": steps, "malformed": malformed}
            row |= {"seconds": time.perf_counter() - started, "reply": str(reply)}
            append_to_journal(journal, row | {"framework": name})
            rows.append(row)
        right, steps, malformed, seconds = (
            sum(row[key] for row in rows) for key in ("solved", "steps", "malformed", "seconds")
        )
        each = f", {seconds / right:.1f} s a solved task" if right else ""
        print(
            f"{name}: {right} of {len(rows)} solved, {malformed} of {steps} steps malformed, ",
            end="",
        )
        print(f"{seconds:.0f} s{each}", flush=True)


if __name__ == "__main__":
    main()
