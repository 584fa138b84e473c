"""LoRA adapters, and the card that a taught one carries."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import bundled, check_format, parse_json
from localagent.llm.header import Header, read_header

ADAPTER_FORMAT = 1
CARD_KEY = "localagent.card"
SHIPPED = ("household", "cooking", "shop", "tools", "questions", "aiso")


@dataclass(frozen=True)
class Adapter:
    """`card` is empty for an adapter made by another tool. docs/formats.md lists its keys."""

    path: Path
    card: dict[str, Any] = field(default_factory=dict)

    @property
    def seeks(self) -> bool:
        """Whether it holds AISO's trained parts."""
        return "heads" in self.card

    def fits(self, base: Header) -> bool:
        return not self.card or self.card["base"]["fingerprint"] == base.fingerprint

    def require(self, model: Path, header: Header) -> None:
        if not self.fits(header):
            base = self.card["base"]["name"]
            raise LocalAgentError(
                f"The adapter {self.path.name} was taught on {base}, and {model.name} is another "
                f"model. Use --model {base}, or --adapter none."
            )


def choose_adapter(name: str | Path | None, strategy: str | None) -> Adapter | None:
    """The adapter that was named, if it suits the strategy. AISO has one by default."""
    name = "aiso" if name is None and strategy == "aiso" else name
    adapter = None if name is None or name == "none" else find_adapter(name)
    seeks = bool(adapter and adapter.seeks)
    if strategy and seeks != (strategy == "aiso"):
        remedy = "is for --strategy aiso alone" if seeks else "holds none of AISO's trained parts"
        raise LocalAgentError(f"--adapter {name} {remedy}. Leave out --adapter.")
    return adapter


def find_adapter(name: str | Path) -> Adapter:
    path = bundled("models", f"{name}.gguf") if name in SHIPPED else Path(name).expanduser()
    if not path.exists():
        raise LocalAgentError(
            f"There is no adapter {str(name)!r}. Give a GGUF file's path, `none`, or one of: "
            f"{', '.join(SHIPPED)}."
        )
    metadata = read_header(path, "adapter").metadata
    if metadata.get("general.type") != "adapter":
        raise LocalAgentError(f"{path} is not an adapter. If it is a model, give it to --model.")
    if CARD_KEY not in metadata:
        return Adapter(path)
    card = parse_json(metadata[CARD_KEY], f"The card in {path}")
    check_format(card.get("format"), ADAPTER_FORMAT, path)
    return Adapter(path, card)
