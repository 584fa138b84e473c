"""From a decision to a step: parse it, have it approved, and hand it to the environment."""

from dataclasses import replace

from localagent.core.actions import parse_action
from localagent.core.approval import Approval, Approver, Proposal
from localagent.core.environment import FINISH, GIVE_UP, Environment, Observation
from localagent.core.episode import Step
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Decision

TOO_LONG = "The call was cut off at the limit of its length (action_tokens). Make a shorter one."
_ONLY_WORDS = (FINISH, GIVE_UP, "plan")


def act(
    environment: Environment, seen: Observation, decision: Decision, approver: Approver
) -> tuple[Step, Observation]:
    step = Step(
        decision.thought,
        decision.action,
        "",
        tokens_read=decision.tokens_read,
        tokens_written=decision.tokens_written,
        log_probability=decision.log_probability,
    )
    action = parse_action(decision.action, seen.verbs)
    if action is None:
        usages = "; ".join(verb.usage for verb in seen.verbs)
        notice = f"That is not an action. Use one of: {usages}"
        return _unchanged(replace(step, well_formed=False), seen, notice)

    effects = any(verb.side_effects for verb in seen.verbs if verb.name == action.verb)
    if decision.cut_short and (effects or action.verb not in _ONLY_WORDS):
        reply: Approval | bool = Approval(False, TOO_LONG)
    elif decision.made_up:
        reply = Approval(False, decision.made_up)
    else:
        reply = approver(Proposal(action.text, action.verb, effects, decision.thought, seen.verbs))
    approval = reply if isinstance(reply, Approval) else Approval(reply)
    if approval.granted is not True:  # A callback's "no" is truthy.
        notice = f"Refused, and not done. {approval.reason}".strip()
        return _unchanged(replace(step, refusal=approval.reason), seen, notice)
    if approval.action not in (None, action.text):
        action = parse_action(approval.action or "", seen.verbs)
        if action is None:
            raise LocalAgentError(f"The edit {approval.action!r} is not an action. Mend it.")
        step = replace(step, action=action.text, proposed=decision.action)

    seen = environment.step(action)
    step = replace(step, observation=seen.text, sources=seen.sources)
    return replace(step, query=seen.query, passages=seen.passages), seen


def _unchanged(step: Step, seen: Observation, notice: str) -> tuple[Step, Observation]:
    return replace(step, observation=notice), replace(seen, text=notice, sources=())
