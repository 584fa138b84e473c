"""Between torch and GGUF: a base model's weights in, and a LoRA out."""

import json
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch

from localagent.core.errors import LocalAgentError
from localagent.llm.adapter import CARD_KEY
from localagent.llm.weights import write_gguf
from localagent.system.files import atomic


def best_device() -> Any:
    gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    return gpu or torch.device("cpu")


def in_bfloat16(model: Any, wanted: bool | None) -> Callable[[], Any]:
    """Round the frozen matrices to bfloat16, if this CPU multiplies those natively.

    Returns the context in which to run the model. The LoRA and its optimiser stay in 32 bits.
    """
    native = best_device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    if not (wanted and native):
        return nullcontext
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.weight = torch.nn.Parameter(layer.weight.bfloat16(), requires_grad=False)
    return partial(torch.autocast, "cpu", torch.bfloat16)


def provenance() -> dict[str, Any]:
    libraries = {name: version(name) for name in ("localagent", "torch", "transformers", "peft")}
    return {"device": best_device().type, "libraries": libraries}


def dequantised(tensor: Any) -> Any:
    return np.array(gguf.quants.dequantize(tensor.data, tensor.tensor_type), np.float32)


class Learner:
    """A model's trainable weights and their optimiser, which a checkpoint holds together."""

    def __init__(self, model: Any) -> None:
        self.weights = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._model = model
        self._optimiser = torch.optim.AdamW(
            self.weights.values(), betas=(0.9, 0.98), weight_decay=0, fused=True
        )

    def step(self, learning_rate: float) -> None:
        """Apply the gradients, and clear them."""
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        self._optimiser.zero_grad()

    def save(self, path: Path, position: dict[str, Any]) -> None:
        state = {"weights": self.weights, "optimiser": self._optimiser.state_dict()}
        with atomic(path) as draft, draft.open("wb") as stream:
            torch.save(state | {"position": position}, stream)

    def restore(self, path: Path) -> dict[str, Any]:
        try:
            state = torch.load(path, map_location=best_device(), weights_only=True)
        except Exception:  # torch reports damage in many ways.
            raise LocalAgentError(f"The checkpoint {path} is damaged. Delete it.") from None
        self._model.load_state_dict(state["weights"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        return dict(state["position"])

    def halves(self) -> Iterable[tuple[str, str, Any]]:
        """Each LoRA matrix: its layer's name, `a` or `b`, and its values."""
        for name, weight in self.weights.items():
            layer, _, half = name.partition(".lora_")
            yield layer, half[0].lower(), weight.detach().cpu().numpy().astype(np.float16)


def write_adapter(
    path: Path, kind: str, layers: int, halves: Iterable[tuple[str, str, Any]], card: dict[str, Any]
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], layers)
    with atomic(path) as draft:
        writer = gguf.GGUFWriter(draft, kind)
        writer.add_type("adapter")
        writer.add_string("adapter.type", "lora")
        writer.add_string(CARD_KEY, json.dumps(card))
        for layer, half, values in halves:
            writer.add_tensor(f"{names.get_name(layer)}.weight.lora_{half}", values)
        writer.add_float32("adapter.lora.alpha", min(values.shape))
        write_gguf(writer)
