"""Options that several commands share, and what they resolve to."""

import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.cli.terminal import progress_bars
from localagent.core.errors import LocalAgentError
from localagent.core.files import read_text
from localagent.core.settings import AISO_PARTS, CHOICES, MAX_SAMPLES, Settings, layered

if TYPE_CHECKING:
    from localagent.agents.conversation import Speaker

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)
_GAMES = ("household", "cooking", "textworld", "shop")
_TAUGHT = ("household", "cooking", "shop", "tools")


def _go_offline(context: click.Context, parameter: click.Parameter, value: bool) -> None:
    if value:
        os.environ["LOCALAGENT_OFFLINE"] = "1"


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _choice(name: str, about: str) -> Callable[[Command], Command]:
    return click.option(f"--{name}", type=click.Choice(CHOICES[name]), help=about)


def _switch(name: str, about: str) -> Callable[[Command], Command]:
    return click.option(f"--{name}/--no-{name}", default=None, help=about)


def _completing(names: Callable[[], list[str]]) -> Callable[..., list[Any]]:
    """Completes one of the names, or else a path."""

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
        fitting = [name for name in names() if name.startswith(typed)]
        return fitting or PATH.shell_complete(context, parameter, typed)

    return complete


def _model_names() -> list[str]:
    from localagent.llm.catalogue import catalogue
    from localagent.llm.shelves import shelved_models

    return [*catalogue(), *shelved_models()]


def _adapter_names() -> list[str]:
    from localagent.llm.adapter import SHIPPED

    return [*SHIPPED, "none"]


offline_option = click.option(
    "--offline", is_flag=True, expose_value=False, callback=_go_offline, help="Forbid downloads."
)
common_options = _together(
    click.option("--json", "as_json", is_flag=True, help="Print one JSON value."), offline_option
)
corpus_options = _together(
    click.option("--index", type=PATH, metavar="DIR", help="An index that `index` built."),
    click.option("--corpus", type=PATH, metavar="FILE", help="A small file to search in memory."),
)
search_options = _together(
    _choice("search", "Show the passages that bear on the question, or pages' starts. [focused]"),
    _switch("rerank", "Let a small model pick a focused search's passages. [on, in English]"),
    _switch("abstain", "Give no answer unless the pages bear one out. [on]"),
    click.option(
        "--near-miss", type=click.Choice(["passages", "titles"]), default="passages",
        help="What a plain search that names no page gives. The paper's is titles.",
    ),
)  # fmt: skip
wording_option = click.option(
    "--wording", type=click.Choice(["move", "put"]), default="move",
    help="How a generated game says to put an object down.",
)  # fmt: skip
human_goals_option = click.option(
    "--human-goals", is_flag=True, help="Shop for the goals in WebShop's items_human_ins.json."
)
worker_options = _together(
    click.option("--workers", type=POSITIVE, default=1, help="Local processes to run tasks in."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster."),
)
approval_options = _together(
    click.option(
        "--approve", type=click.Choice(["side-effects", "all"]), default="side-effects",
        help="Which actions wait for you. [side-effects]",
    ),
    click.option("--allow", multiple=True, metavar="TOOL", help="Approve its calls unasked."),
    click.option("--yes", is_flag=True, help="Approve everything unasked."),
)  # fmt: skip
model_options = _together(
    click.option(
        "--model", metavar="NAME|PATH", shell_complete=_completing(_model_names),
        help="A catalogue name, a GGUF file, or a model in another tool's folder.",
    ),
    click.option(
        "--adapter", metavar="NAME|PATH|none", shell_complete=_completing(_adapter_names),
        help="A LoRA adapter.",
    ),
    click.option("--threads", type=click.IntRange(1, 512), help="CPU threads for the model."),
    click.option("--context", type=click.IntRange(1, 1 << 21), help="Its size in tokens. [4096]"),
    click.option("--gpu-layers", type=click.IntRange(min=-1), default=-1, help="[all, if a GPU]"),
)  # fmt: skip
agent_options = _together(
    model_options,
    _choice("strategy", "The method. [react]"),
    _choice("grammar", "What the model may write. [observed]"),
    click.option("--seed", type=int, help="Seeds sampling, and picks play's generated task. [0]"),
    click.option("--max-steps", type=POSITIVE, help="[the environment's own, such as 7 or 50]"),
    click.option("--max-tokens", type=POSITIVE, help="Stop an attempt that has written this many."),
    click.option("--max-seconds", type=click.FloatRange(min=0), help="Stop an attempt this late."),
    click.option("--thought-tokens", type=POSITIVE, help="The longest thought."),
    click.option("--action-tokens", type=POSITIVE, help="Close free arguments here. [64; do: 256]"),
    click.option("--temperature", type=click.FloatRange(0, 100), help="[0]"),
    click.option("--samples", type=click.IntRange(1, MAX_SAMPLES), help="CoT-SC's chains. [21]"),
    click.option("--sample-temperature", type=click.FloatRange(0, 100), help="CoT-SC's. [0.7]"),
    _switch("loop-guard", "Withhold actions that close a cycle, and stop when stuck. [on]"),
    _switch("repeats", "Let the loop guard allow an action twice running. [varies]"),
    _switch("force-answer", "At a limit, allow only finish. [on]"),
    _choice("compaction", "How a game's or a shop's text is shortened."),
    _choice("labels", "How the prompt marks thoughts and actions."),
    click.option("--instructions", metavar="FILE", help="Your own instructions, as text."),
    click.option("--examples", metavar="FILE|none", help="Your own worked examples, as TOML."),
    click.option("--shots", type=click.IntRange(min=0), help="Use only the first N examples."),
    click.option(
        "--without", metavar="PARTS", help=f"What AISO does without, from {','.join(AISO_PARTS)}."
    ),
)
answering_options = _together(
    corpus_options, search_options, approval_options, agent_options, common_options
)


def overrides(options: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user gave, with files read in."""
    from localagent.agents.examples import parse_examples

    given = {f.name: options[f.name] for f in fields(Settings) if options.get(f.name) is not None}
    if "instructions" in given:
        given["instructions"] = read_text(Path(given["instructions"]), "instructions file")
    if (path := given.get("examples")) is not None:
        given["examples"] = "" if path == "none" else read_text(Path(path), "examples file")
        parse_examples(given["examples"], path)
    layered(given)
    return given


def corpus_path(index: Path | None, corpus: Path | None, required: bool) -> Path | None:
    if (index and corpus) or (required and not (index or corpus)):
        raise click.UsageError("Give either --index DIR or --corpus FILE.")
    if index and not index.is_dir():
        raise LocalAgentError(f"There is no index at {index}. Build one with `localagent index`.")
    return index or corpus


def model_files(options: dict[str, Any], kind: str | None) -> tuple[Path, Path | None]:
    """The model and the adapter for a kind of task. Its own adapter is the default, if it fits."""
    from localagent.llm.adapter import choose_adapter, find_adapter
    from localagent.llm.catalogue import QUESTION_MODEL, TINY_MODEL, find_model
    from localagent.llm.header import read_header

    model, adapter, game = options.get("model"), options.get("adapter"), kind in _GAMES
    if game and options.get("strategy") == "aiso":
        raise LocalAgentError("The strategy aiso answers questions. Use react or act.")
    chosen = choose_adapter(adapter, options.get("strategy"))
    if model is None and chosen and chosen.card:
        model = chosen.card["base"]["name"]
    with progress_bars() as progress:
        path = find_model(model or (TINY_MODEL if game else QUESTION_MODEL), progress=progress)
    header = read_header(path)
    if kind in _TAUGHT and adapter is None and (taught := find_adapter(kind)).fits(header):
        chosen = taught
    return path.absolute(), chosen.path.absolute() if chosen else None


def load_agent(options: dict[str, Any], kind: str | None) -> "Speaker":
    from localagent.agents.conversation import Speaker

    settings = overrides(options)
    model, adapter = model_files(options, kind)
    runtime = {
        name: options[name] for name in ("threads", "context", "gpu_layers") if name in options
    }
    return Speaker(model, adapter, **runtime, **settings)
