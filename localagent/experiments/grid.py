"""A grid: one TOML file that stands for a run per model, strategy and seed."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from localagent.agents.choices import checked, with_files_read
from localagent.core.benchmark import Selection
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Positive
from localagent.core.validate import from_table
from localagent.envs import benchmarks
from localagent.experiments.spec import RunSpec
from localagent.llm.spec import ModelSpec
from localagent.retrieval.corpus import as_paths, corpus_path
from localagent.system.files import read_toml


@dataclass(frozen=True)
class Grid:
    """Keys are `eval`'s options. Paths start from the grid file's folder."""

    benchmark: str
    models: list[str]
    strategies: list[str] = field(default_factory=lambda: ["react"])
    seeds: list[int] = field(default_factory=lambda: [0])
    adapter: str | None = None
    data: str | None = None
    split: str | None = None
    generated: Positive | None = None
    index: str | list[str] | None = None
    corpus: str | None = None
    near_miss: str = "passages"
    limit: Positive | None = None
    context: Positive | None = None
    settings: dict[str, Any] = field(default_factory=dict)


def read_grid(path: Path) -> dict[str, RunSpec]:
    """Each run under its folder's name."""
    grid = from_table(Grid, read_toml(path, "grid file"), path)
    if grid.benchmark not in benchmarks():
        raise LocalAgentError(f"{path} names no known benchmark. Use: {', '.join(benchmarks())}.")

    def beside(name: Any) -> Any:
        """A value that names a file beside the grid is that file. Any other stays as it is."""
        return str(path.parent / name) if name and (path.parent / name).exists() else name

    indexes = [path.parent / index for index in as_paths(grid.index or None)]
    corpus = path.parent / grid.corpus if grid.corpus else None
    selection = Selection(
        data=beside(grid.data),
        split=grid.split,
        generated=grid.generated,
        corpus=corpus_path(indexes, corpus, required=False),
        near_miss=grid.near_miss,
    )
    checked(grid.settings)
    prompts = {key: beside(grid.settings.get(key)) for key in ("instructions", "examples")}
    given = grid.settings | {key: file for key, file in prompts.items() if file}
    cells, specs = list(product(grid.models, grid.strategies, grid.seeds)), {}
    for name, strategy, seed in cells:
        model = ModelSpec(beside(name), beside(grid.adapter), context=grid.context)
        settings = with_files_read(given | {"strategy": strategy, "seed": seed})
        folder = f"{Path(name).name.removesuffix('.gguf')}_{strategy}_{seed}"
        specs[folder] = RunSpec(grid.benchmark, selection, model, settings, limit=grid.limit)
    if not specs or len(specs) != len(cells):
        raise LocalAgentError(
            f"{path} needs models, strategies and seeds, each with distinct names."
        )
    return specs
