"""The model being taught: a GGUF's weights in torch, with LoRA on its linear layers.

The weights are read from the same quantised file that will run the adapter, so teaching needs no
second download and the student learns on the numbers that it will be used with.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

from localagent.core.errors import LocalAgentError
from localagent.llm.convert import rotary_order
from localagent.llm.header import read_header
from localagent.llm.threads import default_threads
from localagent.teaching.attention import BLOCKWISE
from localagent.teaching.lora import Learner, best_device, dequantised, in_bfloat16, write_adapter
from localagent.teaching.sequences import BATCH_SIZE, Sequence

_LINEAR_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
# Summed loss over a fixed count, so that a long episode weighs more than a short one.
_TYPICAL_TARGETS = 200


class Student:
    """With `layers`, only that many of the last ones learn, and no gradient goes below them."""

    def __init__(
        self,
        base: Path,
        rank: int,
        seed: int,
        bfloat16: bool | None = None,
        layers: int | None = None,
    ) -> None:
        self.device = best_device()
        self._llama = _load(base)
        torch.manual_seed(seed % 2**63)
        taught = list(range(self._llama.config.num_hidden_layers))[-(layers or 0) :]
        lora = LoraConfig(
            r=rank, lora_alpha=rank, target_modules=_LINEAR_LAYERS, layers_to_transform=taught
        )
        self.model = get_peft_model(self._llama, lora).to(self.device)
        self._precision = in_bfloat16(self._llama, bfloat16)
        if self._precision is not nullcontext:
            self._llama.set_attn_implementation(BLOCKWISE)
        # Matrices this small split badly over cores, so each sequence gets its own share of them.
        torch.set_num_threads(max(1, default_threads() // BATCH_SIZE))
        self._pool = ThreadPoolExecutor(BATCH_SIZE if self.device.type == "cpu" else 1)
        self.learner = Learner(self._llama)
        self._weights = self.learner.weights

    def logits(self, sequence: Sequence) -> Any:
        """The logits that predict each of its targets, and no others."""
        parents, places = sequence.parents, list[int]()
        for parent in parents:
            places.append(0 if parent is None else places[parent] + 1)
        ids, positions = torch.tensor([[sequence.tokens], [places]], device=self.device)
        is_plain = places[-1] == len(places) - 1
        mask = None if is_plain else _ancestors(parents).to(self.device)
        with self._precision():
            read = self._llama.model(ids, mask, position_ids=positions, use_cache=False)
            before = read.last_hidden_state[0, [parents[target] for target in sequence.targets]]
            return self._llama.lm_head(before).float()

    def learn(self, batch: list[Sequence], learning_rate: float) -> float:
        """One gradient step. Returns the loss per token."""
        losses, gradients = zip(*self._pool.map(self._gradients, batch), strict=True)
        for weight, *parts in zip(self._weights.values(), *gradients, strict=True):
            weight.grad = sum(parts)
        self.learner.step(learning_rate)
        return float(sum(losses) / sum(len(sequence.targets) for sequence in batch))

    def _gradients(self, sequence: Sequence) -> tuple[float, Any]:
        wanted = torch.tensor([sequence.tokens[p] for p in sequence.targets], device=self.device)
        logits = self.logits(sequence)
        loss = torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")
        return loss.item(), torch.autograd.grad(loss / _TYPICAL_TARGETS, [*self._weights.values()])

    def export(self, path: Path, card: dict[str, Any]) -> None:
        """Write the LoRA as a GGUF adapter."""
        config, halves = self._llama.config, []
        for layer, half, values in self.learner.halves():
            if half == "b" and (heads := _rotated_heads(layer, config)):
                values = values[rotary_order(len(values), heads)]
            halves.append((layer, half, values))
        write_adapter(path, "llama", config.num_hidden_layers, halves, card)

    def start_from(self, adapter: Path) -> None:
        """Take the weights of an exported adapter, which must be of this base and rank."""
        config = self._llama.config
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
        tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(adapter).tensors}
        as_many = len(tensors) == len(self._weights)
        for name, weight in self._weights.items():
            layer, _, half = name.lower().partition(".lora_")
            tensor = tensors.get(f"{names.get_name(layer)}.weight.lora_{half[0]}")
            if not as_many or tensor is None or tensor.data.shape != weight.shape:
                raise LocalAgentError(
                    f"{adapter} has another rank or other layers than the recipe's student. "
                    "Give the recipe that adapter's `rank` and `layers`, or leave out `start`."
                )
            values = dequantised(tensor)
            if half[0] == "b" and (heads := _rotated_heads(layer, config)):
                values = values[np.argsort(rotary_order(len(values), heads))]
            weight.data.copy_(torch.from_numpy(values))


def _ancestors(parents: list[int | None]) -> Any:
    """An attention mask, in which a token sees itself and all that its parent sees."""
    mask = np.full((len(parents), len(parents)), -np.inf, np.float32)
    for place, parent in enumerate(parents):
        if parent is not None:
            mask[place] = mask[parent]
        mask[place, place] = 0
    return torch.from_numpy(mask)[None, None]


def _rotated_heads(layer: str, config: Any) -> int | None:
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    return heads.get(layer.rpartition(".")[2])


def _load(path: Path) -> Any:
    metadata = read_header(path).metadata
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    plain = not any(
        name.endswith((".bias", "_exps.weight", "rope_freqs.weight")) for name in tensors
    )
    if (
        metadata["general.architecture"] != "llama"
        or not plain
        or "llama.rope.scaling.type" in metadata
    ):
        raise LocalAgentError(
            f"{path} is not a plain Llama-architecture model, which is all that `teach` trains. "
            "Use smollm2-135m or smollm2-360m as the base."
        )
    heads = metadata["llama.attention.head_count"]
    config = LlamaConfig(
        vocab_size=int(tensors["token_embd.weight"].shape[1]),
        hidden_size=metadata["llama.embedding_length"],
        intermediate_size=metadata["llama.feed_forward_length"],
        num_hidden_layers=metadata["llama.block_count"],
        num_attention_heads=heads,
        num_key_value_heads=metadata.get("llama.attention.head_count_kv", heads),
        head_dim=int(tensors["blk.0.attn_q.weight"].shape[1]) // heads,
        max_position_embeddings=metadata["llama.context_length"],
        rms_norm_eps=metadata["llama.attention.layer_norm_rms_epsilon"],
        rope_theta=metadata.get("llama.rope.freq_base", 10000.0),
        tie_word_embeddings="output.weight" not in tensors,
    )
    model = LlamaForCausalLM(config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        tensor = tensors[names.get_name(name, try_suffixes=(".weight",)) or name]
        values = dequantised(tensor)
        if part_heads := _rotated_heads(name.removesuffix(".weight"), config):
            values = values[np.argsort(rotary_order(len(values), part_heads))]
        parameter.data = torch.from_numpy(values)
    return model
