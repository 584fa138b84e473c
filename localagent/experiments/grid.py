"""A grid: one TOML file that stands for a run per model, strategy and seed."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import read_toml
from localagent.core.settings import layered
from localagent.core.tables import from_table
from localagent.experiments.plan import ENVIRONMENTS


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
    generated: int | None = None
    index: str | None = None
    corpus: str | None = None
    near_miss: str = "passages"
    limit: int | None = None
    context: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def cells(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """Each run's folder name, with its model and settings."""
        return {
            f"{Path(model).name.removesuffix('.gguf')}_{strategy}_{seed}": (
                model,
                self.settings | {"strategy": strategy, "seed": seed},
            )
            for model, strategy, seed in product(self.models, self.strategies, self.seeds)
        }


def read_grid(path: Path) -> Grid:
    grid = from_table(Grid, read_toml(path, "grid file"), path)
    if grid.benchmark not in ENVIRONMENTS:
        raise LocalAgentError(f"{path} names no known benchmark. Use: {', '.join(ENVIRONMENTS)}.")
    cells = grid.cells()
    if not cells or len(cells) != len(grid.models) * len(grid.strategies) * len(grid.seeds):
        raise LocalAgentError(
            f"{path} needs models, strategies and seeds, each with distinct names."
        )
    for name in ("generated", "limit", "context"):
        if (value := getattr(grid, name)) is not None and value < 1:
            raise LocalAgentError(f"In {path}, {name} is {value}. It must be 1 or more.")
    for _, settings in cells.values():
        layered(settings)
    return grid
