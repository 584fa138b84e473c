"""The model being taught: a GGUF's weights in torch, with LoRA on every linear layer.

The weights are read from the same quantised file that will run the adapter, so teaching needs no
second download and the student learns on the numbers that it will be used with.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

from localagent.core.errors import LocalAgentError
from localagent.core.files import atomic
from localagent.llm.adapter import CARD_KEY
from localagent.llm.convert import rotary_order, write_gguf
from localagent.llm.header import read_header
from localagent.llm.threads import default_threads
from localagent.teaching.sequences import BATCH_SIZE, Sequence

_LINEAR_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
# Summed loss over a fixed count, so that a long episode weighs more than a short one.
_TYPICAL_TARGETS = 200


class Student:
    def __init__(self, base: Path, rank: int, seed: int) -> None:
        gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        self.device = gpu or torch.device("cpu")
        self._llama = _load(base)
        torch.manual_seed(seed % 2**63)
        lora = LoraConfig(r=rank, lora_alpha=rank, target_modules=_LINEAR_LAYERS)
        self.model = get_peft_model(self._llama, lora).to(self.device)
        self._rank = rank
        # Matrices this small split badly over cores, so each sequence gets its own share of them.
        torch.set_num_threads(max(1, default_threads() // BATCH_SIZE))
        self._pool = ThreadPoolExecutor(1 if gpu else BATCH_SIZE)
        self._weights = {n: p for n, p in self._llama.named_parameters() if p.requires_grad}
        self._optimiser = torch.optim.AdamW(
            self._weights.values(), betas=(0.9, 0.98), weight_decay=0, fused=True
        )

    def logits(self, tokens: list[int], positions: list[int]) -> Any:
        """The logits that predict the token at each of `positions`, and no others."""
        ids = torch.tensor([tokens], device=self.device)
        hidden = self._llama.model(ids, use_cache=False).last_hidden_state[0]
        return self._llama.lm_head(hidden[[position - 1 for position in positions]])

    def learn(self, batch: list[Sequence], learning_rate: float) -> float:
        """One gradient step. Returns the loss per token."""
        losses, gradients = zip(*self._pool.map(self._gradients, batch), strict=True)
        for weight, *parts in zip(self._weights.values(), *gradients, strict=True):
            weight.grad = sum(parts)
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        return float(sum(losses) / sum(len(sequence.targets) for sequence in batch))

    def _gradients(self, sequence: Sequence) -> tuple[float, Any]:
        wanted = torch.tensor([sequence.tokens[p] for p in sequence.targets], device=self.device)
        logits = self.logits(sequence.tokens, sequence.targets)
        loss = torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")
        return loss.item(), torch.autograd.grad(loss / _TYPICAL_TARGETS, [*self._weights.values()])

    def save(self, path: Path, position: dict[str, Any]) -> None:
        state = {"weights": self._weights, "optimiser": self._optimiser.state_dict()}
        with atomic(path) as draft, draft.open("wb") as stream:
            torch.save(state | {"position": position}, stream)

    def restore(self, path: Path) -> dict[str, Any]:
        try:
            state = torch.load(path, map_location=self.device, weights_only=True)
        except Exception:  # torch reports damage in many ways.
            raise LocalAgentError(f"The checkpoint {path} is damaged. Delete it.") from None
        self._llama.load_state_dict(state["weights"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        return dict(state["position"])

    def export(self, path: Path, card: dict[str, Any]) -> None:
        """Write the LoRA as a GGUF adapter."""
        config = self._llama.config
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
        with atomic(path) as draft:
            writer = gguf.GGUFWriter(draft, "llama")
            writer.add_type("adapter")
            writer.add_string("adapter.type", "lora")
            writer.add_float32("adapter.lora.alpha", self._rank)
            writer.add_string(CARD_KEY, json.dumps(card))
            for name, weight in self._weights.items():
                layer, _, half = name.partition(".lora_")
                values = weight.detach().cpu().numpy().astype(np.float16)
                if half.startswith("B") and (heads := _rotated_heads(layer, config)):
                    values = values[rotary_order(len(values), heads)]
                writer.add_tensor(f"{names.get_name(layer)}.weight.lora_{half[0].lower()}", values)
            write_gguf(writer)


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
        values = np.array(gguf.quants.dequantize(tensor.data, tensor.tensor_type), np.float32)
        if part_heads := _rotated_heads(name.removesuffix(".weight"), config):
            values = values[np.argsort(rotary_order(len(values), part_heads))]
        parameter.data = torch.from_numpy(values)
    return model
