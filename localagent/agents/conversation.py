"""What a model says around an episode: a follow-up made whole, a full reply, or a hint."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from localagent.agents import guard
from localagent.agents.agent import Agent
from localagent.agents.job import Job
from localagent.agents.lines import write_line
from localagent.agents.prompt import build_prompt
from localagent.agents.strategies import refuse_for_a_game
from localagent.core.actions import Parameter
from localagent.core.answers import wants_explanation
from localagent.core.environment import Environment, briefing_of
from localagent.core.episode import Attempt
from localagent.core.language import LanguageModel, Prompt
from localagent.core.policy import Decision, Options, Policy
from localagent.retrieval.ranking import terms
from localagent.system.files import bundled, read_text

REMEMBERED = 3
"""A follow-up may refer to this many earlier questions."""
QUESTION_TOKENS, REPLY_TOKENS = 96, 200
# A full stop ends a sentence, unless it is inside a number or follows an initial or a short word.
_SENTENCE = r"(?:[^.\n]|\.[0-9A-Za-z,]|[A-Z][a-z]?\. )+\.[\"')]?"
_REPLIES = {
    "fact": Parameter("text", pattern=_SENTENCE),
    "explanation": Parameter("text", pattern=rf"{_SENTENCE}(?: {_SENTENCE}){{0,3}}"),
}
"""Left free, a small model runs on until it invents things."""
_REPLACEABLE = (
    "he she it they him her them his hers its their there then that this those these one ones s "
    "and but so ok okay also now again too please what how about the a an of is was are were"
)
"""The words that point back to a conversation or link to it. A follow-up may lose only these."""

Exchange = tuple[str, str | None]
"""A question that stands alone, and its answer."""


class Speaker(Agent):
    @property
    def _talker(self) -> LanguageModel | None:
        """A model with a taught adapter can only write steps."""
        return None if self._adapter and self._adapter.card else self._model

    def adviser(self, environment: Environment) -> Policy:
        """Its next step in a game that someone else began, or None if its own go in circles."""
        settings = self._settings(environment)
        refuse_for_a_game(settings.strategy)
        policy = Job(environment, self._model, settings, "advice").policy(settings.strategy)

        def advise(attempt: Attempt, options: Options) -> Decision | None:
            if guard.is_stuck(attempt) and attempt.steps[-1].tokens_written:
                return None
            return policy(attempt, replace(options, banned=guard.banned(attempt, settings.repeats)))

        return advise

    @property
    def talks(self) -> bool:
        return self._talker is not None

    def restate(self, question: str, earlier: Sequence[Exchange]) -> str:
        """The question, with whatever it takes from the conversation spelt out.

        A model may put the old subject in place of a new one. Such a rewriting is thrown away.
        """
        if not (self._talker and earlier) or self._talker.count(question) > QUESTION_TOKENS // 2:
            return question
        prompt = Prompt(_text("restate"), "\n".join([*recalled(earlier), f"New: {question}"]))
        restated = write_line(self._talker, prompt, Parameter("text"), "Alone: ", QUESTION_TOKENS)
        lost = set(terms(question)) - set(terms(f"{restated} {_REPLACEABLE}"))
        return question if lost else restated

    def reply(self, task: Environment, attempt: Attempt, on_text: Callable[[str], None]) -> None:
        """Word a cited answer. The transcript goes on, so its pages are not read again."""
        if not (self._talker and attempt.support):
            return
        settings = replace(self._settings(task), action_tokens=REPLY_TOKENS)
        kind = "explanation" if wants_explanation(attempt.task) else "fact"
        last = replace(attempt.steps[-1], observation=_text(kind))
        asked = replace(attempt, steps=(*attempt.steps[:-1], last))
        prompt = build_prompt(asked, briefing_of(task), settings, self._talker)
        reply = _REPLIES[kind]
        on_text(write_line(self._talker, prompt, reply, "Reply: ", REPLY_TOKENS, on_text=on_text))


def recalled(earlier: Sequence[Exchange]) -> list[str]:
    return [
        f"Earlier: {asked} ({answer or 'no answer'})" for asked, answer in earlier[-REMEMBERED:]
    ]


def _text(name: str) -> str:
    return read_text(bundled("environments", f"conversation/{name}.txt"), "prompt").strip()
