"""Whether a server that the user named is on this machine, or on their own network."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address

from localagent.core.errors import LocalAgentError
from localagent.system.web import is_offline

_LOCAL_NAME = re.compile(r"[^.:]+|.*\.(local|localhost|localdomain|lan|home|internal|home\.arpa)")


def require_allowed(host: str, offline: bool = False) -> None:
    if (offline or is_offline()) and not _is_loopback(host):
        raise LocalAgentError(
            f"Offline mode allows only localhost, 127.0.0.1 and ::1, and not {host}. "
            "Leave out --offline, and unset LOCALAGENT_OFFLINE and HF_HUB_OFFLINE."
        )


def is_local(host: str) -> bool:
    """By its name, or else by the addresses that it stands for."""
    if _LOCAL_NAME.fullmatch(host.rstrip(".")):
        return True
    with suppress(OSError, ValueError):
        return any(
            not ip_address(found[4][0]).is_global for found in socket.getaddrinfo(host, None)
        )
    return False


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
