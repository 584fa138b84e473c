"""Options that several commands share, and what they resolve to."""

import os
from collections.abc import Callable
from dataclasses import Field, asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from localagent.agents.methods import Voting
from localagent.agents.prompt import Prompting
from localagent.agents.reflexion import Retrying
from localagent.agents.strategies import STRATEGIES
from localagent.cli.terminal import progress_bars
from localagent.core.benchmark import Selection
from localagent.core.dialogue import Calling
from localagent.core.errors import LocalAgentError, UsageError
from localagent.core.settings import Settings, all_records, layered, names_in
from localagent.core.world import World
from localagent.questions.settings import Searching, Seeking
from localagent.system.progress import Progress, quietly

if TYPE_CHECKING:
    from localagent.agents.agent import Agent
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


def settings_options(*records: type) -> Callable[[Command], Command]:
    """An option for each field of the records that says what it is for."""
    described = (one for record in records for one in fields(record) if one.metadata)
    return _together(*map(_option_for, described))


def _option_for(field: Field[Any]) -> Callable[[Command], Command]:
    flag, kind = field.name.replace("_", "-"), field.type
    if kind in (bool, bool | None):
        return click.option(f"--{flag}/--no-{flag}", default=None, **field.metadata)
    while get_origin(kind) not in (None, Literal):  # Past its limits, and `| None`.
        kind = get_args(kind)[0]
    kind = click.Choice(get_args(kind)) if get_origin(kind) else kind
    return click.option(f"--{flag}", type=kind, **field.metadata)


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
        help="An index to search. Repeat it for several. [questions: all that `indexes` lists]",
    ),
    click.option(
        "--corpus", type=PATH, metavar="PATH", help="A small file or folder to search in memory."
    ),
)
wording_option = click.option(
    "--wording",
    type=click.Choice(["move", "put"]),
    default="move",
    help="Whether generated household games say `move X to Y` or `put X in/on Y`.",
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
    help="Take N tasks at random, by --seed, keeping the proportions of their kinds.",
)
worker_options = _together(
    click.option("--retry-crashed", is_flag=True, help="Run the tasks that crashed again."),
    click.option("--workers", type=POSITIVE, default=1, help="How many tasks run at once. [1]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster."),
)
tool_options = _together(
    click.option(
        "--tools",
        type=PATH,
        multiple=True,
        metavar="FILE.py",
        help="Offer the functions in this file as tools.",
    ),
    click.option(
        "--mcp",
        multiple=True,
        metavar="COMMAND|URL|FILE.json",
        help="Use this MCP server, or those of an mcpServers file.",
    ),
    click.option("--workspace", type=PATH, metavar="DIR", help="The folder for the file tools."),
    click.option("--skip", multiple=True, metavar="TOOL", help="Leave this tool out."),
    click.option(
        "--tool-seconds",
        type=float,
        default=60,
        help="Stop a tool's call after this many seconds. [60]",
    ),
    settings_options(Calling),
)
approval_options = _together(
    click.option(
        "--approve",
        type=click.Choice(["side-effects", "all"]),
        default="side-effects",
        help="Which actions wait for you. [side-effects]",
    ),
    click.option("--allow", multiple=True, metavar="TOOL", help="Run this tool without asking."),
    click.option("--yes", is_flag=True, help="Run every tool without asking."),
)
model_options = _together(
    click.option(
        "--model",
        metavar="NAME|PATH|URL",
        shell_complete=_completing(_model_names),
        help="A name from `pull`, a GGUF file, a model of Ollama or LM Studio, or a server's URL.",
    ),
    click.option(
        "--adapter",
        metavar="NAME|PATH|none",
        shell_complete=_completing(_adapter_names),
        help="A LoRA that teaches the model a task: a shipped name, or a GGUF file.",
    ),
    click.option("--threads", type=click.IntRange(1, 512), help="CPU threads for the model."),
    click.option(
        "--context",
        type=click.IntRange(1, 1 << 21),
        help="How many tokens the model can hold. [4096]",
    ),
    click.option(
        "--gpu-layers",
        type=click.IntRange(min=-1),
        default=-1,
        help="How many layers run on a GPU. [all]",
    ),
)
agent_options = _together(
    model_options,
    click.option(
        "--strategy",
        metavar="NAME",
        shell_complete=_completing(lambda: list(STRATEGIES)),
        help=f"One of {', '.join(STRATEGIES)}, or your own as FILE.py:NAME. [react]",
    ),
    settings_options(Settings, Prompting, Retrying),
)
question_options = settings_options(Searching, Seeking, Voting)
serving_options = _together(corpus_options, agent_options, question_options, offline_option)
answering_options = _together(
    corpus_options,
    agent_options,
    question_options,
    approval_options,
    click.option("--quiet", is_flag=True, help="Print only the answer."),
    common_options,
)


def overrides(options: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user gave, with files read in."""
    from localagent.agents.choices import with_files_read

    names = names_in(Settings, *all_records())
    given = {name: options[name] for name in names if options.get(name) is not None}
    try:
        layered(given)
    except LocalAgentError as error:
        raise UsageError(str(error)) from None
    return with_files_read(given)


def selection(options: dict[str, Any], **others: Any) -> Selection:
    return Selection(**_given(Selection, options | others))


def asked_model(options: dict[str, Any]) -> "ModelSpec":
    from localagent.llm.spec import ModelSpec

    return ModelSpec(**_given(ModelSpec, options))


def _given(record: Any, options: dict[str, Any]) -> dict[str, Any]:
    return {f.name: options[f.name] for f in fields(record) if options.get(f.name) is not None}


def chosen_model(
    options: dict[str, Any], world: World | None = None, also: Progress = quietly
) -> "ModelSpec":
    from localagent.agents.choices import choose_model

    with progress_bars(also) as progress:
        return choose_model(asked_model(options), options.get("strategy"), world, progress=progress)


def load_agent(
    options: dict[str, Any], world: World | None = None, context: int | None = None
) -> "Agent":
    from localagent.agents.agent import Agent

    settings = overrides(options)
    return Agent(**asdict(chosen_model(options, world).widened(context)), **settings)
