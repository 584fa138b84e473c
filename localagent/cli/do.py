"""`do`."""

import time
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.agents.strategies import strategy_named
from localagent.cli import options as shared
from localagent.cli.answers import answer_json, say_cited_answer
from localagent.cli.approval import approval_arguments, questioner
from localagent.cli.help import ShortHelp
from localagent.cli.live import Live
from localagent.cli.terminal import keeping_stdout_clean, progress_bars, say, say_json
from localagent.core.approval import asking
from localagent.questions.answer import Answer
from localagent.system.files import home

if TYPE_CHECKING:
    from localagent.envs.tools.toolbox import Toolbox
    from localagent.retrieval.corpus import Paths


_USUAL = (
    "--tools --mcp --workspace --index --plan --out --allow --yes --model --max-steps --json "
    "--offline"
)


@click.command(cls=ShortHelp, usual=_USUAL)
@click.argument("goal")
@shared.tool_options
@shared.corpus_options
@click.option("--plan", is_flag=True, help="Split the goal into small tasks.")
@click.option("--out", type=shared.PATH, metavar="RUN", help="Save the run here, or resume it.")
@shared.approval_options
@shared.agent_options
@shared.common_options
def do(goal: str, plan: bool, out: Path | None, as_json: bool, **options: Any) -> None:
    """Reach a goal with your own tools. --tools, --mcp, --skip and --allow may be repeated."""
    from localagent.experiments.tool_run import ToolRun
    from localagent.retrieval.corpus import corpus_path

    corpus = corpus_path(options["index"], options["corpus"], required=False)
    settings = shared.overrides(options)
    with keeping_stdout_clean(as_json), open_toolbox(goal, corpus, options) as toolbox:
        work = ToolRun(toolbox, settings, plan, corpus, options["workspace"], options["tools"])
        with progress_bars() as progress:
            model = work.choose_model(shared.asked_model(options), progress)
        if plan and not out:
            out = home() / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
            say(f"Saving the run. To resume it, add: --out {out}", err=True)
        approval = approval_arguments(options, toolbox.preview)
        approver = asking(approval["approver"], approval["approve_all"])
        episode = work.run(model, out, approver, Live(as_json))
    if as_json:
        say_json(answer_json(Answer.of(goal, episode)))
    else:
        say_cited_answer(Answer.of(goal, episode))


def open_toolbox(goal: str, corpus: "Paths | None", options: dict[str, Any]) -> "Toolbox":
    from localagent.envs.tools.functions import functions_in
    from localagent.envs.tools.toolbox import Toolbox

    if strategy_named(options["strategy"]).only_answers:
        raise click.UsageError("Tools take --strategy react or act.")
    return Toolbox(
        goal,
        [function for file in options["tools"] for function in functions_in(file)],
        mcp=options["mcp"],
        corpus=corpus,
        workspace=options["workspace"],
        skip=options["skip"],
        seconds=options["tool_seconds"],
        ask=questioner(),
    )
