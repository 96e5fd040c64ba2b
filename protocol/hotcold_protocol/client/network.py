"""Proxies and connection errors, for both the socket and the HTTP routes."""

import os
import socket
import ssl
from http.client import HTTPException
from ipaddress import IPv6Address, ip_address
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from websockets.exceptions import InvalidMessage, InvalidProxy, InvalidStatus


def is_this_machine(server: str) -> bool:
    """Whether the URL means this machine. Such a URL must skip any proxy, which would connect to
    its own machine instead."""
    host = (urlsplit(server).hostname or "").removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # This asks no name server, and reads every spelling of an address, such as 127.1.
        address = ip_address(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return False
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified


def cause(error: BaseException) -> str:
    """Why a connection failed, as a clause."""
    match error:
        case URLError(reason=BaseException() as reason):
            return cause(reason)
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message.removesuffix('.')})"
        case ssl.SSLError():
            return f"the TLS handshake failed ({error.reason}), so it may serve http and not https"
        case socket.gaierror():
            return f"the host name could not be looked up ({error.strerror})"
        case TimeoutError():
            return "it did not answer in time"
        case ConnectionRefusedError():
            return "nothing answers there"
        case OSError() if str(error).startswith("Multiple exceptions"):
            # asyncio tried each address of the name, such as ::1 and 127.0.0.1.
            return "nothing answers there"
        case ConnectionResetError() | InvalidMessage(__cause__=EOFError() | ConnectionError()):
            return "it closed the connection"
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
        case InvalidStatus():
            return f"the answer was HTTP status {error.response.status_code}"
        case InvalidMessage() | HTTPException():
            return "the answer was not a whole HTTP response"
        case InvalidProxy():
            # Use only `msg`: the error's full text has the proxy's URL, with any password.
            return f"the proxy setting is wrong ({error.msg})"
        case _:
            return str(error).removesuffix(".")


def unreachable(server: str, error: BaseException) -> str:
    """What to tell a person. With a proxy on the way, the failure may be the proxy's."""
    said, parts = f"Cannot reach a hotcold server at {server}: {cause(error)}.", urlsplit(server)
    proxy_set = getproxies().keys() & {"http", "https", "ws", "wss", "socks"}
    if proxy_set and not (is_this_machine(server) or proxy_bypass(parts.netloc)):
        said += f" A proxy is set: to go without it, add {parts.hostname} to no_proxy."
    return said
