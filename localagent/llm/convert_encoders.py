"""The shapes and tokenizers of T5 and the rerankers, as llama.cpp wants them stated."""

import base64
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from localagent.llm.weights import Tensors, read_json

_UNUSED_PLACES = 2
"""RoBERTa numbers its tokens from here."""


def describe_t5(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    writer.add_context_length(config.get("n_positions", 512))
    writer.add_embedding_length(config["d_model"])
    writer.add_block_count(config["num_layers"])
    writer.add_feed_forward_length(config["d_ff"])
    writer.add_head_count(config["num_heads"])
    writer.add_key_length(config["d_kv"])
    writer.add_value_length(config["d_kv"])
    writer.add_layer_norm_rms_eps(config["layer_norm_epsilon"])
    writer.add_relative_attn_buckets_count(config["relative_attention_num_buckets"])
    writer.add_decoder_start_token_id(config["decoder_start_token_id"])
    _add_unigrams(writer, folder, config)
    writer.add_add_bos_token(False)


def _add_unigrams(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    pieces, unknown = tokenizer["model"]["vocab"], tokenizer["model"]["unk_id"]
    kinds = [gguf.TokenType.NORMAL] * len(pieces)
    for token in tokenizer["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    kinds[unknown] = gguf.TokenType.UNKNOWN
    spare = range(len(pieces), config["vocab_size"])
    writer.add_tokenizer_model("t5")
    writer.add_token_list([text for text, _ in pieces] + [f"[PAD{n}]" for n in spare])
    writer.add_token_scores([score for _, score in pieces] + [-1e4] * len(spare))
    writer.add_token_types(kinds + [gguf.TokenType.UNUSED] * len(spare))
    normaliser = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])[0]
    writer.add_precompiled_charsmap(base64.b64decode(normaliser["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_unk_token_id(unknown)
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_eos_token(True)


def describe_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    """Those that BERT and Llama state alike."""
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _describe_ranking(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    describe_sizes(writer, config)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK)


def describe_roberta(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    places = config["max_position_embeddings"] - _UNUSED_PLACES
    _describe_ranking(writer, config | {"max_position_embeddings": places})
    _add_unigrams(writer, folder, config)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_add_bos_token(True)


def describe_bert(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    _describe_ranking(writer, config)
    tokenizer = read_json(folder / "tokenizer.json")
    ids, special = tokenizer["model"]["vocab"], {t["content"] for t in tokenizer["added_tokens"]}
    texts = sorted(ids, key=ids.get)

    def spelling(text: str) -> str:
        """WordPiece marks the pieces that continue a word, and llama.cpp those that start one."""
        return text if text in special else text[2:] if text.startswith("##") else f"\u2581{text}"

    writer.add_tokenizer_model("bert")
    kinds = [gguf.TokenType.CONTROL if text in special else gguf.TokenType.NORMAL for text in texts]
    copies = [f"[SECOND{number}]" for number in range(len(texts))]
    writer.add_token_list([spelling(text) for text in texts] + copies)
    writer.add_token_types(kinds + [gguf.TokenType.UNUSED] * len(copies))
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])


def is_reranker(config: dict[str, Any]) -> bool:
    kinds = ["BertForSequenceClassification"], ["XLMRobertaForSequenceClassification"]
    return config.get("architectures") in kinds


def roberta_tensors(tensors: Tensors) -> Tensors:
    for name, values in tensors:
        is_of_places = name.endswith("position_embeddings.weight")
        yield name.removeprefix("roberta."), values[_UNUSED_PLACES:] if is_of_places else values


def bert_tensors(tensors: Tensors) -> Tensors:
    """A cross-encoder's tensors, with a second copy of the vocabulary for the passage's tokens.

    BERT tells the query from the passage by adding a vector for each, and llama.cpp always adds
    the query's. So the copy's embeddings carry the difference between the two.
    """
    named = {name.removeprefix("bert."): values for name, values in tensors}
    words = named["embeddings.word_embeddings.weight"]
    query, passage = named["embeddings.token_type_embeddings.weight"]
    named["embeddings.word_embeddings.weight"] = np.concatenate([words, words + passage - query])
    for part in ("weight", "bias"):
        named[f"cls.output.{part}"] = named.pop(f"classifier.{part}")
        named[f"cls.{part}"] = named.pop(f"pooler.dense.{part}")
    yield from named.items()
