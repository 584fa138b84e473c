"""A follow-up, such as "And when did she die?", made into a question that stands alone."""

from collections.abc import Sequence

from localagent.agents.agent import Agent
from localagent.agents.lines import write_line
from localagent.core.actions import Action, Parameter, Verb
from localagent.core.environment import Briefing, Observation
from localagent.core.language import Prompt
from localagent.questions.answer import Answer, Exchange
from localagent.questions.environment import Wikipedia
from localagent.questions.search.facts import Facts
from localagent.retrieval.languages import is_foreign
from localagent.retrieval.page import WORD
from localagent.retrieval.ranking import terms
from localagent.retrieval.sentences import split_sentences
from localagent.system.files import bundled, read_text

REMEMBERED, ANSWER_WORDS = 3, 8
"""A follow-up may refer to this many earlier questions, and to the start of their answers."""
LONGEST, QUESTION_TOKENS = 40, 96
"""A question of more words is left as it is."""
_LONG_WORD = 6


class FollowUp:
    """The task by which the taught planner restates a question. `earlier` pairs each question
    with its answer."""

    def __init__(self, question: str, earlier: Sequence[tuple[str, str | None]]) -> None:
        self.text = "\n".join([*recalled([*map(_briefly, earlier)]), f"New: {question}"])
        self.briefing = Briefing("questions")

    def reset(self) -> Observation:
        return Observation(self.text, (Verb("ask[{question}]"),))

    def step(self, action: Action) -> Observation:
        return Observation("", done=True, answer=action.arguments[0].strip())


def can_follow(agent: Agent, task: Wikipedia) -> bool:
    """Of the taught models, only the planner has learnt to."""
    agent.job(task, "follow-up")
    return not agent.is_taught or isinstance(task.search, Facts)


def restated(agent: Agent, task: Wikipedia, earlier: Sequence[Answer | Exchange]) -> str:
    """The taught planner knows only English, and leaves any other question as it is."""
    question = task.text
    exchanges = [one.exchange if isinstance(one, Answer) else one for one in earlier]
    follow_up = FollowUp(question, exchanges)
    if not can_follow(agent, task) or len(question.split()) > LONGEST:
        return question
    if agent.is_taught:
        alone = "" if is_foreign(question) else agent.run(follow_up).answer or ""
    else:
        path = bundled("environments", "conversation/restate.txt")
        prompt = Prompt(read_text(path, "prompt").strip(), follow_up.text)
        model = agent.job(task, "follow-up").model
        alone = write_line(model, prompt, Parameter("text"), "Alone: ", QUESTION_TOKENS)
    return alone if _keeps_the_subject(question, alone) else question


def _keeps_the_subject(typed: str, alone: str) -> bool:
    """A model may put the old subject in place of a new one. Short words may go, and so may the
    sentences before the last, such as "Thanks."."""
    words, kept = WORD.findall(split_sentences(typed)[-1]), set(terms(alone))
    names = [word for word in words[1:] if word[1:] and not word.islower()]
    telling = [*names, *(word for word in words[1:] if len(word) >= _LONG_WORD)]
    return kept.issuperset(terms(" ".join(telling))) and not kept.isdisjoint(terms(typed))


def _briefly(exchange: tuple[str, str | None]) -> tuple[str, str]:
    question, answer = exchange
    return question, " ".join((answer or "").split()[:ANSWER_WORDS])[: 12 * ANSWER_WORDS]


def recalled(earlier: Sequence[tuple[str, str | None]]) -> list[str]:
    return [f"Earlier: {asked} ({text or 'no answer'})" for asked, text in earlier[-REMEMBERED:]]
