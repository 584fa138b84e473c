"""An agent's next step in a game that a person began."""

from dataclasses import replace

from localagent.agents import guard
from localagent.agents.job import Job
from localagent.agents.strategies import refuse_for_a_game
from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options, Policy


def adviser(job: Job) -> Policy:
    """It gives None once its own steps go in circles."""
    refuse_for_a_game(job.settings.strategy)
    policy = job.policy(job.settings.strategy)

    def advise(attempt: Attempt, options: Options) -> Decision | None:
        if guard.is_stuck(attempt) and attempt.steps[-1].tokens_written:
            return None
        banned = guard.banned(attempt, job.settings.repeats, options.futile)
        return policy(attempt, replace(options, banned=banned))

    return advise
