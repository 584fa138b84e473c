"""What the speed table compares with: llama-cpp-python's high-level API, and stock TextWorld."""

import json

from engine_parity import load_stock
from llama_cpp import Llama, LlamaGrammar

from localagent.agents.examples import parse_examples
from localagent.envs.household.environment import household_briefing
from localagent.llm.threads import default_threads


def high_level(path, adapter, gpu_layers):
    threads = default_threads()
    return Llama(
        str(path), lora_path=adapter and str(adapter), n_ctx=8192, n_gpu_layers=gpu_layers,
        n_threads=threads, n_threads_batch=threads, verbose=False,
    )  # fmt: skip


def play_as_the_paper(llama, game, steps=49):
    """Two worked examples, raw text and no grammar. A line is a thought or an action."""
    prompt = "Do the household task. Two examples follow.\n"
    for example in parse_examples(household_briefing(game.wording).examples)[:2]:
        lines = (
            f"> think: {s.thought}\nOK.\n> {s.action}\n{s.observation}\n" for s in example.steps
        )
        prompt += f"{example.task}\n{''.join(lines)}\n"
    stock, state = load_stock(game)
    prompt += "Now the task.\n" + state.feedback.partition("\n\n")[2] + "\n>"
    for _ in range(steps):
        line = llama(prompt, max_tokens=100, temperature=0, stop=["\n"])["choices"][0][
            "text"
        ].strip()
        state = stock.step(line)[0]
        if state["won"]:
            return True
        prompt += f" {line}\n{'OK.' if line.startswith('think:') else state.feedback}\n>"
    return False


def write_with_gbnf(llama, tokens, form, most):
    """One step under the same grammar. It may write no more tokens than localagent did."""
    grammar = LlamaGrammar.from_string(_gbnf(form), verbose=False)
    reply = llama.create_completion(tokens, grammar=grammar, temperature=0, max_tokens=most)
    return reply["usage"]["completion_tokens"]


def _gbnf(form):
    def spelt(part):
        if isinstance(part, str):
            return json.dumps(part)
        names = part.choices if part.observed is None else part.observed
        return r"[^\]\n]+" if names is None else f"({' | '.join(map(json.dumps, names))})"

    verbs = [
        " ".join(map(spelt, verb.parts))
        for verb in form.options.verbs
        if all(isinstance(part, str) or part.observed != () for part in verb.parts)
    ]
    thought, action = json.dumps(form.labels.thought), json.dumps("\n" + form.labels.action)
    return f'root ::= {thought} [^\\n]+ {action} ({" | ".join(verbs)}) "\\n"'
