"""Llama-architecture safetensors to GGUF (Q8_0), without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from localagent.core.download import Progress, quietly
from localagent.core.errors import LocalAgentError
from localagent.core.files import MEGABYTE, atomic, parse_json, read_text

_NUMBER_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def convert(folder: Path, out: Path, name: str, progress: Progress = quietly) -> None:
    config = _json(folder / "config.json")
    if config.get("model_type") != "llama" or config.get("rope_scaling"):
        raise LocalAgentError(
            f"{folder} is not a plain Llama-architecture model, which is all that localagent "
            "converts. Download a GGUF of it, or use llama.cpp's converter."
        )
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise LocalAgentError(f"{folder} holds no .safetensors file. Download the weights into it.")
    with atomic(out) as draft:
        writer = gguf.GGUFWriter(draft, "llama", use_temp_file=True)
        try:
            writer.add_name(name)
            _add_shape(writer, config)
            _add_tokenizer(writer, folder, config)
            _add_weights(writer, shards, config, progress)
        except (KeyError, ValueError, TypeError) as error:
            raise LocalAgentError(
                f"{folder} is damaged or incomplete ({error!r}). Download it again."
            ) from None
        write_gguf(writer)


def write_gguf(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def rotary_order(rows: int, heads: int) -> NDArray[np.intp]:
    """The row order of a q or k projection in llama.cpp.

    transformers keeps the two halves of each rotated pair apart; llama.cpp keeps them adjacent.
    """
    return np.arange(rows).reshape(heads, 2, -1).swapaxes(1, 2).reshape(-1)


def _json(path: Path) -> Any:
    return parse_json(read_text(path, "model file", 64 * MEGABYTE), path)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer, options = _json(folder / "tokenizer.json"), _json(folder / "tokenizer_config.json")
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
    writer.add_tokenizer_pre(
        "smollm" if "Digits" in splitter else "llama-bpe" if "Split" in splitter else "gpt-2"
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


def _add_weights(
    writer: gguf.GGUFWriter, shards: list[Path], config: dict[str, Any], progress: Progress
) -> None:
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    rotated = {"attn_q": heads, "attn_k": config.get("num_key_value_heads", heads)}
    tensors = (tensor for shard in shards for tensor in _tensors(shard))
    for done, (source, values) in enumerate(tensors):
        progress("Converting to GGUF", done, 9 * layers + 2)
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None or source.endswith("inv_freq"):
            continue
        if part_heads := rotated.get(name.split(".")[-2]):
            values = values[rotary_order(len(values), part_heads)]
        if values.ndim == 1 or values.shape[-1] % 32:
            writer.add_tensor(name, values)
        else:
            q8 = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quants.quantize(values, q8), raw_dtype=q8)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """One tensor at a time. The safetensors package cannot give bfloat16 to NumPy."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    header = json.loads(bytes(data[8 : min(start, 64 * MEGABYTE)]))
    header.pop("__metadata__", None)
    for name, entry in sorted(header.items()):
        first, last = entry["data_offsets"]
        values = data[start + first : start + last].view(_NUMBER_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        yield name, np.array(values, np.float32).reshape(entry["shape"])
