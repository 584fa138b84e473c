import json
from pathlib import Path

import gguf
import numpy as np
import pytest

from localagent import LocalAgentError
from localagent.llm.context import Context, Run
from localagent.llm.convert import convert


def test_a_conversion_gives_the_logits_of_transformers(model_path):
    """Random bfloat16 weights, with grouped heads, under SmolLM2's vocabulary."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=49152, hidden_size=128, intermediate_size=256, num_hidden_layers=2,
        num_attention_heads=4, num_key_value_heads=2, initializer_range=0.1, rope_theta=500.0,
    )  # fmt: skip
    original = transformers.LlamaForCausalLM(config).to(torch.bfloat16)
    original.save_pretrained("tiny")
    fields = gguf.GGUFReader(model_path).fields
    vocabulary = {text: n for n, text in enumerate(fields["tokenizer.ggml.tokens"].contents())}
    merges = fields["tokenizer.ggml.merges"].contents()
    tokenizer = {"type": "BPE", "vocab": vocabulary, "merges": merges}
    Path("tiny/tokenizer.json").write_text(
        json.dumps({"model": tokenizer, "pre_tokenizer": "ByteLevel", "added_tokens": []})
    )
    Path("tiny/tokenizer_config.json").write_text("{}")

    convert(Path("tiny"), Path("tiny.gguf"), "tiny")
    tokens = list(range(300, 340))
    (found,) = Context(Path("tiny.gguf"), None, 512, None, 0).read([Run(tokens, 0)])
    expected = original.float()(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    assert np.abs(found - expected).mean() < 0.05 * expected.std()


def test_another_architecture_is_refused():
    Path("config.json").write_text('{"model_type": "mamba"}')
    with pytest.raises(LocalAgentError, match="not a plain Llama-architecture"):
        convert(Path(), Path("out.gguf"), "x")
    assert not Path("out.gguf").exists()
