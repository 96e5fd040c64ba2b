"""The guard on codes, for a route whose path has one."""

from contextlib import AbstractContextManager

from starlette.requests import Request

from hotcold_server import code_guard


class CodeGuard:
    def __init__(self, guard: code_guard.CodeGuard) -> None:
        self._guard = guard

    def trying(self, request: Request) -> AbstractContextManager[str]:
        return self._guard.trying(request.path_params["code"])
