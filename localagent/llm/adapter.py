"""LoRA adapters, and the card that a taught one carries."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import bundled, check_format, parse_json
from localagent.llm.header import Header, read_header

ADAPTER_FORMAT = 1
CARD_KEY = "localagent.card"
SHIPPED = ("household",)


@dataclass(frozen=True)
class Adapter:
    """`card` is empty for an adapter made by another tool. docs/formats.md lists its keys."""

    path: Path
    card: dict[str, Any] = field(default_factory=dict)

    def fits(self, base: Header) -> bool:
        return not self.card or self.card["base"]["fingerprint"] == base.fingerprint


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
