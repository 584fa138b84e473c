"""A scripted shopper, and a baseline. Both read only what the shop has printed."""

import re
from pathlib import Path

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.envs.shop.environment import Shop
from localagent.envs.shop.pages import (
    BUY,
    HOME,
    PREVIOUS,
    hits_in,
    options_in,
    request_in,
    shortlist,
)

MOST_ITEMS = 5
PRICE_BAND = 40
"""WebShop sets a goal's cap at most this far above its product's price."""
_WANTED = re.compile(r"(?: with |, and )((?:(?! with )[^,:])+): (.+?)(?=, and [^,:]+: |$)")


def shop_task(seed: int, data: Path) -> Shop:
    return Shop(data, seed, split="train")


def teach_shopping(attempt: Attempt, options: Options) -> Decision | None:
    """Opens the best hits near the price, in turn, until one has just the options asked for."""
    steps, (request, cap) = attempt.steps, request_in(attempt.task)
    turns = [n for n, step in enumerate(steps) if not step.observation.startswith("You chose ")]
    page = steps[turns[-1]].observation if turns else ""
    if hits := shortlist(hits_in(page), steps, cap):
        best = next((hit for hit in hits if hit.under(cap) <= PRICE_BAND), hits[0])
        reason = f"${best.under(cap)} under" if best.lowest <= cap else "all too dear"
        return Decision(reason, f"click[{best.id}]")
    if page.endswith(f"\n[{PREVIOUS}] [{HOME}]"):
        return Decision("back to the item", f"click[{PREVIOUS}]")
    if (offered := options_in(page)) is None:
        return Decision("search", _search(request))
    wanted, taken = dict(_WANTED.findall(request)), [step.action for step in steps[turns[-1] :]]
    patient = sum(options_in(step.observation) is not None for step in steps) < MOST_ITEMS
    for name, value in wanted.items():
        if value in offered.get(name, ()):
            if f"click[{value}]" not in taken:
                return Decision(f"{name} {value} offered", f"click[{value}]")
        elif patient:
            return Decision(f"{name} {value} missing", f"click[{PREVIOUS}]")
    if offered and not wanted and patient:
        return Decision("no option wanted", f"click[{PREVIOUS}]")
    return Decision("all chosen", f"click[{BUY}]")


def buy_first_hit(attempt: Attempt, options: Options) -> Decision | None:
    """Searches for the request, and buys the first product with no options chosen."""
    if not attempt.steps:
        return Decision("", _search(request_in(attempt.task)[0]))
    hits = hits_in(attempt.steps[0].observation)
    label = BUY if len(attempt.steps) > 1 else hits and hits[0].id
    return Decision("", f"click[{label}]") if label else None


def _search(request: str) -> str:
    return f"search[{request.removeprefix('Find me ').replace(']', ')')}]"
