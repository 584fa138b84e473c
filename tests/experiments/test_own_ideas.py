"""`evaluate`, a strategy of one's own, and Reflexion."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, ScriptedModel, write_rows

from localagent import Agent, LocalAgentError, Observation, Verb, evaluate
from localagent.agents.reflexion import REQUEST


class Guess:
    """The reward is ten points less the distance, and a right guess wins."""

    def __init__(self, seed):
        self.number = seed

    def reset(self):
        return Observation("Guess my number.", (Verb("guess {n}"),))

    def step(self, action):
        distance = abs(int(action.arguments[0]) - self.number)
        return Observation("Done.", done=True, reward=10 - distance if distance else 1)

    def score(self, episode):
        return {"too_high": int(episode.steps[-1].action.split()[1]) > self.number}


def test_evaluate_takes_classes_and_objects_and_reports_rewards_and_own_scores(cli):
    model = ScriptedModel(["guess 0", "guess 5", "guess x"])
    summary = evaluate(Guess, "run", model=model, generated=3)
    assert summary == json.loads(Path("run/summary.json").read_text())
    assert summary["metrics"] == pytest.approx(
        {"success": 1 / 3, "reward": 7 / 3, "too_high": 1 / 3}
    )
    assert summary["intervals"]["reward"][1] > 1
    assert evaluate(Guess, "run", model=model, generated=3) == summary
    assert "reward, not in %" in cli("report", "run").out


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_stepz": 1}, "max_stepz"), ({"limit": 0}, "limit is 0"), ({"strategy": "x"}, "'x'")],
)
def test_evaluate_refuses_a_bad_option_before_it_writes(options, message):
    with pytest.raises(LocalAgentError, match=message):
        evaluate(Guess, "run", model=ScriptedModel(), generated=1, **options)
    assert not Path("run").exists()


def test_reflexion_carries_its_lesson_and_is_reported_by_try(cli):
    turns = ["guess 0", "guess 0", "Guess higher.", "guess 1", *["guess 9", "Hm."] * 2, "guess 9"]
    model = ScriptedModel(turns)
    summary = evaluate(Guess, "run", model=model, generated=3, strategy="reflexion")
    assert summary["by_try"] == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert "> guess 0" in model.prompts[2].task
    assert model.prompts[3].task.endswith("Guess higher.\nGuess my number.")
    shown = cli("report", "run").out
    assert "reflexion, up to 3 tries" in shown
    assert "by number of tries" in shown


def test_reflexion_on_questions_is_told_only_whether_it_was_right(cli, sample):
    data = write_rows("tasks.jsonl", [{"question": "Who wrote it?", "answer": "Mary Shelley"}])
    model = ScriptedModel(["finish[Byron]", "Try another.", "finish[Mary Shelley]"])
    options = {"corpus": sample, "search": "plain", "strategy": "reflexion", "shots": 0}
    assert evaluate("hotpotqa", "run", model=model, data=data, **options)["by_try"] == [0, 1]
    assert model.prompts[1].task.endswith(f'The answer "Byron" is wrong.\n{REQUEST}')
    assert 'The answer "Byron" is wrong. Try another.' in model.prompts[2].task
    assert not any("Shelley" in prompt.task for prompt in model.prompts)
    assert cli("replay", "run").status == 0


def test_a_strategy_is_a_function_and_chooses_among_its_attempts():
    def best_of_two(trial):
        return max((trial.attempt("act") for _ in range(2)), key=lambda attempt: attempt.reward)

    episode = Agent(ScriptedModel(["guess 4", "guess 9"]), strategy=best_of_two).run(Guess(3))
    assert (episode.chosen, episode.result.reward, episode.tries) == (0, 9, 2)
    with pytest.raises(LocalAgentError, match=r"must call trial\.attempt"):
        Agent(ScriptedModel(), strategy=lambda trial: "4").run(Guess(3))
    with pytest.raises(LocalAgentError, match=r"ZeroDivisionError.*test_own_ideas\.py:\d+"):
        Agent(ScriptedModel(), strategy=lambda trial: 1 / 0).run(Guess(3))


def test_a_strategys_file_is_hashed_and_no_report_or_replay_runs_it(cli, script):
    shutil.copy(ROOT / "docs/lockers/plan_first.py", "idea.py")
    run = ("eval", "webshop", "--generated", 1, "--max-steps", 1, "--out", "run")
    run += ("--strategy", "idea.py:plan_first", *script("Search first.", "search[mug]"))
    assert cli(*run, "--json").json["steps"] == 1
    Path("idea.py").write_text(Path("idea.py").read_text() + "open('ran', 'w').close()\n")
    assert cli("report", "run", "--html", "page.html").status == cli("replay", "run").status == 0
    assert "Search first." in Path("page.html").read_text()
    assert not Path("ran").exists()
    assert "strategy_code" in cli(*run).err


def test_a_score_method_of_another_shape_is_left_alone_and_costs_no_second_environment():
    made = []

    class Counting(Guess):
        def __init__(self, seed):
            super().__init__(seed)
            made.append(seed)

        def score(self, points):
            raise AssertionError("This is not a scorer.")

    summary = evaluate(Counting, "run", model=ScriptedModel(["guess 0"] * 3), generated=3)
    assert set(summary["metrics"]) == {"success", "reward"}
    assert made.count(2) == 1
