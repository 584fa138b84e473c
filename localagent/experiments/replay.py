"""Rerunning a run's recorded actions, with no model."""

from dataclasses import dataclass

from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.download import Progress, quietly
from localagent.core.environment import Environment
from localagent.core.episode import Attempt
from localagent.core.policy import Decision
from localagent.core.settings import Settings
from localagent.envs.wikipedia import Wikipedia
from localagent.experiments.plan import Plan
from localagent.experiments.runfolder import Run
from localagent.experiments.scoring import score
from localagent.retrieval.corpus import Corpus


@dataclass(frozen=True)
class Difference:
    task_id: str
    where: str
    recorded: str
    replayed: str


def replay(
    run: Run, data: str | None = None, corpus: str | None = None, progress: Progress = quietly
) -> Difference | None:
    """The first thing that differs, if any. `data` and `corpus` replace the recorded paths."""
    manifest, inputs = run.manifest, run.manifest["inputs"]
    plan = Plan(
        manifest["benchmark"], data or inputs["data"], near_miss=manifest["options"]["near_miss"]
    )
    pages = Corpus(corpus or inputs["corpus"])
    for number, result in enumerate(run.results, 1):
        task, episode = result.task, result.episode
        environment = plan.environment(task, pages) if episode.attempts else None
        checks = [
            (f"attempt {count}, {where}", recorded, replayed)
            for count, attempt in enumerate(episode.attempts, 1)
            if environment
            for where, recorded, replayed in _rerun(environment, attempt)
        ]
        scores = score(plan.benchmark, task, episode, manifest["settings"]["strategy"])
        checks.append(("the scores", result.scores, scores))
        for where, recorded, replayed in checks:
            if recorded != replayed:
                return Difference(task.id, where, str(recorded), str(replayed))
        progress("Replaying", number, len(run.results))
    return None


def _rerun(environment: Environment, recorded: Attempt) -> list[tuple[str, object, object]]:
    actions = scripted(Decision(step.thought, step.action) for step in recorded.steps)
    unlimited = Settings(max_steps=len(recorded.steps) + 1, loop_guard=False, force_answer=False)
    if recorded.method == "aiso" and isinstance(environment, Wikipedia):
        environment = environment.functions()
    fresh = run_attempt(environment, actions, unlimited, recorded.method)
    return [
        ("the opening", recorded.task, fresh.task),
        *(
            (f"step {number} ({old.action})", old.observation, new.observation)
            for number, (old, new) in enumerate(zip(recorded.steps, fresh.steps, strict=False), 1)
        ),
        ("the number of steps", len(recorded.steps), len(fresh.steps)),
        ("the answer", recorded.answer, fresh.answer),
        ("the reward", recorded.reward, fresh.reward),
    ]
