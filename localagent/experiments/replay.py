"""Rerunning a run's recorded actions, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.actions import parse_action
from localagent.core.benchmark import Selection
from localagent.core.environment import Environment, conclude, prepare
from localagent.core.episode import METHODS, Attempt, Reply
from localagent.core.errors import LocalAgentError
from localagent.core.language import Read
from localagent.core.policy import Decision
from localagent.core.settings import Settings, layered
from localagent.envs import world_of
from localagent.envs.custom import CUSTOM
from localagent.envs.tools.toolbox import Toolbox
from localagent.experiments.manifest import TOOL_RUN
from localagent.experiments.runfolder import Run
from localagent.experiments.spec import RunSpec
from localagent.retrieval.corpus import Corpus, Paths
from localagent.retrieval.kept import under_a_run
from localagent.system.progress import Progress, quietly
from localagent.system.user_code import is_reference

_REWARD = "the reward"
_RESCORED = "The scoring has been corrected since this run."
_OTHER_PAGES = "The pages are not those of the run. Their source has changed."


@dataclass(frozen=True)
class Difference:
    """`reason` says what has changed since the run, if something can explain it."""

    task_id: str
    where: str
    recorded: str
    replayed: str
    reason: str | None = None


@under_a_run()
def replay(
    run: Run,
    data: str | None = None,
    corpus: str | tuple[str, ...] | None = None,
    progress: Progress = quietly,
    maker: str | None = None,
) -> Difference | None:
    """The first thing that differs, if any. `data` and `corpus` replace the recorded paths.

    A run folder may come from anyone, so code is run only if the caller names it as `maker`.
    """
    manifest, inputs = run.manifest, run.manifest.inputs
    pages = corpus or inputs.corpus
    if not run.results:
        raise LocalAgentError(
            f"{run.folder} is unfinished, with no episode. Run its command again."
        )
    if manifest.benchmark == TOOL_RUN:
        return _replay_tool_run(run, pages)
    if manifest.benchmark == CUSTOM and not maker:
        raise LocalAgentError(
            "Replaying this run executes its environment. If you trust that code, add: "
            f"--environment {inputs.maker}"
        )
    if maker and manifest.benchmark != CUSTOM:
        raise LocalAgentError("--environment is for a run of your own environment. Leave it out.")
    if not maker:
        world_of(manifest.benchmark)  # Refuses a manifest that names code as its benchmark.
    elif not is_reference(maker):
        raise LocalAgentError(f"--environment is {maker!r}. Write it as FILE.py:NAME.")
    spec = RunSpec(maker or manifest.benchmark, Selection(data or inputs.data, corpus=pages))
    settings = layered(manifest.settings)
    corrections = spec.benchmark.corrections[manifest.options["scoring_version"] - 1 :]
    known = {spec.benchmark.headline, *(name for one in run.results for name in one.scores)}
    for number, result in enumerate(run.results, 1):
        task, episode = result.task, result.episode
        environment = spec.open(task) if episode.attempts else None
        checks = [
            (f"attempt {count}, {where}", recorded, replayed)
            for count, attempt in enumerate(episode.attempts, 1)
            if environment
            for where, recorded, replayed in _rerun(environment, attempt, settings)
        ]
        scores = spec.score(task, episode, settings)
        # An earlier release may have given fewer scores.
        expected = {k: value for k, value in scores.items() if k in known or not manifest.begun_by}
        checks.append(("the scores", result.scores, expected))
        differing = [where for where, old, new in checks if old != new]
        rescored = differing == ["the scores"] or any(w.endswith(_REWARD) for w in differing)
        reason = " ".join([_RESCORED, *corrections]) if rescored and corrections else None
        for where, recorded, replayed in checks:
            if recorded != replayed:
                reason = reason or _what_changed(run, pages)
                return Difference(task.id, where, str(recorded), str(replayed), reason)
        progress("Replaying", number, len(run.results))
    return None


def _what_changed(run: Run, pages: Paths | None) -> str | None:
    same = not pages or Corpus(pages).sha256 == run.manifest.sha256["corpus"]
    return run.manifest.advice or (None if same else _OTHER_PAGES)


def _replay_tool_run(run: Run, pages: Paths | None) -> Difference | None:
    """Only the built-in tools that touch nothing are run again."""
    options, episode = run.manifest.options, run.results[0].episode
    toolbox = Toolbox(options["goal"].removeprefix("Goal: "), corpus=pages)
    toolbox.prepare(run.manifest.settings, Recorded(episode.attempts[-1]))
    for count, attempt in enumerate(episode.attempts, 1):
        verbs = toolbox.reset().verbs
        for number, step in enumerate(attempt.steps, 1):
            action = parse_action(step.action, verbs) if step.refusal is None else None
            if not (action and action.verb in options["repeatable"]):
                continue
            if (replayed := toolbox.step(action).text) != step.observation:
                where = f"attempt {count}, step {number} ({step.action})"
                reason = _what_changed(run, pages)
                return Difference(TOOL_RUN, where, step.observation, replayed, reason)
    return None


def _rerun(
    environment: Environment, recorded: Attempt, settings: Settings
) -> list[tuple[str, object, object]]:
    actions = scripted(
        Decision(step.thought, step.action, 0, 0, step.log_probability, made_up=step.refusal or "")
        for step in recorded.steps
    )
    unlimited = Settings(max_steps=len(recorded.steps) + 1, loop_guard=False, force_answer=False)
    prepare(environment, {**settings.others, "strategy": recorded.method}, Recorded(recorded))
    fresh = run_attempt(environment, actions, unlimited, recorded.method)
    if recorded.method not in METHODS:  # Trained parts chose these, and a replay loads none.
        fresh = replace(fresh, support=recorded.support, confidence=recorded.confidence)
    fresh = conclude(environment, fresh)
    return [
        ("the opening", recorded.task, fresh.task),
        *(
            (f"step {number} ({old.action})", old.observation, new.observation)
            for number, (old, new) in enumerate(zip(recorded.steps, fresh.steps, strict=False), 1)
        ),
        ("the number of steps", len(recorded.steps), len(fresh.steps)),
        ("the answer", recorded.answer, fresh.answer),
        (_REWARD, recorded.reward, fresh.reward),
        *([("the citations", recorded.support, fresh.support)] if recorded.support else []),
    ]


class Recorded:
    """A small model's scores differ a little between machines, so a replay uses the run's own."""

    def __init__(self, attempt: Attempt) -> None:
        self._scores, self._replies = iter(attempt.relevance), iter(attempt.replies)

    def can_rerank(self, multilingual: bool = False) -> bool:
        return True

    def reader(self, name: str) -> Read:
        return lambda prompt, choices: next(self._replies, Reply(""))

    def rerank(
        self, query: str, passages: Sequence[str], multilingual: bool = False
    ) -> list[float]:
        return [next(self._scores, 0.0) for _ in passages]
