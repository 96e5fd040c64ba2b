"""From a Redis URL to connections. No message here repeats the URL, which may hold a password."""

import re
import shlex
import ssl
from collections.abc import Callable, Mapping
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio.connection import (
    AbstractConnection,
    Connection,
    SSLConnection,
    parse_url,
    to_bool,
)

Address = tuple[str, int] | None
"""A server of a cluster, or None for the server that was named."""

# Timeouts are kept by `Shards`, around a whole exchange, and it never lets redis-py send again.
_OWN_OPTIONS = {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": None}
# A URL that is shared with other programs may have these, which concern only their clients.
_IGNORED = {
    *("decode_responses", "encoding", "encoding_errors", "health_check_interval"),
    *("legacy_responses", "max_connections", "retry_on_error", "retry_on_timeout", "timeout"),
}
_FORMS = "redis://[USER:PASSWORD@]HOST[:PORT][/DB], rediss://… for TLS, or unix:///PATH"


class Endpoint:
    """How to reach the server that was named, and the others of its cluster."""

    def __init__(self, kind: Callable[..., AbstractConnection], **options: Any) -> None:
        self._kind, self._options = kind, {**options, **_OWN_OPTIONS}
        self.tls = kind is _TlsConnection
        self._host: str = options.get("host", "localhost")

    @property
    def description(self) -> str:
        host = f"[{self._host}]" if ":" in self._host else self._host
        return str(self._options.get("path") or f"{host}:{self._options.get('port', 6379)}")

    @property
    def shown_url(self) -> str:
        """For a command in the log. A URL with a password or other options is left to be filled."""
        options = self._options
        if options.keys() - {"host", "port", "path", "db", *_OWN_OPTIONS}:
            return "URL"
        if "path" in options:
            database = f"?db={options['db']}" if options.get("db") else ""
            return shlex.quote(f"unix://{options['path']}{database}")
        database = f"/{options['db']}" if options.get("db") else ""
        return shlex.quote(f"{'rediss' if self.tls else 'redis'}://{self.description}{database}")

    def redis_cli(self, address: Address) -> str:
        """The start of a shell command that reaches this server."""
        host, port = address or (self._host, self._options.get("port", 6379))
        path = self._options.get("path")
        place = ["-s", path] if path and not address else ["-h", host, "-p", str(port)]
        asks = ["--askpass"] if self._options.get("password") else []
        return shlex.join(["redis-cli", *place, *["--tls"] * self.tls, *asks])

    def address(self, endpoint: bytes | None, hostname: bytes | None, port: int) -> Address:
        """Where a server is that its cluster describes so. With no endpoint, it is on our host."""
        # Whoever gives a name for a TLS server has certificates for names.
        by_name = hostname if self.tls and not _is_ip(self._host) else None
        return (by_name or endpoint or b"").decode() or self._host, port

    def connection(self, address: Address) -> AbstractConnection:
        if address is None:
            return self._kind(**self._options)
        options = {**self._options, "host": address[0], "port": address[1]}
        return self._kind(**options, **({"cluster_name": self._host} if self.tls else {}))


def read_url(url: str) -> Endpoint:
    """Raises OSError, with a sentence, for a URL that cannot be used."""
    url = url.strip()
    try:
        if _has_loose_password(url):
            raise OSError(
                "The Redis URL has an @ after its host. If its password holds /, ? or #, "
                "write them as %2F, %3F and %23."
            )
        options: dict[str, Any] = dict(parse_url(url))
    except ValueError as error:
        option = re.match(r"Invalid value for '(\w+)'", str(error))
        why = f"its option {option[1]} has a wrong value" if option else f"give {_FORMS}"
        raise OSError(f"That is not a Redis URL: {why}.") from None
    # redis-py would take database 0 in place of one that is no number.
    if "db" not in options and "path" not in options and urlsplit(url).path.strip("/"):
        raise OSError(f"That is not a Redis URL: its database is not a number. Give {_FORMS}.")
    kind = options.pop("connection_class", Connection)
    if to_bool(options.pop("ssl", None)) or kind is SSLConnection:
        kind = _TlsConnection
    endpoint = Endpoint(kind, **{name: options[name] for name in options.keys() - _IGNORED})
    try:
        endpoint.connection(None)
    except Exception as error:
        unknown = re.search(r"keyword argument '(.*?)'", str(error))
        why = f"the option {unknown[1]} is not one for this kind of URL" if unknown else str(error)
        raise OSError(f"The Redis URL cannot be used: {why}.") from None
    return endpoint


def _has_loose_password(url: str) -> bool:
    """Whether a password has ended the host early, so that part of it would pass for the host."""
    parts = urlsplit(url)
    if parts.scheme == "unix" and not parts.netloc.rpartition("@")[2]:
        return False
    query = re.sub(r"(^|&)(username|password|client_name|ssl_\w+)=[^&]*", "", parts.query)
    return bool(parts.netloc) and "@" in parts.path + query + parts.fragment


def _is_ip(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class _TlsConnection(SSLConnection):
    """A cluster that announces only IP addresses often has one certificate, for the name in the
    URL. So a server may prove either its own address or that name."""

    def __init__(self, cluster_name: str | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._cluster_name, self._proves = cluster_name, self.host

    def _connection_arguments(self) -> Mapping[str, Any]:
        return {**super()._connection_arguments(), "server_hostname": self._proves}

    async def _connect(self) -> None:
        try:
            await super()._connect()  # type: ignore[no-untyped-call]
        except ssl.SSLCertVerificationError:
            if self._cluster_name in (None, self._proves) or not _is_ip(self.host):
                raise
            self._proves = self._cluster_name or self.host
            await super()._connect()  # type: ignore[no-untyped-call]
