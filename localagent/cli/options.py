"""Options that several commands share, and what they resolve to."""

import os
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from localagent.agents.aiso import PARTS
from localagent.agents.strategies import STRATEGIES
from localagent.cli.terminal import progress_bars
from localagent.core.benchmark import Selection
from localagent.core.settings import MAX_SAMPLES, Settings
from localagent.core.world import World

if TYPE_CHECKING:
    from localagent.agents.conversation import Speaker
    from localagent.llm.spec import ModelSpec

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)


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
    choices = get_args(Settings.__annotations__[name])
    return click.option(f"--{name}", type=click.Choice(choices), help=about)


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
    from localagent.llm.local_models import local_models

    return [*catalogue(), *local_models()]


def _adapter_names() -> list[str]:
    from localagent.llm.adapter import shipped

    return [*shipped(), "none"]


offline_option = click.option(
    "--offline", is_flag=True, expose_value=False, callback=_go_offline, help="Forbid downloads."
)
common_options = _together(
    click.option("--json", "as_json", is_flag=True, help="Print one JSON value."), offline_option
)
corpus_options = _together(
    click.option(
        "--index",
        type=PATH,
        multiple=True,
        metavar="DIR",
        help="An index that `index` built. Repeat it to search several as one.",
    ),
    click.option(
        "--corpus", type=PATH, metavar="PATH", help="A small file or folder to search in memory."
    ),
)
search_options = _together(
    _choice("search", "Show the passages that bear on the question, or pages' starts. [focused]"),
    _switch("rerank", "Let a small model pick a focused search's passages. [on, in English]"),
    _switch("abstain", "Give no answer unless the pages bear one out. [on]"),
    click.option(
        "--confidence",
        type=click.FloatRange(0, 1),
        help="AISO answers only if it is this likely to be right. [the adapter's]",
    ),
    _switch("broad", "Let whole articles compete with short pages. [on for the taught readers]"),
    click.option(
        "--near-miss",
        type=click.Choice(["passages", "titles"]),
        default="passages",
        help="What a plain search that names no page gives. The paper's is titles.",
    ),
)
wording_option = click.option(
    "--wording",
    type=click.Choice(["move", "put"]),
    default="move",
    help="How a generated game says to put an object down.",
)
goal_options = _together(
    click.option(
        "--human-goals",
        is_flag=True,
        help="Use the goals that people wrote for ALFWorld or WebShop.",
    ),
    click.option("--reworded", is_flag=True, help="Word a shop's goals as people might type them."),
)
sample_option = click.option(
    "--sample",
    type=POSITIVE,
    help="Take N tasks at random, by --seed, with each kind in its share.",
)
worker_options = _together(
    click.option("--retry-crashed", is_flag=True, help="Run the tasks that crashed again."),
    click.option("--workers", type=POSITIVE, default=1, help="Local processes to run tasks in."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster."),
)
tool_options = _together(
    click.option("--tools", type=PATH, multiple=True, metavar="FILE.py", help="Your functions."),
    click.option("--mcp", multiple=True, metavar="COMMAND", help="Start this MCP server."),
    click.option("--workspace", type=PATH, metavar="DIR", help="The folder for the file tools."),
    click.option("--skip", multiple=True, metavar="TOOL", help="Leave this tool out."),
    click.option("--tool-seconds", type=float, default=60, help="A tool's time for one call. [60]"),
)
approval_options = _together(
    click.option(
        "--approve",
        type=click.Choice(["side-effects", "all"]),
        default="side-effects",
        help="Which actions wait for you. [side-effects]",
    ),
    click.option("--allow", multiple=True, metavar="TOOL", help="Approve its calls unasked."),
    click.option("--yes", is_flag=True, help="Approve everything unasked."),
)
model_options = _together(
    click.option(
        "--model",
        metavar="NAME|PATH|URL",
        shell_complete=_completing(_model_names),
        help="A catalogue name, a GGUF file, a model in another tool's folder, or a server.",
    ),
    click.option(
        "--adapter",
        metavar="NAME|PATH|none",
        shell_complete=_completing(_adapter_names),
        help="A LoRA adapter.",
    ),
    click.option("--threads", type=click.IntRange(1, 512), help="CPU threads for the model."),
    click.option("--context", type=click.IntRange(1, 1 << 21), help="Its size in tokens. [4096]"),
    click.option("--gpu-layers", type=click.IntRange(min=-1), default=-1, help="[all, if a GPU]"),
)
agent_options = _together(
    model_options,
    click.option(
        "--strategy",
        metavar="NAME",
        shell_complete=_completing(lambda: list(STRATEGIES)),
        help=f"One of {', '.join(STRATEGIES)}, or your own as FILE.py:NAME. [react]",
    ),
    click.option("--tries", type=POSITIVE, help="How often Reflexion may attempt a task. [3]"),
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
        "--without", metavar="PARTS", help=f"What AISO does without, from {','.join(PARTS)}."
    ),
    click.option("--passages", type=POSITIVE, help="How many AISO reads of a page. [8]"),
)
answering_options = _together(
    corpus_options, search_options, approval_options, agent_options, common_options
)


def overrides(options: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user gave, with files read in."""
    from localagent.agents.choices import with_files_read

    return with_files_read(_given(Settings, options))


def selection(options: dict[str, Any], **others: Any) -> Selection:
    return Selection(**_given(Selection, options | others))


def asked_model(options: dict[str, Any]) -> "ModelSpec":
    from localagent.llm.spec import ModelSpec

    return ModelSpec(**_given(ModelSpec, options))


def _given(record: Any, options: dict[str, Any]) -> dict[str, Any]:
    return {f.name: options[f.name] for f in fields(record) if options.get(f.name) is not None}


def chosen_model(options: dict[str, Any], world: World | None = None) -> "ModelSpec":
    from localagent.agents.choices import choose_model

    with progress_bars() as progress:
        return choose_model(asked_model(options), options.get("strategy"), world, progress=progress)


def load_agent(
    options: dict[str, Any], world: World | None = None, context: int | None = None
) -> "Speaker":
    from localagent.agents.conversation import Speaker

    settings = overrides(options)
    return Speaker(**asdict(chosen_model(options, world).widened(context)), **settings)
