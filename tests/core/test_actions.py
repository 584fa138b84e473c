import pytest
from hypothesis import given
from hypothesis import strategies as st

from localagent import LocalAgentError, Parameter, Verb
from localagent.core.actions import parse_action

VERBS = (
    Verb("search[{title}]"),
    Verb("take {thing} from {place}", parameters=(Parameter("place", ("a.b", "shelf")),)),
    Verb("look"),
)


@pytest.mark.parametrize(
    ("text", "verb", "arguments"),
    [
        ("search[Ray's song]", "search", ("Ray's song",)),
        ("take red cup from shelf", "take", ("red cup", "shelf")),
        ("look", "look", ()),
    ],
)
def test_an_action_is_split_into_its_verb_and_arguments(text, verb, arguments):
    action = parse_action(text, VERBS)
    assert (action.verb, action.arguments) == (verb, arguments)


@pytest.mark.parametrize("text", ["", "search[]", "fly", "look up", "take cup from axb"])
def test_anything_else_is_malformed(text):
    assert parse_action(text, VERBS) is None


@given(st.text(st.characters(exclude_characters="\n"), min_size=1))
def test_any_line_can_be_a_choice(choice):
    verb = Verb("pick {x}", parameters=(Parameter("x", (choice, "other")),))
    assert parse_action(f"pick {choice}", [verb]).arguments == (choice,)


def test_an_empty_list_of_choices_is_refused():
    with pytest.raises(LocalAgentError, match="'colour' has no choices"):
        Parameter("colour", ())
