"""A strategy: write a plan, and keep it in view while acting."""


def plan_first(trial):
    plan = trial.complete("Plan this task in one short sentence.", trial.task)
    return trial.attempt("react", note=f"Your plan: {plan}")
