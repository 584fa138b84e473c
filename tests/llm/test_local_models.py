import json
from pathlib import Path

import pytest
from tiny_models import tiny_model

from localagent import LocalAgentError
from localagent.llm.catalogue import find_model
from localagent.llm.header import read_header, weights_sha256

HUB = ".cache/huggingface/hub/models--acme--Otter-GGUF/snapshots/c0ffee"
FILES = {
    "q4": f"{HUB}/Otter-Q4_K_M.gguf",
    "q8": f"{HUB}/Q8_0/Otter-Q8_0-00001-of-00002.gguf",
    "q8 part": f"{HUB}/Q8_0/Otter-Q8_0-00002-of-00002.gguf",
    "studio": ".lmstudio/models/acme/Heron-GGUF/heron.gguf",
    "projector": ".lmstudio/models/acme/Heron-GGUF/mmproj-f16.gguf",
    "ollama": ".ollama/models/blobs/sha256-abc",
}


@pytest.fixture
def shelves():
    layers = [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:abc"}]
    manifests = ".ollama/models/manifests/registry.ollama.ai/library"
    contents = dict.fromkeys(FILES.values(), "") | {f"{manifests}/broken/latest": "{"}
    contents[f"{manifests}/lynx/3b"] = json.dumps({"layers": layers})
    for name, text in contents.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("Otter-Q4_K_M.gguf", "q4"),
        ("otter-q4_k_m", "q4"),
        ("acme/Otter-GGUF:Q8_0", "q8"),
        ("acme/Otter-GGUF/Otter-Q8_0", "q8"),
        ("acme/Heron-GGUF", "studio"),
        ("heron", "studio"),
        ("lynx:3b", "ollama"),
        ("lynx", "ollama"),
    ],
)
def test_a_model_is_found_in_other_tools_folders(shelves, name, file):
    assert find_model(name) == Path.home() / FILES[file]


def test_an_unclear_or_unknown_name_lists_the_choices(shelves):
    with pytest.raises(LocalAgentError, match=r"could mean: .*Q4_K_M, .*Q8_0\."):
        find_model("acme/Otter-GGUF")
    with pytest.raises(LocalAgentError, match=r"no model 'lynx:8b'.*lynx:3b"):
        find_model("lynx:8b")


def test_a_split_model_runs_from_any_part_and_every_part_counts(cli):
    whole = read_header(tiny_model(Path("whole.gguf")))
    tiny_model(Path("cut.gguf"), split_max_tensors=10)
    first, second, third = sorted(Path().glob("cut-*"))
    assert read_header(first).fingerprint == whole.fingerprint
    assert cli("doctor", "--model", second).status == 0
    before = weights_sha256(first)
    third.write_bytes(third.read_bytes()[:-64])
    assert weights_sha256(first) != before
    assert f"{third.name} is cut short" in cli("doctor", "--model", first).err
    third.unlink()
    assert third.name in cli("doctor", "--model", first).err
