"""How a channel says that a message did not go."""

from datetime import timedelta


class Undelivered(Exception):
    """`cause` is shown to operators. With `retry`, it is tried again, but not within `wait`."""

    def __init__(self, cause: str, *, retry: bool, wait: timedelta = timedelta()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.retry = retry
        self.wait = wait


class Declined(Undelivered):
    """The provider is there, and said no to this one message."""


def refused(code: object, message: str, waits: dict[str, timedelta]) -> Undelivered:
    """A provider's own error. `waits` lists the codes that pass, and how long each takes to."""
    wait = waits.get(str(code))
    return Declined(f"{code}: {message}", retry=wait is not None, wait=wait or timedelta())
