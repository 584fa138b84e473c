"""The error a user can act on. Anything else that escapes is a bug."""


class LocalAgentError(Exception):
    """Bad input or a missing resource. The message names the cause and the remedy."""


class UsageError(LocalAgentError):
    """Options that do not go together. A command exits with status 2."""


class StopRun(LocalAgentError):
    """A fault that every task would meet. It stops a run, and is not the failure of one task."""
