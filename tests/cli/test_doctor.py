import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_it_checks_the_install_and_a_model(cli, pulled):
    checks = {c["name"]: c for c in cli("doctor", "--model", "smollm2-135m", "--json").json}
    assert "weights 145 MB, cache 94 MB" in checks["memory"]["detail"]
    assert {"chat template", "end tokens", "warm against cold"} < checks.keys()
    assert all(check["passed"] for check in checks.values())


def test_a_reader_is_not_held_to_a_chat_models_checks(cli, aiso_pulled):
    assert cli("doctor", "--model", "flan-t5-base", "--json").json[-1]["name"] == "kind"


def test_a_model_too_large_for_memory_is_never_loaded(cli, pulled, monkeypatch):
    monkeypatch.setattr("localagent.llm.memory.physical_memory", lambda: 10**8)
    result = cli("doctor", "--model", "smollm2-135m")
    assert result.status == 1
    assert result.out.splitlines()[-1].startswith("FAIL memory")


@pytest.mark.cold
def test_a_data_folder_that_cannot_be_written_fails(cli, home):
    home.write_text("a file in its place")
    result = cli("doctor")
    assert (result.status, "FAIL data folder" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("doc", "doctor"), ("play --model smollm2-13", "smollm2-135m"), ("ask --strategy ai", "aiso")],
)
def test_bash_completes(cli, typed, offered):
    script = cli("completion", "bash").out + (
        f"COMP_WORDS=(localagent {typed}); COMP_CWORD={len(typed.split())}\n"
        "_localagent_completion localagent; echo ${COMPREPLY[@]}"
    )
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shown = subprocess.run(["bash", "-c", script], env=os.environ | path, capture_output=True)
    assert shown.stdout.decode().split() == [offered]
