import pytest

from localagent import LocalAgentError
from localagent.core.settings import derive_seed, layered


def test_the_last_layer_to_name_a_setting_wins():
    settings = layered({"max_steps": 7, "seed": 1}, {"max_steps": 3})
    assert (settings.max_steps, settings.seed) == (3, 1)


@pytest.mark.parametrize(
    "bad",
    [
        {"grammer": "off"},
        {"grammar": "strict"},
        {"max_steps": 0},
        {"max_steps": True},
        {"temperature": float("nan")},
        {"samples": 65},
        {"loop_guard": "no"},
    ],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(LocalAgentError, match=next(iter(bad))):
        layered(bad)


def test_seeds_keep_their_parts_apart():
    assert len({derive_seed(1, "23"), derive_seed(12, "3"), derive_seed(1, 23)}) == 3
