"""Ways to decide a step: a model, a list of decisions, or chance."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

from localagent.agents.dialogue import take_turn, uses_own_format
from localagent.agents.prompt import Prompting, build_prompt, thought_budget
from localagent.core.actions import Verb, parse_action
from localagent.core.dialogue import NO_TOOL, Calling, ToolCaller
from localagent.core.environment import FINISH, Briefing
from localagent.core.episode import Attempt
from localagent.core.errors import StopRun
from localagent.core.language import LABELS, LanguageModel, Prompt, StepForm
from localagent.core.policy import Decision, Options, Policy, Watcher
from localagent.core.settings import Settings, derive_seed


@dataclass(frozen=True)
class ModelPolicy:
    model: LanguageModel
    briefing: Briefing
    settings: Settings
    seed: int
    watcher: Watcher

    def __call__(self, attempt: Attempt, options: Options) -> Decision:
        """A grammar cannot withhold one call. So the model may choose again, among fewer."""
        decision = self._written(attempt, options)
        if not (verb := _tool_of(decision.action, options)):
            return decision
        others = tuple(other for other in options.verbs if other is not verb)
        if decision.action in options.banned and others and self.settings.grammar != "off":
            decision = self(attempt, replace(options, verbs=others)).after(decision)
            if decision.made_up != NO_TOOL:
                return decision
            finish = tuple(other for other in others if other.name == FINISH)
            return self(attempt, replace(options, verbs=finish)).after(decision)
        if not (self.briefing.takes_calls and self.settings.of(Calling).grounding):
            return replace(decision, made_up="")
        from localagent.agents.review import reviewed  # It loads the stemmer.

        again = None if self.settings.grammar == "off" else self
        return reviewed(decision, verb, attempt, options, again)

    def request(self, attempt: Attempt, options: Options) -> tuple[Prompt, StepForm]:
        prompt = build_prompt(attempt, self.briefing, self.settings, self.model)
        return prompt, self._form(attempt, options)

    def _written(self, attempt: Attempt, options: Options) -> Decision:
        model, seed = self.model, derive_seed(self.seed, len(attempt.steps))
        briefing, settings = self.briefing, self.settings
        if isinstance(model, ToolCaller) and uses_own_format(briefing, settings, model.calls_tools):
            return take_turn(attempt, settings, self._form(attempt, options), model, seed)
        return model.complete(*self.request(attempt, options), seed, self.watcher.wrote)

    def _form(self, attempt: Attempt, options: Options) -> StepForm:
        settings = self.settings
        return StepForm(
            options,
            settings.grammar,
            LABELS[settings.of(Prompting).labels],
            thought_budget(attempt.method, settings),
            settings.temperature,
            settings.action_tokens,
        )


def _tool_of(action: str, options: Options) -> Verb | None:
    return next((one for one in options.verbs if one.schema and parse_action(action, [one])), None)


def scripted(decisions: Iterable[Decision]) -> Policy:
    """Takes the decisions in order, then gives up."""
    remaining = iter(decisions)
    return lambda attempt, options: next(remaining, None)


def at_random(seed: int) -> Policy:
    """Picks evenly among the engine's valid commands."""

    def decide(attempt: Attempt, options: Options) -> Decision | None:
        if options.admissible is None:
            raise StopRun(
                "--policy random picks among the valid commands, and this game lists none. "
                "Leave it out, or give each Observation its `admissible` commands."
            )
        choices = [action for action in options.admissible if action not in options.banned]
        rng = random.Random(derive_seed(seed, len(attempt.steps)))
        return Decision("", rng.choice(choices)) if choices else None

    return decide
