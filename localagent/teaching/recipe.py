"""A recipe: the TOML file that says what to teach, from what, and for how long."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from localagent.core.episode import METHODS
from localagent.core.errors import LocalAgentError
from localagent.core.settings import layered
from localagent.core.validate import from_table
from localagent.stored.recipes import upgraded_recipe
from localagent.system.files import bundled, check_format, read_toml

RECIPE_FORMAT = 1


@dataclass(frozen=True)
class Round:
    """Gather demonstrations, then train on them. docs/teaching.md explains each key."""

    tasks: int = 0
    slips: float = 0.0
    student_mistakes: int = 0
    runs: list[str] = field(default_factory=list)
    epochs: int = 1
    learning_rate: float = 1e-3
    environment: str | None = None
    settings: dict[str, Any] | None = None
    questions: list[str] | None = None
    pack: int | None = None
    pages: list[str] | None = None
    limits: dict[str, int] | None = None
    misled: float | None = None
    tries: int | None = None
    earlier: float | None = None

    @property
    def needs_student(self) -> bool:
        return bool(self.tries or self.student_mistakes)

    @property
    def earlier_share(self) -> float:
        """Own play is narrow, so by default it has an earlier lesson for each new one."""
        return float(bool(self.tries)) if self.earlier is None else self.earlier


@dataclass(frozen=True)
class Recipe:
    base: str
    rounds: list[dict[str, Any]]
    format: int = RECIPE_FORMAT
    environment: str | None = None
    teacher: str | None = None
    seed: int = 0
    rank: int = 16
    minutes: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    bfloat16: bool | None = None
    data: str | None = None
    start: str | None = None
    layers: int | None = None


def shipped_recipes() -> list[str]:
    catalogue = bundled("models", "catalogue.toml")
    return sorted(path.stem for path in catalogue.parent.glob("*.toml") if path != catalogue)


def recipe_table(name: str) -> tuple[dict[str, Any], Path]:
    """A shipped recipe or a file, of any kind, and its path."""
    path = bundled("models", f"{name}.toml") if name in shipped_recipes() else Path(name)
    table = read_toml(path, "recipe")
    check_format(table.get("format", RECIPE_FORMAT), RECIPE_FORMAT, path)
    return upgraded_recipe(table), path


def read_recipe(name: str) -> tuple[Recipe, list[Round], Path]:
    """The recipe, its rounds, and the folder that its paths start from."""
    table, path = recipe_table(name)
    recipe = from_table(Recipe, table, path)
    rounds = [from_table(Round, r, f"round {n} of {path}") for n, r in enumerate(recipe.rounds, 1)]
    strategy = layered(recipe.settings).strategy
    if strategy not in METHODS:
        raise LocalAgentError(f"{path} must teach one method: react, act, cot or standard.")
    if not rounds or not 1 <= recipe.rank <= 256:
        raise LocalAgentError(f"{path} needs a [[rounds]] table, and a rank from 1 to 256.")
    if recipe.layers is not None and recipe.layers < 1:
        raise LocalAgentError(f"{path} needs `layers` of 1 or more. Leave it out to teach all.")
    for number, one in enumerate(rounds, 1):
        where = f"Round {number} of {path}"
        if layered(recipe.settings, one.settings or {}).strategy != strategy:
            raise LocalAgentError(f"{where} changes the strategy. Teach one method in a recipe.")
        if one.tasks <= 0 and not one.runs and not one.questions:
            raise LocalAgentError(
                f"{where} has nothing to learn from. Give it `tasks`, `runs` or `questions`."
            )
        if one.tasks and not one.questions and not recipe.environment:
            raise LocalAgentError(f"{where} has `tasks`, so name an `environment`.")
        if one.tries is not None and (one.tries < 1 or one.questions or not one.tasks):
            raise LocalAgentError(f"{where} needs `tries` of 1 or more, `tasks`, and no questions.")
        if one.tries and (one.slips or one.student_mistakes):
            raise LocalAgentError(
                f"{where} has `tries`, so no teacher plays. Leave out slips and student_mistakes."
            )
        if not 0 <= one.earlier_share <= 100:
            raise LocalAgentError(f"{where} needs `earlier` from 0 to 100.")
        if one.epochs < 1 or not 0 < one.learning_rate < 1 or not 0 <= one.slips < 1:
            raise LocalAgentError(
                f"{where} needs epochs of 1 or more, and a learning_rate and slips between 0 and 1."
            )
    return recipe, rounds, path.parent
