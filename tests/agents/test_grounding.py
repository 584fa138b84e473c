"""Values and numbers must come from the goal or from a result."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ScriptedModel

from localagent import Agent, Approval, Toolbox, tool
from localagent.agents.figures import gives, new_figures
from localagent.agents.grounding import MADE_UP

DONE = 'finish(answer="Done.")'


@tool(side_effects=True)
def convert(amount: float, source: str, target: str) -> float:
    """Converts money."""
    if source != source.upper():
        raise ValueError("I know EUR and USD.")
    return amount * 2


def remind(text: str, due: date, place: str = "") -> str:
    """Adds a reminder."""
    return "Added."


def send(to: str, text: str) -> str:
    """Sends a message."""
    return "Sent."


def git_log(repo_path: str) -> str:
    """Lists commits."""
    return "None."


def remove(path: str) -> str:
    """Deletes a file."""
    return "Gone."


def price(item: str) -> int:
    """Gives a price."""
    return 7319


def run(goal, *actions, approver=lambda proposal: True, earlier=(), **settings):
    model = ScriptedModel([*actions, DONE, DONE, DONE])
    toolbox = Toolbox(goal, [convert, remind, send, git_log, remove, price])
    toolbox.pursue(goal, earlier)
    return Agent(model, **settings).run(toolbox, approver=approver), model


@pytest.mark.parametrize(
    ("goal", "call", "missing"),
    [
        (
            "Change some euros to dollars",
            'convert(amount=100, source="EUR", target="USD")',
            "amount",
        ),
        ("Convert 40", 'convert(amount=40, source="EUR", target="USD")', "source or target"),
        ("Remind me to buy tea", 'remind(text="buy tea", due="2031-01-01")', "due"),
        ("Add a reminder for Monday", 'remind(text="Team meeting", due="2031-01-06")', "text"),
        ("Say hello to my sister", 'send(to="sister@example.com", text="Hello")', "to"),
        ("Delete a file", 'remove(path="/home/user/old_file.txt")', "path"),
        ("Delete a.txt", 'remove(path="/home/user/a.txt")', "path"),
        ("What is a tenth of my rent?", 'calculate(expression="1450 / 10")', "expression"),
    ],
)
def test_a_made_up_value_is_refused_before_anyone_is_asked_to_approve_it(goal, call, missing):
    episode, _ = run(goal, call, approver=pytest.fail)
    assert episode.steps[0].refusal.startswith(f"{MADE_UP} {missing}.")
    assert run(goal, call, grounding=False)[0].steps[0].refusal is None


@pytest.mark.parametrize(
    ("goal", "call"),
    [
        ("Twenty five euros in dollars", 'convert(amount=25, source="EUR", target="USD")'),
        ("1,5 Euro in Dollar", 'convert(amount=1.5, source="EUR", target="USD")'),
        ("2 million yen in pounds", 'convert(amount=2000000, source="JPY", target="GBP")'),
        ("Remind me tomorrow to buy tea", 'remind(text="Buy tea", due="2031-01-01")'),
        ("Erinnere mich bitte morgen daran, Tee zu kaufen", 'remind(text="Tea", due="2031-01-01")'),
        (
            "Send a poem to Ann",
            'send(to="Ann", text="The rain falls on the hill, and all is still.")',
        ),
        ("Send a greeting to Ann", 'send(to="Ann", text="Good morning!")'),
        ("Delete My Notes/a b.txt", 'remove(path="My Notes/a b.txt")'),
        ("What is 5 inches in cm?", 'calculate(expression="5 * 2.54")'),
    ],
)
def test_a_value_may_be_said_in_other_words(goal, call):
    step = run(goal, call)[0].steps[0]
    assert (step.action, step.refusal) == (call, None)


def test_a_result_and_a_persons_reason_give_values():
    call = 'convert(amount={}, source="EUR", target="USD")'.format
    replies = iter([Approval(False, "Make it 88."), True])
    actions = 'price(item="tea")', call(7319), call(88)
    episode, _ = run("Tea in dollars", *actions, approver=lambda proposal: next(replies))
    assert [step.refusal for step in episode.steps[1:3]] == ["Make it 88.", None]


@pytest.mark.parametrize(
    ("goal", "first", "second", "left"),
    [
        ("My commits", 'git_log(repo_path="/path/to/x")', 'git_log(repo_path=".")', ["."]),
        (
            "Log of site",
            'git_log(repo_path="/home/site")',
            'git_log(repo_path="site")',
            ["site", "."],
        ),
    ],
)
def test_a_call_is_written_again_without_its_made_up_folders(goal, first, second, left):
    episode, model = run(goal, first, second)
    (verb,) = model.forms[1].options.verbs
    assert [*json.loads(verb.schema)["properties"].values()] == [{"enum": left}]
    assert (episode.steps[0].action, episode.steps[0].tokens_written) == (second, 10)


def test_a_made_up_option_leaves_the_grammar():
    call = 'remind(text="tea", due="2031-01-01"{})'.format
    _, model = run("Remind me tomorrow: tea", call(', place="the office"'), call(""))
    assert [verb.usage for verb in model.forms[1].options.verbs] == [
        "remind(text=<string>, due=<date>)"
    ]


def test_an_answer_that_alters_a_result_is_refused():
    altered, right = 'finish(answer="It is 73.19.")', 'finish(answer="It is 7,319.")'
    episode, _ = run(
        "Price of tea?", 'price(item="tea")', altered, 'calculate(expression="1")', right
    )
    assert episode.steps[1].refusal.startswith(f"{MADE_UP} 73.19.")
    assert episode.answer == "It is 7,319."


@pytest.mark.parametrize("answer", ["7319", "21000"])
def test_a_sum_that_was_left_out_or_guessed_is_calculated(answer):
    actions = 'price(item="tea")', f'finish(answer="{answer}")', 'calculate(expression="3 * 7319")'
    episode, _ = run("What do 3 teas cost?", *actions)
    assert [step.observation for step in episode.steps] == ["7319", "21957", ""]


@pytest.mark.parametrize(("source", "steps"), [("EUR", 3), ("GBP", 2)])
def test_a_failed_call_is_tried_again_only_with_a_value_that_its_error_names(source, steps):
    call = 'convert(amount=5, source="{}", target="USD")'.format
    episode, _ = run("5 euros in dollars, please", call("euros"), DONE, call(source))
    assert len(episode.steps) == steps


def test_a_follow_up_does_not_get_a_figure_from_nowhere():
    actions = 'finish(answer="It is 0.75.")', 'price(item="bread")'
    episode, _ = run("And bread?", *actions, earlier=["Earlier: Milk? (It is 1.25.)"])
    assert episode.steps[0].action == 'price(item="bread")'


def test_two_calls_do_not_take_turns_for_long():
    tea, jam = 'price(item="tea")', 'price(item="jam")'
    episode, _ = run("Prices of tea and jam", tea, jam, tea, jam)
    assert [step.action for step in episode.steps] == [tea, jam, tea, DONE]


@given(st.decimals(0, 10**9, places=3), st.sampled_from(["{}", "{:,}", "{:,.1f}", "${:.0f}"]))
def test_a_number_may_be_grouped_or_rounded(number, form):
    assert gives(f"It is {number:,}.", float(number))
    assert not new_figures(form.format(number), f"[{number}]")


def test_a_phone_number_may_be_spaced_another_way():
    assert not new_figures("Call 555\u202f0142.", "555-0142")


@given(st.text("019.,e-+ %'", max_size=40))
def test_any_text_gives_its_own_figures(text):
    assert not new_figures(text, text)
