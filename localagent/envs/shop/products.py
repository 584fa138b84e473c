"""Products and their instructions, read from WebShop's files."""

import hashlib
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.retrieval.page import clean
from localagent.system.files import MEGABYTE, parse_json, read_text, sha256_of
from localagent.system.rows import read_records

_PRODUCT_FILES = ("documents*.jsonl", "items_shuffle*.json", "products.json*")
_NO_PRICE = 100.0


@dataclass(frozen=True)
class Product:
    """`prices` is one price or a range. `request` is a template instruction's text and
    attributes. Each of `human_requests` also has the options that it asks for."""

    id: str
    title: str
    prices: list[float]
    options: dict[str, list[str]]
    attributes: list[str]
    description: str
    features: list[str]
    reviews: list[str]
    query: str
    categories: list[str]
    request: list[Any] | None
    human_requests: list[list[Any]]

    @property
    def price(self) -> float:
        """What it costs to buy: a point in its range, the same in every run."""
        return random.Random(derive_seed(self.id)).uniform(self.prices[0], self.prices[-1])

    @property
    def searchable(self) -> str:
        """The text that WebShop gives its search engine."""
        options = (f"{name}: {', '.join(values)}" for name, values in self.options.items())
        return " ".join([self.title, self.description, *self.features[:1], ", and ".join(options)])


@dataclass(frozen=True)
class ShopFiles:
    products: Path
    instructions: Path | None
    human_instructions: Path | None

    def sha256(self) -> str:
        digests = [path and sha256_of(path) for path in vars(self).values()]
        return hashlib.sha256(repr(digests).encode()).hexdigest()


def find_files(data: Path) -> ShopFiles:
    """`data` is a product file, or a folder with one. Instructions are looked for beside it."""
    if not data.exists():
        raise LocalAgentError(f"There is no shop at {data}. Check the path.")
    if data.is_dir():
        found = next(filter(None, (sorted(data.glob(name)) for name in _PRODUCT_FILES)), [])
        if len(found) != 1:
            held = " and ".join(path.name for path in found) or "no product file"
            raise LocalAgentError(
                f"{data} holds {held}. Give one file of products, such as items_shuffle_1000.json."
            )
        data = found[0]
    # The 1,000-product shop has an instruction file of its own.
    small = bool(re.search("1000|1k", data.name))
    files = sorted(data.parent.glob("items_ins*.json"), key=lambda p: ("1000" in p.name) != small)
    human = data.with_name("items_human_ins.json")
    return ShopFiles(data, files[0] if files else None, human if human.is_file() else None)


def read_products(files: ShopFiles) -> Iterator[Product]:
    notes, human = _by_product(files.instructions), _by_product(files.human_instructions)
    seen = {"nan"}  # As in WebShop, a product with no id or a repeated one is passed over.
    for where, row in read_records(files.products, "product file", ("asin",)):
        try:
            row = row.get("product", row)
            asin = str(row["asin"])
            product = _product(row | notes.get(asin, {}), human.get(asin, []))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise LocalAgentError(
                f"{where} is not a product in WebShop's format ({cause}). Mend it, or give a file "
                "of products, such as items_shuffle_1000.json."
            ) from None
        if product.id not in seen:
            seen.add(product.id)
            yield product
    if len(seen) == 1:
        raise LocalAgentError(f"{files.products} holds no products. Give a file that does.")


def _by_product(path: Path | None) -> dict[str, Any]:
    table = parse_json(read_text(path, "instruction file", 1024 * MEGABYTE), path) if path else {}
    if not isinstance(table, dict):
        raise LocalAgentError(f"{path} is not a table by product id. Give WebShop's own file.")
    return table


def _product(row: dict[str, Any], human: list[dict[str, Any]]) -> Product:
    pricing = row.get("pricing")
    if not isinstance(pricing, list):
        pricing = re.findall(r"\d+(?:\.\d+)?", str(pricing or "").replace(",", ""))
    choices = row.get("options") or {
        name: [choice["value"].replace("/", " | ") for choice in offered or ()]
        for name, offered in (row.get("customization_options") or {}).items()
    }
    options = {
        clean(name).lower(): list(dict.fromkeys(value.lower() for value in _texts(values)))
        for name, values in choices.items()
    }
    wanted = _texts(row.get("instruction_attributes"))
    if not (asin := clean(str(row["asin"])).lower()):
        raise KeyError("asin")
    return Product(
        id=asin,
        title=clean(row["name"]),
        prices=[float(price) for price in pricing[:2]] or [_NO_PRICE],
        options={name: values for name, values in options.items() if values},
        attributes=_texts(row.get("attributes") or row.get("Attributes")),
        description=clean(row.get("full_description") or ""),
        features=_texts(row.get("small_description")),
        reviews=_texts([review.get("body") for review in row.get("Reviews") or ()]),
        query=clean(row.get("query") or "").lower(),
        categories=_texts((row.get("product_category") or "").split("\u203a")),
        request=[clean(row["instruction"]), wanted] if wanted and row.get("instruction") else None,
        human_requests=[
            [clean(one["instruction"]).strip("."), attributes, _texts(one["instruction_options"])]
            for one in human
            if (attributes := _texts(one["instruction_attributes"]))
        ],
    )


def _texts(value: Any) -> list[str]:
    return list(filter(None, (clean(text or "") for text in _listed(value))))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
