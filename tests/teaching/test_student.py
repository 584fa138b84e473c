import random
from dataclasses import replace
from pathlib import Path

import gguf
import numpy as np
import pytest
from support import run_with, settings_for

from localagent import Agent, Household, LocalAgentError, Wikipedia
from localagent.core.environment import Briefing
from localagent.core.episode import Attempt, Step
from localagent.core.settings import Settings
from localagent.llm.adapter import find_adapter
from localagent.llm.context import Context, Span
from localagent.llm.model import LlamaModel
from localagent.teaching.demonstrations import Demonstration
from localagent.teaching.sequences import Sequence, packed, sequences


@pytest.mark.parametrize(("context", "trimmed"), [(None, False), (260, True)])
def test_training_sees_the_token_ids_that_a_real_episode_saw(model_path, context, trimmed):
    adapter, room = find_adapter("household"), Household.generated("cool", 1)
    model = LlamaModel(model_path, adapter, context)
    settings = settings_for(room.briefing, adapter, max_steps=10)
    cache, seen, read, complete = {}, [], model.context.read, model.complete

    def spy_on_reading(runs, logits=True):
        for run in runs:
            cache.update(enumerate(run.tokens, run.position))
        return read(runs, logits)

    def spy_on_steps(prompt, *rest):
        decision = complete(prompt, *rest)
        seen.append([cache[position] for position in range(model.count(prompt))])
        return decision

    model.context.read, model.complete = spy_on_reading, spy_on_steps
    attempt = run_with(room, model, settings).result
    shown = Demonstration(attempt, (True,) * len(attempt.steps))
    taught = sequences(shown, room.briefing, settings, model)
    prompts = [s.tokens[:at] for s in taught for at in s.targets if at - 1 not in s.targets]
    assert prompts == seen
    assert (len(taught) > 1) == trimmed


def test_an_exported_adapter_gives_pefts_logits(model_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("peft")
    from localagent.teaching.student import Student

    student, tokens = Student(model_path, rank=4, seed=0), list(range(2000, 2024))
    with torch.no_grad():
        for name, weight in student.model.named_parameters():
            if "lora_B" in name:
                weight.normal_(std=0.8 if "q_proj" in name or "k_proj" in name else 0.15)
        expected = student.model(torch.tensor([tokens])).logits[0, -1].numpy()
    student.export(Path("lora.gguf"), {})

    def error(adapter):
        (found,) = Context(model_path, adapter, 512, None, 0).read([Span(tokens, 0)])
        return np.std(found - expected)

    # llama.cpp quantises activations too, which alone moves logits by about 0.1.
    assert error(Path("lora.gguf")) < 0.2
    assert error(None) > 0.5


def test_a_student_that_starts_from_an_adapter_has_its_weights_and_keeps_a_pack_apart(model_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("peft")
    from localagent.teaching.student import Student

    student, adapter = Student(model_path, rank=16, seed=0), find_adapter("household")
    student.start_from(adapter.path)
    student.export(Path("again.gguf"), {})
    before, after = (
        {tensor.name: tensor.data for tensor in gguf.GGUFReader(path).tensors}
        for path in (adapter.path, "again.gguf")
    )
    assert all(np.array_equal(before[name], after[name]) for name in before)

    alone = Sequence(list(range(2000, 2012)), [3, 11])
    (pack,) = packed([alone, alone], 24, random.Random(0))
    with torch.no_grad():
        assert torch.allclose(student.logits(pack), student.logits(alone).repeat(2, 1), atol=0.01)


def test_a_correction_is_learnt_as_if_it_stood_in_the_mistakes_place(model):
    torch = pytest.importorskip("torch")
    pytest.importorskip("peft")
    from localagent.teaching.student import Student

    wrong, right = Step("hm", "go west", "A wall."), Step("the door", "go east", "A hall.")
    mended = Demonstration(Attempt("Leave.", steps=(wrong, right)), (False, True), ((0, right),))
    apart = [
        replace(mended, corrections=()),
        Demonstration(Attempt("Leave.", steps=(right,)), (True,)),
    ]
    forked, *plain = (sequences(one, Briefing(), Settings(), model)[0] for one in (mended, *apart))
    (pack,) = packed([forked, forked], 999, random.Random(0))
    student = Student(model.path, rank=2, seed=0)
    with torch.no_grad():
        expected = torch.cat([student.logits(one) for one in plain])
        assert torch.allclose(student.logits(pack), expected.repeat(2, 1), atol=0.01)
    assert [forked.tokens[at] for at in forked.targets] == [
        one.tokens[at] for one in plain for at in one.targets
    ]


@pytest.mark.parametrize("forks", [(), ((250, 30),)])
def test_attention_in_blocks_gives_the_fused_kernels_logits(model_path, forks):
    torch = pytest.importorskip("torch")
    pytest.importorskip("peft")
    from localagent.teaching.attention import BLOCKWISE
    from localagent.teaching.student import Student

    student = Student(model_path, rank=2, seed=0)
    sequence = Sequence(list(range(2000, 2260)), [3, 192, 193, 259], forks=forks)
    with torch.no_grad():
        expected = student.logits(sequence)
        student.model.set_attn_implementation(BLOCKWISE)
        assert torch.allclose(student.logits(sequence), expected, atol=0.01)


def test_the_wrong_base_is_refused(model_path):
    norm = next(t for t in gguf.GGUFReader(model_path).tensors if t.name == "output_norm.weight")
    other = bytearray(model_path.read_bytes())
    other[norm.data_offset + 2] ^= 1
    Path("other.gguf").write_bytes(other)
    with pytest.raises(LocalAgentError, match="taught on smollm2-135m, and other"):
        Agent("other.gguf", "household")


def test_the_wrong_environment_is_refused(model_path, sample):
    with pytest.raises(LocalAgentError, match="taught for household tasks"):
        Agent(model_path, "household").run(Wikipedia("Who?", sample))


def test_only_the_last_layers_are_taught_if_the_recipe_says_so(model_path):
    pytest.importorskip("peft")
    from localagent.teaching.student import Student

    student = Student(model_path, rank=16, seed=0, layers=2)
    student.learn([Sequence(list(range(2000, 2012)), [3, 11])], 1e-3)
    student.export(Path("lora.gguf"), {})
    tensors = gguf.GGUFReader("lora.gguf").tensors
    assert {tensor.name.split(".")[1] for tensor in tensors} == {"28", "29"}
    assert all(tensor.data.any() for tensor in tensors)
    with pytest.raises(LocalAgentError, match="other layers"):
        student.start_from(find_adapter("household").path)
