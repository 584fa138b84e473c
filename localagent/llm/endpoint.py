"""Requests to an OpenAI-compatible server. Every failure becomes one error with its remedy."""

import re
from typing import Any
from urllib.parse import urljoin, urlsplit

from localagent.core.errors import LocalAgentError, StopRun
from localagent.system.hosts import is_local, require_allowed
from localagent.system.web import is_offline, secret, session

KEY = "LOCALAGENT_API_KEY"
SECONDS = 600
LARGER = "Give it a larger context, or lower --shots."
_REMEDIES = {
    401: f"Set {KEY} to its key.",
    403: f"Set {KEY} to its key.",
    404: "Check the model's name, and that the address ends in /v1.",
}
_REFUSED = (400, 413, 422)
_UNPAID = re.compile(r"credit|billing|balance|quota|payment|budget", re.IGNORECASE)
_FULL = re.compile(r"context(?! cancel| deadline)|too (long|large|many tokens)", re.IGNORECASE)
_ONE_TASK = re.compile(r"schema|grammar|content.(filter|policy|management)", re.IGNORECASE)


class ContextFull(LocalAgentError):
    pass


class SharedContextFull(ContextFull, StopRun):
    """Other requests may have filled it, so the task has not failed."""


class Refused(StopRun):
    """The server would not take the request as it was written."""


class Endpoint:
    def __init__(self, url: str, offline: bool = False) -> None:
        try:
            parts = urlsplit(url)
            is_address = parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or parts.username or parts.password or parts.query:
            raise LocalAgentError(
                f"Write a server's address as http://HOST:PORT/v1#MODEL, and put any key in {KEY}."
            )
        self.url = url.rstrip("/") if parts.path.strip("/") else f"{url.rstrip('/')}/v1"
        self.offline, host = offline or is_offline(), parts.hostname or ""
        require_allowed(host, offline)
        self._key = secret(KEY)
        self._web = session(self._key)
        # A proxy would take the key and the question out of the local network.
        self._unproxied = ("http", "https", "all") if is_local(host) else ()

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        import requests

        method, url = "POST" if body else "GET", urljoin(f"{self.url}/", path)
        proxies: Any = dict.fromkeys(self._unproxied)
        try:
            response = self._web.request(
                method,
                url,
                json=body,
                timeout=(10, SECONDS),
                allow_redirects=False,
                proxies=proxies,
            )
            if response.status_code == 200:
                return response.json()
        except requests.JSONDecodeError:
            raise self.not_compatible() from None
        except requests.RequestException as error:
            raise StopRun(
                f"The server at {self.url} did not answer ({type(error).__name__}). "
                "Check that it is running, and run the same command again."
            ) from None
        said = response.text.replace(self._key, "***") if self._key else response.text
        raise self._fault(response.status_code, " ".join(said.split()))

    def _fault(self, status: int, said: str) -> LocalAgentError:
        """It stops the run, which can be resumed, unless the task itself is plainly the cause."""
        refusal = f"The server at {self.url} gave HTTP {status}: {said[:300]}"
        if status == 402 or (status in _REFUSED and _UNPAID.search(said)):
            return StopRun(f"{refusal} Check the account's credit, and run the same command again.")
        if status in (*_REFUSED, 500) and _FULL.search(said):
            full = SharedContextFull if status == 500 else ContextFull
            return full(f"{refusal} {LARGER}")
        if status in _REFUSED and _ONE_TASK.search(said):
            return LocalAgentError(f"{refusal} If it takes no JSON schema, try --grammar off.")
        if status in _REFUSED:
            return Refused(f"{refusal} Mend that, and run the same command again.")
        return StopRun(f"{refusal} {_REMEDIES.get(status, 'Run the same command again later.')}")

    def not_compatible(self) -> StopRun:
        return StopRun(f"{self.url} does not answer as OpenAI's API does. Check the address.")
