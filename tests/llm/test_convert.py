import json
from pathlib import Path

import numpy as np
import pytest

from localagent import LocalAgentError
from localagent.llm.context import Context, Span
from localagent.llm.convert import convert
from localagent.llm.encoders import Reranker

LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 32}
LLAMA3 |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
GRANITE = {
    "layer_types": ["attention"] * 4, "num_local_experts": 0, "num_experts_per_tok": 0,
    "position_embedding_type": "rope", "shared_intermediate_size": 192, "logits_scaling": 4.0,
    "attention_multiplier": 0.1, "embedding_multiplier": 12.0, "residual_multiplier": 0.3,
}  # fmt: skip


@pytest.mark.parametrize(
    ("family", "precision", "error", "rotation"),
    [
        ("Llama", "Q8_0", 0.05, {}),
        ("Llama", "Q8_0", 0.05, LLAMA3),
        ("SmolLM3", "Q8_0", 0.05, {}),
        ("SmolLM3", "Q4_0", 0.4, {}),
        ("GraniteMoeHybrid", "Q8_0", 0.05, {}),
    ],
)
def test_a_conversion_gives_the_logits_of_transformers(family, precision, error, rotation):
    """Random bfloat16 weights, with grouped heads.

    SmolLM3 leaves out the rotation in every fourth layer.
    """
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=512, hidden_size=128, intermediate_size=256, pad_token_id=0,
        num_hidden_layers=2 if family == "Llama" else 4,
        num_attention_heads=4, num_key_value_heads=2, initializer_range=0.1,
        rope_parameters={"rope_type": "default", "rope_theta": 500.0} | rotation,
        **(GRANITE if family.startswith("Granite") else {}),
    )  # fmt: skip
    original = getattr(transformers, f"{family}ForCausalLM")(config).to(torch.bfloat16)
    original.save_pretrained("tiny")
    vocabulary = {f"t{number}": number for number in range(512)}
    tokenizer = {"type": "BPE", "vocab": vocabulary, "merges": ["t 1"]}
    Path("tiny/tokenizer.json").write_text(
        json.dumps({"model": tokenizer, "pre_tokenizer": "ByteLevel", "added_tokens": []})
    )
    Path("tiny/tokenizer_config.json").write_text("{}")

    convert(Path("tiny"), Path("tiny.gguf"), "tiny", precision=precision)
    tokens = list(range(300, 340))
    (found,) = Context(Path("tiny.gguf"), None, 512, 1, 0).read([Span(tokens, 0)])
    expected = original.float()(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    assert np.abs(found - expected).mean() < error * expected.std()


def test_a_cross_encoder_gives_the_scores_of_transformers():
    """Its passage is marked as the second text, which llama.cpp does not do by itself."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    special, words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"], ["who", "wrote", "it", "ann", "did"]
    ids = {text: number for number, text in enumerate(special + words)}
    config = transformers.BertConfig(
        vocab_size=len(ids), hidden_size=64, intermediate_size=64, num_hidden_layers=2,
        num_attention_heads=2, num_labels=1, initializer_range=0.3,
    )  # fmt: skip
    original = transformers.BertForSequenceClassification(config).eval()
    original.save_pretrained("tiny")
    tokenizer = {"model": {"vocab": ids}, "added_tokens": [{"content": t} for t in special]}
    Path("tiny/tokenizer.json").write_text(json.dumps(tokenizer))

    convert(Path("tiny"), Path("tiny.gguf"), "tiny")
    (found,) = Reranker(Path("tiny.gguf"))("who wrote it", ["ann did"])
    tokens = torch.tensor([[2, 4, 5, 6, 3, 7, 8, 3]])
    marked = original(tokens, token_type_ids=torch.tensor([[0] * 5 + [1] * 3])).logits.item()
    assert found == pytest.approx(marked, abs=0.03)
    assert found != pytest.approx(original(tokens).logits.item(), abs=0.1)


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "mamba"},
        {"rope_parameters": {"rope_type": "yarn", "factor": 2}},
        {"rope_scaling": {"type": "linear", "factor": 2}},
        {"hidden_act": "gelu"},
        GRANITE | {"model_type": "granitemoehybrid", "layer_types": ["mamba", "attention"]},
        GRANITE | {"model_type": "granitemoehybrid", "num_local_experts": 8},
        {"model_type": "smollm3", "no_rope_layers": [1, 0, 1, 0]},
    ],
)
def test_what_would_convert_wrongly_is_refused(config):
    Path("config.json").write_text(json.dumps({"model_type": "llama"} | config))
    with pytest.raises(LocalAgentError, match="not a plain Llama-architecture"):
        convert(Path(), Path("out.gguf"), "x")
    assert not Path("out.gguf").exists()
