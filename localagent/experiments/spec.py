"""What to run. A spec is plain data, so that any worker can be handed it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from localagent.agents.choices import choose_model, chosen_settings
from localagent.agents.strategies import refuse_for_a_game, strategy_named
from localagent.core.benchmark import Benchmark, Scores, Selection, Task, Tasks
from localagent.core.environment import Environment
from localagent.core.episode import Episode
from localagent.core.errors import UsageError
from localagent.core.settings import Chosen, Settings, layered
from localagent.core.world import World
from localagent.envs import benchmarks, world_of
from localagent.envs.custom import CUSTOM, custom_world
from localagent.experiments.manifest import Inputs, Manifest, Taught, describe
from localagent.experiments.sampling import stratified
from localagent.llm.spec import ModelSpec
from localagent.retrieval.corpus import as_recorded
from localagent.system.datasets import find_data
from localagent.system.progress import Progress, quietly
from localagent.system.user_code import absolute, is_reference

MODEL = "model"
"""The policy of a run in which a model acts."""


@dataclass(frozen=True)
class RunSpec:
    """`name` is a benchmark's, or `FILE.py:NAME` for a user's own environment.

    `policy` is `MODEL`, or the name of one of the world's baselines. `overrides` are settings.
    `reuse` gives, by strategy, the folders of runs whose attempts this one may take.
    `published` is a paper's score, in percent, to show beside the run's.
    """

    name: str
    selection: Selection = field(default_factory=Selection)
    model: ModelSpec = field(default_factory=ModelSpec)
    overrides: dict[str, Any] = field(default_factory=dict)
    policy: str = MODEL
    limit: int | None = None
    sample: int | None = None
    published: float | None = None
    reuse: dict[str, Path] = field(default_factory=dict)
    taught: Taught | None = None

    @property
    def is_custom(self) -> bool:
        return ":" in self.name

    @property
    def benchmark(self) -> Benchmark:
        benchmark = self._listed.benchmark
        assert benchmark
        return benchmark

    @property
    def world(self) -> World:
        return (
            self._listed.narrowed(self.selection, self.overrides)
            if self._listed.narrowed
            else self._listed
        )

    @property
    def _listed(self) -> World:
        return custom_world(self.name) if self.is_custom else world_of(self.name)

    def resolved(self, progress: Progress = quietly) -> "RunSpec":
        """Checked, with its files fetched and its defaults chosen.

        The data comes first, so that a mistake in it shows before a model is downloaded.
        """
        spec = self.checked(progress)
        strategy, world = spec.overrides.get("strategy"), spec.world
        if not world.answers:
            refuse_for_a_game(strategy)
        if spec.policy not in (MODEL, *world.policies):
            known = ", ".join([MODEL, *world.policies])
            raise UsageError(f"There is no --policy {spec.policy} for these tasks. Use: {known}.")
        spec.tasks()
        if spec.policy != MODEL:
            return replace(spec, model=replace(spec.model, model="", adapter=None))
        spec = replace(spec, model=choose_model(spec.model, strategy, world, progress=progress))
        decided = spec.benchmark.settle(spec.selection, spec._chosen, progress)
        return replace(spec, overrides={**spec.overrides, **decided})

    def checked(self, progress: Progress = quietly) -> "RunSpec":
        """With options that its benchmark accepts, and absolute paths."""
        if not (self.name in benchmarks() or is_reference(self.name)):
            raise UsageError(f"Choose from {', '.join(benchmarks())}, or give FILE.py:NAME.")
        self._check_options()
        data, acts = self.selection.data, strategy_named(self.overrides.get("strategy")).acts
        found = replace(self.selection, data=data and str(find_data(data, progress=progress)))
        exact = self.benchmark.check(found, acts)
        data = exact.data and str(Path(exact.data).absolute())
        selection = replace(exact, data=data, corpus=as_recorded(exact.corpus))
        return replace(self, name=absolute(self.name), selection=selection)

    def _check_options(self) -> None:
        selection, benchmark = self.selection, self.benchmark
        if self.limit and self.sample:
            raise UsageError("Give either --limit or --sample.")
        sources = " or ".join(f"--{o}" for o in ("data", "generated") if o in benchmark.options)
        for option in ("data", "generated", "split", "human_goals", "reworded", "task"):
            if getattr(selection, option) and option not in benchmark.options:
                raise UsageError(
                    f"{self.name} takes no --{option.replace('_', '-')}. Leave it out."
                )
        if not (selection.data or selection.generated):
            raise UsageError(f"Give {sources}.")
        if selection.data and selection.generated and not benchmark.generates_from_data:
            raise UsageError(f"Give either {sources}.")

    @property
    def _chosen(self) -> Chosen:
        return chosen_settings(self.world.briefing({}), self.model.read_adapter(), self.overrides)

    def settings(self) -> Settings:
        chosen = self._chosen
        return layered(self.world.briefing(chosen).defaults, chosen)

    def tasks(self) -> Tasks:
        """The hash is of all the data, whatever the limit."""
        tasks, digest = self.benchmark.tasks(self.selection)
        if self.sample:
            seed = self.overrides.get("seed", Settings.seed)
            return stratified(tasks, seed, bool(self.benchmark.classes))[: self.sample], digest
        return tasks[: self.limit], digest

    def open(self, task: Task) -> Environment:
        return self.benchmark.open(task, self.selection)

    def score(self, task: Task, episode: Episode, settings: Settings) -> Scores:
        return self.benchmark.score(task, episode, settings)

    def manifest(self, tasks: int, data_hash: str | None) -> Manifest:
        settings, selection, world = self.settings(), self.selection, self.world
        maker = self.name if self.is_custom else None
        return describe(
            world.briefing(settings.others),
            settings,
            self.model,
            Inputs(data=selection.data, corpus=selection.corpus, maker=maker),
            {
                "sampled": bool(self.sample),
                "scoring_version": len(self.benchmark.corrections) + 1,
                "human_goals": selection.human_goals,
                "reworded": selection.reworded,
            }
            | ({"first_seed": selection.first_seed} if selection.generated and tasks else {}),
            benchmark=CUSTOM if maker else self.name,
            policy=self.policy,
            tasks=tasks,
            **({} if self.published is None else {"published": self.published}),
            data_hash=data_hash,
            taught=self.taught,
            records=world.settings,
            libraries=self.benchmark.libraries,
        )
