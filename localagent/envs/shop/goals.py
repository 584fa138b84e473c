"""What a customer asks for. Each product serves one split alone, chosen by its id."""

import random
from dataclasses import dataclass
from functools import lru_cache

from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.envs.shop.catalogue import Catalogue
from localagent.envs.shop.products import Product
from localagent.envs.shop.wordings import reword

SPLITS = ("report", "tune", "train")
_EIGHTHS = ("report",) * 4 + ("tune",) + ("train",) * 3


@dataclass(frozen=True)
class Goal:
    """`options` are values. A template goal also has their `names`, and the product's `phrase`."""

    text: str
    product: Product
    attributes: list[str]
    options: list[str]
    cap: float
    names: tuple[str, ...] = ()
    phrase: str = ""


def split_of(product: Product) -> str:
    return _EIGHTHS[derive_seed("split", product.id) % len(_EIGHTHS)]


def make_goal(
    catalogue: Catalogue, split: str | None, seed: int, human: bool = False, reworded: bool = False
) -> Goal:
    """Seed 0 asks for the split's first product, seed 1 for its second, and so on."""
    products = targets(catalogue, split, human)
    product = products[seed % len(products)]
    rng = random.Random(derive_seed(product.id, seed))
    chosen, phrase = {}, ""
    if human:
        text, attributes, options = rng.choice(product.human_requests)
    else:
        text, attributes = product.request or ["", []]
        phrase = text.removeprefix("Find me ")
        chosen = {name: rng.choice(product.options[name]) for name in sorted(product.options)}
        options = list(chosen.values())
    cap = cap_for(product, rng)
    text = template_request(text, chosen, cap)
    if reworded and not human:
        text = reword(phrase, shuffled(chosen, rng), cap, split in (None, "report"), rng)
    return Goal(text, product, attributes, options, cap, tuple(chosen), phrase)


def cap_for(product: Product, rng: random.Random) -> float:
    """One of the next four multiples of $10."""
    return 10 * (product.price // 10 + rng.randint(1, 4))


def template_request(text: str, options: dict[str, str], cap: float) -> str:
    wanted = ", and ".join(f"{name}: {value}" for name, value in options.items())
    return f"{text}{wanted and ' with '}{wanted}, and price lower than {cap:.2f} dollars"


def shuffled(options: dict[str, str], rng: random.Random) -> dict[str, str]:
    return dict(rng.sample(sorted(options.items()), len(options)))


@lru_cache(maxsize=4)
def targets(catalogue: Catalogue, split: str | None, human: bool) -> list[Product]:
    if split not in (None, *SPLITS):
        raise LocalAgentError(f"A shop has no split {split!r}. Choose from: {', '.join(SPLITS)}.")
    if not (requested := catalogue.requested(human)):
        remedy = (
            "Put WebShop's items_human_ins.json beside it, or leave out --human-goals"
            if human
            else "Put WebShop's items_ins_v2_1000.json beside it, or give its rows an "
            "`instruction` and `instruction_attributes`"
        )
        raise LocalAgentError(f"No product of {catalogue.name} has an instruction. {remedy}.")
    if not (products := [p for p in requested if split in (None, split_of(p))]):
        others = " or ".join(sorted({split_of(product) for product in requested}))
        raise LocalAgentError(
            f"{catalogue.name} is too small to have a goal in the split {split}. "
            f"Add products, or use `eval --split` with {others}."
        )
    return sorted(products, key=lambda product: derive_seed("order", product.id))
