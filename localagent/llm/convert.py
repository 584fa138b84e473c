"""Safetensors to GGUF, without torch: Llama, SmolLM3, Granite, T5 and rerankers."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from localagent.core.errors import LocalAgentError
from localagent.llm.convert_encoders import (
    bert_tensors,
    describe_bert,
    describe_roberta,
    describe_sizes,
    describe_t5,
    is_reranker,
    roberta_tensors,
)
from localagent.llm.weights import Tensors, add_weight, read_json, read_safetensors, write_gguf
from localagent.system.files import atomic, read_text
from localagent.system.progress import Progress, quietly

_GRANITE = "granitemoehybrid"
"""With no experts and no recurrent layers, it is Llama with four scaling factors."""


def convert(
    folder: Path, out: Path, name: str, progress: Progress = quietly, precision: str = "Q8_0"
) -> None:
    config = read_json(folder / "config.json")
    kind = config.get("model_type")
    describe = {
        "llama": _describe_llama,
        "smollm3": _describe_llama,
        _GRANITE: _describe_llama,
        "t5": describe_t5,
        "bert": describe_bert if is_reranker(config) else None,
        "xlm-roberta": describe_roberta if is_reranker(config) else None,
    }.get(kind)
    if not describe or (describe is _describe_llama and not _is_plain_llama(config)):
        raise LocalAgentError(
            f"{folder} is not a plain Llama-architecture model, SmolLM3, dense Granite 4, T5 or "
            "BERT reranker, which are all that localagent converts. "
            "Download a GGUF of it, or use llama.cpp's converter."
        )
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise LocalAgentError(f"{folder} holds no .safetensors file. Download the weights into it.")
    with atomic(out) as draft:
        writer = gguf.GGUFWriter(draft, _architecture(config), use_temp_file=True)
        try:
            writer.add_name(name)
            if is_reranker(config):  # So small a model runs a third faster as it is.
                precision = "F32"
            file_type = "ALL_F32" if precision == "F32" else f"MOSTLY_{precision}"
            writer.add_file_type(gguf.LlamaFileType[file_type])
            writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
            describe(writer, folder, config)
            for done, (target, values) in enumerate(_renamed(shards, config)):
                # Four fifths of the multilingual reranker are its vocabulary.
                is_bulk = kind == "xlm-roberta" and target == "token_embd.weight"
                add_weight(writer, target, values, "Q8_0" if is_bulk else precision)
                progress("Converting tensors to GGUF", done, None)
        except (KeyError, ValueError, TypeError) as error:
            raise LocalAgentError(
                f"{folder} is damaged or incomplete ({error!r}). Download it again."
            ) from None
        write_gguf(writer)


def _architecture(config: dict[str, Any]) -> str:
    kind = str(config["model_type"])
    return "bert" if is_reranker(config) else "granite" if kind == _GRANITE else kind


def rotary_order(rows: int, heads: int) -> NDArray[np.intp]:
    """The row order of a q or k projection in llama.cpp.

    transformers keeps the two halves of each rotated pair apart; llama.cpp keeps them adjacent.
    """
    return np.arange(rows).reshape(heads, 2, -1).swapaxes(1, 2).reshape(-1)


def _rotation(config: dict[str, Any]) -> dict[str, Any]:
    """transformers 5 keeps in `rope_parameters` what 4 kept in `rope_scaling` and at the top."""
    found = config | (config.get("rope_scaling") or {}) | (config.get("rope_parameters") or {})
    return {"rope_theta": 10000, "rope_type": found.get("type", "default")} | found


def _is_plain_llama(config: dict[str, Any]) -> bool:
    """Whether it sets nothing that the conversion would drop."""
    rotation, rotates = _rotation(config), config.get("no_rope_layers") or ()
    return (
        rotation["rope_type"] in ("default", "llama3")
        and rotation.get("partial_rotary_factor", 1) == 1
        and config.get("hidden_act", "silu") == "silu"
        and not (config.get("use_sliding_window") or config.get("quantization_config"))
        and all(bool(flag) == bool(layer % 4) for layer, flag in enumerate(rotates, 1))
        and (rotation["rope_type"] == "default" or config["model_type"] == "llama")
        and (config["model_type"] != _GRANITE or _is_dense_granite(config))
    )


def _is_dense_granite(config: dict[str, Any]) -> bool:
    only_attends = set(config.get("layer_types") or ["mamba"]) <= {"attention", "full_attention"}
    rotates = config.get("position_embedding_type") == "rope"
    return only_attends and rotates and not config.get("num_local_experts")


def _llama3_slowdowns(rotation: dict[str, Any], head_size: int) -> NDArray[np.float32]:
    """Llama 3 turns its slow pairs `factor` times slower still, and blends those in between."""
    frequencies = rotation["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    turns = frequencies * rotation["original_max_position_embeddings"] / (2 * np.pi)
    band = rotation["low_freq_factor"], rotation["high_freq_factor"]
    return np.asarray(1 / np.interp(turns, band, (1 / rotation["factor"], 1)), np.float32)


def _describe_llama(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    if config["model_type"] == _GRANITE:
        config = config | {"intermediate_size": config["shared_intermediate_size"]}
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    describe_sizes(writer, config)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((rotation := _rotation(config))["rope_theta"])
    if rotation["rope_type"] == "llama3":
        writer.add_tensor("rope_freqs.weight", _llama3_slowdowns(rotation, head_size))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    _add_tokenizer(writer, folder, config)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    options = read_json(folder / "tokenizer_config.json")
    splitter = json.dumps(tokenizer["pre_tokenizer"])
    if tokenizer["model"]["type"] != "BPE" or "ByteLevel" not in splitter:
        raise LocalAgentError(
            f"{folder} has no byte-level BPE tokenizer, the only kind that localagent converts. "
            "Download a GGUF of it, or use llama.cpp's converter."
        )
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    texts = {number: text for text, number in ids.items()}
    tokens = [texts.get(number, f"[PAD{number}]") for number in range(config["vocab_size"])]

    def kind(text: str) -> gguf.TokenType:
        if text in added:
            return gguf.TokenType.CONTROL if added[text]["special"] else gguf.TokenType.USER_DEFINED
        return gguf.TokenType.NORMAL if text in ids else gguf.TokenType.UNUSED

    writer.add_tokenizer_model("gpt2")
    # These two split text alike. Llama's then takes any whole word that its vocabulary has.
    by_pattern = "llama-bpe" if tokenizer["model"].get("ignore_merges") else "dbrx"
    writer.add_tokenizer_pre(
        "smollm" if "Digits" in splitter else by_pattern if "Split" in splitter else "gpt-2"
    )
    writer.add_token_list(tokens)
    writer.add_token_types([kind(text) for text in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    for key, add in (
        ("bos_token", writer.add_bos_token_id),
        ("eos_token", writer.add_eos_token_id),
    ):
        if token := options.get(key):
            add(ids[token if isinstance(token, str) else token["content"]])
    writer.add_add_bos_token(bool(options.get("add_bos_token")))
    apart = folder / "chat_template.jinja"
    template = read_text(apart, "chat template") if apart.exists() else options.get("chat_template")
    if template:
        writer.add_chat_template(template)


def _renamed(shards: list[Path], config: dict[str, Any]) -> Tensors:
    """The tensors that llama.cpp uses, under its names and in its order of rows."""
    kind = config["model_type"]
    layers = config.get("num_hidden_layers") or config["num_layers"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[_architecture(config).upper()], layers)
    heads = config["num_attention_heads"] if kind in ("llama", "smollm3", _GRANITE) else None
    rotated = {"attn_q": heads, "attn_k": heads and config.get("num_key_value_heads", heads)}
    tensors: Tensors = (tensor for shard in shards for tensor in read_safetensors(shard))
    if is_reranker(config):
        tensors = bert_tensors(tensors) if kind == "bert" else roberta_tensors(tensors)
    for source, values in _unfused(tensors):
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None or source.endswith("inv_freq"):
            continue
        if part_heads := rotated.get(name.split(".")[-2]):
            values = values[rotary_order(len(values), part_heads)]
        yield name, values


def _unfused(tensors: Tensors) -> Tensors:
    """Granite keeps two of Llama's matrices as one."""
    for name, values in tensors:
        if (fused := "shared_mlp.input_linear") in name:
            for part, half in zip(("gate", "up"), np.split(values, 2), strict=True):
                yield name.replace(fused, f"mlp.{part}_proj"), half
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), values
