"""Who may reach the server: no other site through a browser, and nobody without the token."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from localagent.web.messages import refusal

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """The token is never a cookie, which a browser would send to every port of this machine."""

    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app, self._host, self._token = app, host.lower(), token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not self._is_ours(host):
            return refusal(403, "That is not this server's name. Use the address that it printed.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "Other sites may not use this server.")
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        given = key.strip() if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self._token):
            return refusal(
                401,
                "The token is missing or wrong. Open the address that `localagent serve` printed, "
                "or give its token as the API key.",
            )
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine. It cannot take an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if "@" in host or name in (*LOOPBACK, self._host):
                return "@" not in host
            is_everywhere = ipaddress.ip_address(self._host).is_unspecified
            own = socket.gethostname().lower()
            return is_everywhere and (
                name in (own, f"{own}.local") or bool(ipaddress.ip_address(name))
            )
        return False
