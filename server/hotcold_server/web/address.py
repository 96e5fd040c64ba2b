"""The server's address as a caller reached it, through any proxies."""

from urllib.parse import quote

from starlette.requests import Request


def public_address(request: Request) -> str:
    """With no slash at its end. The headers are not trusted for anything else: a caller who forges
    them only gets wrong links back."""
    secure = _forwarded(request, "Proto")[0].lower() == "https"
    # Each proxy adds the sub-path that it took off.
    parts = [part for prefix in _forwarded(request, "Prefix") for part in prefix.split("/") if part]
    path = "".join("/" + quote(part.encode("latin-1"), "%@:+=") for part in parts)
    return f"{'https' if secure else 'http'}://{request.url.netloc}{path}"


def _forwarded(request: Request, name: str) -> list[str]:
    """What each proxy said, the outermost first."""
    said = ",".join(request.headers.getlist(f"X-Forwarded-{name}"))
    return [one.strip() for one in said.split(",")]
