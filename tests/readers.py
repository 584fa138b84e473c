"""A script in the place of the small models."""

from localagent import Answer, Decision, Episode, Wikipedia
from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.settings import Settings

SURE, UNSURE = -5.0, 5.0


class ScriptedReader:
    def __init__(self, replies):
        self.replies, self.prompts = iter(replies), []

    def can_rerank(self, multilingual=False):
        return False

    def reader(self, name):
        def read(prompt, choices):
            self.prompts.append(prompt)
            return next(self.replies)

        return read


def play(question, pages, actions, replies=(), claim=False, **settings):
    task = Wikipedia(question, pages, claim=claim)
    task.prepare(settings, reader := ScriptedReader(replies))
    decisions = scripted(Decision("", action) for action in actions)
    attempt = task.conclude(run_attempt(task, decisions, Settings(loop_guard=False)))
    return Answer.of(question, Episode("task", (attempt,))), reader.prompts
