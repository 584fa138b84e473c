"""The settings of questions and claims. Which search runs is decided here, and nowhere else."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Interval

from localagent.agents.strategies import strategy_named
from localagent.core.errors import LocalAgentError
from localagent.core.language import Helpers
from localagent.core.settings import Chosen, setting

AISO_PARTS = ("search", "rewrite", "link", "filter")


@dataclass(frozen=True)
class Searching:
    search: Literal["reader", "focused", "plain", "links"] = setting(
        "reader",
        "What a search gives: a short answer, the best passages, or a page's start. [reader]",
        "reader|focused|plain",
    )
    reader: Literal["flan-t5-large", "flan-t5-base"] = setting(
        "flan-t5-large", "The model that reads the passages. [flan-t5-large]"
    )
    respell: bool = setting(True, "Mend typos in the questions that the reader is asked. [on]")
    tables: bool = setting(True, "Show the planner the headings of a table that matches. [on]")
    near_miss: Literal["passages", "titles"] = setting(
        "passages", "What --search plain shows if no page has that title. [passages]"
    )
    rerank: bool = setting(True, "Let a small model pick the best passages. [on]")
    broad: bool = setting(False, "Rank long articles higher in a search. [on with the reader]")
    abstain: bool = setting(True, "Withhold an answer that is probably wrong. [on]")
    confidence: Annotated[float, Interval(ge=0, le=1)] = setting(
        0.35,
        "Withhold an answer that is less likely than this, from 0 to 1. [0.35, or 0.5 for a claim]",
    )


@dataclass(frozen=True)
class Seeking:
    """AISO's own."""

    without: str = setting("", f"The parts that AISO leaves out: {','.join(AISO_PARTS)}.", "PARTS")
    passages: Annotated[int, Ge(0)] = setting(8, "How many passages AISO reads of a page. [8]")

    def __post_init__(self) -> None:
        if self.without and not set(self.without.split(",")) <= set(AISO_PARTS):
            raise LocalAgentError(
                f"Setting without is {self.without!r}. List some of: {','.join(AISO_PARTS)}."
            )


def settled(chosen: Chosen, claim: bool, language: str, helpers: Helpers) -> Chosen:
    """The `search`, and whether it reranks. The models that it needs are fetched."""
    search = search_for(chosen, claim and language != "english")
    if search in ("plain", "links"):
        return {"search": search, "rerank": False}
    rerank = chosen["rerank"] if "rerank" in chosen else helpers.can_rerank(language != "english")
    if search == "reader":
        helpers.reader(chosen.get("reader", Searching.reader))
    return {"search": search, "rerank": rerank}


def search_for(chosen: Chosen, is_foreign_claim: bool = False) -> str:
    """The reader can judge only English claims. A person's own prompts are for passages."""
    if chosen.get("strategy") == "aiso":
        return "links"
    if chosen.get("search") == "links":
        raise LocalAgentError("The search by links is AISO's. Use --strategy aiso in its place.")
    if not strategy_named(chosen.get("strategy")).acts:
        return "plain"
    if "search" in chosen:
        return str(chosen["search"])
    if chosen.get("near_miss") == "titles":
        return "plain"
    has_own_prompts = chosen.get("instructions") or chosen.get("examples")
    return "focused" if has_own_prompts or is_foreign_claim else "reader"
