"""What the socket and the HTTP routes share on the way to a server."""

import socket
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit


def is_this_machine(server: str) -> bool:
    """Whether the URL means this machine. To a proxy, it would mean the proxy's own."""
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
