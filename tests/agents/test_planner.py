import pytest
from support import ScriptedModel

from localagent import Agent, Toolbox


def run(actions, **settings):
    model = ScriptedModel(actions)
    episode = Agent(model, **settings).run(Toolbox("Count."), plan=True)
    return episode, model


def test_each_task_is_its_own_attempt_and_only_notes_are_carried():
    episode, model = run([
        'plan(tasks=["First.", "Second."])', 'calculate(expression="6*7")', 'finish(answer="one")',
        'finish(answer="two")', 'finish(answer="all")',
    ])  # fmt: skip
    assert (len(episode.attempts), episode.answer, episode.stop_reason) == (4, "all", "finished")
    second = model.prompts[3]
    assert second.task == "Goal: Count.\nDone: First. Result: one\nNow do only this: Second."
    assert second.transcript == ()


def test_a_failed_task_revises_the_plan():
    episode, model = run([
        'plan(tasks=["Hard.", "Dropped."])', 'give_up(reason="no data")', 'plan(tasks=["Easy."])',
        'finish(answer="ok")', 'finish(answer="all")',
    ])  # fmt: skip
    assert "Failed: Hard. Last seen: no data" in model.prompts[2].task
    assert not any("Dropped" in attempt.task for attempt in episode.attempts)
    assert episode.answer == "all"


@pytest.mark.parametrize(
    ("limit", "steps"), [({"max_steps": 4}, 4), ({"max_tokens": 10}, 3), ({"max_steps": 2}, 2)]
)
def test_one_budget_covers_every_attempt(limit, steps):
    episode, _ = run(
        ['plan(tasks=["a", "b", "c", "d", "e"])', *['finish(answer="x")'] * 9], **limit
    )
    assert (len(episode.steps), episode.stop_reason, episode.answer) == (steps, *limit, "x")
