"""A route that declares what it takes and gives. The OpenAPI document is made from these."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hotcold_protocol.wire.replies import Refusal

_Query = TypeVar("_Query", bound=msgspec.Struct)


class ApiRoute(Route):
    """It `gives` a struct as JSON, or a media type. One that `takes` a body is a POST. The
    handler's name and docstring go into the OpenAPI document."""

    def __init__(
        self,
        path: str,
        handler: Callable[[Request], Awaitable[Response]],
        gives: type[msgspec.Struct] | str,
        query: type[msgspec.Struct] | None = None,
        takes: type[msgspec.Struct] | None = None,
        needs_token: bool = False,
    ) -> None:
        super().__init__(path, handler, methods=["POST" if takes else "GET"])
        self.gives, self.query, self.takes, self.needs_token = gives, query, takes, needs_token


def read_query(request: Request, kind: type[_Query]) -> _Query:
    """A parameter with no value counts as left out."""
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal("bad_message", f"The query is wrong: {error}.") from None
