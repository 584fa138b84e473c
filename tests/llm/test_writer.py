"""The real tokenizer and grammar, under logits far worse than any model's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localagent import Household, LocalAgentError, Parameter, Verb, Wikipedia
from localagent.core.actions import parse_action
from localagent.core.language import LABELS, StepForm
from localagent.core.policy import Options
from localagent.llm.grammar import step_grammar
from localagent.llm.writer import ConstrainedWriter, FreeWriter

WIDTH = 49152
SEARCH = Options((Verb("search[{title}]"),))


def babble(model, form, seed):
    writer, rng = ConstrainedWriter(model.tokenizer, form, seed, 400), np.random.default_rng(seed)
    while not writer.done:
        writer.advance(rng.random(WIDTH, np.float32))
    return writer.text()


def dictate(model, form, text, kind=ConstrainedWriter):
    """What comes out when the model's every wish is to write `text`."""
    writer = kind(model.tokenizer, form, 0, 400)
    while not writer.done:
        logits = np.zeros(WIDTH, np.float32)
        rest = text.encode()[len(model.tokenizer.guide.decode_bytes(writer.tokens)) :]
        logits[model.tokenizer.guide.tokenize_bytes(rest or b"\n")[0]] = 9
        writer.advance(logits)
    return writer.text()


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("grammar", ["syntax", "observed", "admissible"])
def test_random_logits_still_write_well_formed_steps(model, sample, grammar, labels):
    for environment in (
        Household.generated("heat"),
        Wikipedia("q", sample),
        Wikipedia("c", sample, claim=True),
    ):
        seen = environment.reset()
        form = StepForm(Options(seen.verbs, seen.admissible), grammar, LABELS[labels], 6)
        for seed in range(8):
            _, text = babble(model, form, seed)
            action = parse_action(text, seen.verbs)
            assert action, text
            if seen.admissible and grammar != "syntax":
                assert all(name in seen.text for name in action.arguments)
            if seen.admissible and grammar == "admissible":
                assert text in seen.admissible


@pytest.mark.parametrize("pattern", ["[a-z]+ [0-9]+", "[a-z]+-[0-9]+%", "[0-9]+x"])
def test_an_open_ended_pattern_is_closed_at_the_cap(model, pattern):
    verbs = (Verb("set {a} to {b}", parameters=tuple(Parameter(n, pattern=pattern) for n in "ab")),)
    assert parse_action(babble(model, StepForm(Options(verbs), thought_tokens=0), 0)[1], verbs)


def test_the_constrained_levels_are_one_grammar_where_there_are_no_names(sample):
    options = Options(Wikipedia("q", sample).reset().verbs)
    levels = ("syntax", "observed", "admissible")
    assert len({step_grammar(StepForm(options, level)) for level in levels}) == 1


def test_a_thought_at_its_cap_is_followed_by_an_action(model):
    thought, action = dictate(model, StepForm(SEARCH, thought_tokens=5), "Thought:" + " on" * 300)
    assert thought == "on on on on on"
    assert parse_action(action, SEARCH.verbs)


@pytest.mark.parametrize("kind", [ConstrainedWriter, FreeWriter])
def test_writing_ends_at_the_action(model, kind):
    text = 'Thought: Zoë’s 東京 🙂\nAction: search[a "b" \\ c]\nObservation: invented\n'
    assert dictate(model, StepForm(SEARCH), text, kind) == ("Zoë’s 東京 🙂", 'search[a "b" \\ c]')


@pytest.mark.parametrize("mark", ["<|im_end|>", "<think>", "</think>"])
def test_markup_cannot_be_spelled_out(model, mark):
    text = f"Thought: a {mark} b\nAction: search[{mark}]\n"
    assert mark not in "".join(dictate(model, StepForm(SEARCH), text))


@settings(max_examples=30)
@given(st.text("\"'\\/|[](){}*.é🙂 ab", min_size=1, max_size=8).filter(lambda t: t == t.strip()))
def test_quotes_backslashes_and_emoji_work_as_choices(model, choice):
    verb = Verb("pick {x}", parameters=(Parameter("x", (choice,)),))
    assert babble(model, StepForm(Options((verb,)), thought_tokens=0), 0)[1] == f"pick {choice}"


def test_a_banned_action_cannot_be_written_unless_it_is_the_only_one(model):
    def written(*verbs):
        form = StepForm(Options(tuple(map(Verb, verbs)), banned=("left",)), thought_tokens=0)
        return dictate(model, form, "Action: left\n")[1]

    assert (written("left", "right"), written("left")) == ("right", "left")


@pytest.mark.parametrize(
    "verbs", [(), (Verb("go {x}", parameters=(Parameter("x", pattern="(?<=a)("),)),)]
)
def test_an_unusable_grammar_is_an_error_and_not_a_crash(model, verbs):
    with pytest.raises(LocalAgentError):
        babble(model, StepForm(Options(verbs)), 0)
