"""Requests to an OpenAI-compatible server. Every failure becomes one error with its remedy."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from localagent.core.errors import LocalAgentError, StopRun
from localagent.system.web import is_offline, secret, session

KEY = "LOCALAGENT_API_KEY"
SECONDS = 600
_REMEDIES = {
    401: f"Set {KEY} to its key.",
    403: f"Set {KEY} to its key.",
    404: "Check the model's name, and that the address ends in /v1.",
}
_ONE_REQUEST = (400, 413, 422)
_FULL = ("context", "too long", "too large", "too many tokens")


class ContextFull(LocalAgentError):
    pass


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
        is_local = _is_loopback(parts.hostname or "")
        if (offline or is_offline()) and not is_local:
            raise LocalAgentError(
                f"Offline mode allows only localhost, 127.0.0.1 and ::1, and not {parts.hostname}. "
                "Leave out --offline, and unset LOCALAGENT_OFFLINE and HF_HUB_OFFLINE."
            )
        self._key = secret(KEY)
        self._web = session(self._key)
        self._web.trust_env = not is_local  # A proxy would take a local request off the machine.

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        import requests

        method, url = "POST" if body else "GET", f"{self.url}/{path}"
        try:
            response = self._web.request(
                method, url, json=body, timeout=(10, SECONDS), allow_redirects=False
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
        status = response.status_code
        said = response.text.replace(self._key, "***") if self._key else response.text
        refusal = f"The server at {self.url} gave HTTP {status}: {' '.join(said.split())[:300]}"
        if status in _ONE_REQUEST and any(words in said.lower() for words in _FULL):
            raise ContextFull(f"{refusal} Give it a larger context, or lower --shots.")
        if status in _ONE_REQUEST:
            raise LocalAgentError(f"{refusal} If it takes no JSON schema, try --grammar off.")
        raise StopRun(f"{refusal} {_REMEDIES.get(status, 'Run the same command again later.')}")

    def not_compatible(self) -> StopRun:
        return StopRun(f"{self.url} does not answer as OpenAI's API does. Check the address.")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
