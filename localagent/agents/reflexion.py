"""Reflexion (Shinn et al., 2023): after a failure, write a lesson, and try again with it in view.

The function uses only the public `Trial`, as a strategy of the user's own does.
"""

from localagent.agents.trial import Trial, as_strategy
from localagent.core.episode import Attempt

LESSONS_KEPT = 3
INSTRUCTIONS = (
    "Below is your attempt at a task. It failed. In two short sentences, say what went wrong and "
    "what you will do differently next time."
)


def reflexion(trial: Trial) -> Attempt:
    attempt, lessons = trial.attempt("react"), list[str]()
    while not trial.succeeded(attempt) and len(lessons) + 1 < trial.settings.tries:
        steps = (f"> {step.action}\n{step.observation}" for step in attempt.steps)
        lessons.append(trial.complete(INSTRUCTIONS, "\n".join([attempt.task, *steps])))
        note = f"Lessons from your failed tries: {' '.join(lessons[-LESSONS_KEPT:])}"
        attempt = trial.attempt("react", note)
    return attempt


REFLEXION = as_strategy(reflexion, "tries")
