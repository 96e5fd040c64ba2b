"""The ways in which the store fails a command."""

from redis.exceptions import OutOfMemoryError

from hotcold_protocol.wire.refusal import Refusal


class NotDurable(OSError):
    """A master would not keep a write through a crash or a failover, so none is sent to it."""


class Unavailable(Refusal):
    """The store did not answer, so what it did is unknown."""

    def __init__(self, cause: object) -> None:
        why = "is out of memory" if isinstance(cause, OutOfMemoryError) else "did not answer"
        if isinstance(cause, NotDurable):
            why = "cannot keep games safely just now"
        super().__init__("unavailable", f"The server's store {why}. Send that again.")
        self.error = cause
        self.cause = str(cause) or "no answer in time"

    def __copy__(self) -> "Unavailable":
        return Unavailable(self.error)


class ArchiveUnavailable(Unavailable):
    """What was asked for is in the archive, which is out of reach. Redis may be well."""

    def __init__(self, cause: object) -> None:
        super().__init__(cause)
        self.message = "That match is in the server's archive, which is unavailable. Try later."

    def __copy__(self) -> "ArchiveUnavailable":
        return ArchiveUnavailable(self.error)


class Diverged(Unavailable):
    """A stream no longer holds the version that a reader had, so it must be read from its start.
    Either it has `rolled_back`, as after a failover, or its events were replaced."""

    def __init__(self, rolled_back: bool) -> None:
        super().__init__(f"a stream was {'rolled back' if rolled_back else 'rewritten'}")
        self.rolled_back = rolled_back


class Moved(Unavailable):
    """A stream has left Redis at this `version`, and only a marker stands in its place."""

    def __init__(self, version: str) -> None:
        super().__init__("a stream has left Redis")
        self.version = version


class Damaged(Refusal):
    """A stream holds something that no hotcold writes."""

    @classmethod
    def of(cls, code: str, why: str) -> "Damaged":
        return cls("damaged", f"The stored log of {code} cannot be read: {why}.")


class Newer(Refusal):
    """A stream holds something that only a newer hotcold knows. It is left to such a node."""

    @classmethod
    def of(cls, code: str) -> "Newer":
        return cls("unavailable", f"Game {code} needs a newer server than this one.")


class Deleted(Refusal):
    """A log was deleted, by the retention or an operator. Its code stays taken."""

    @classmethod
    def of(cls, code: str) -> "Deleted":
        return cls("no_such_match", f"Match {code} has been deleted from this server.")
