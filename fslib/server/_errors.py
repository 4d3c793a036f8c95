"""A request that the website turns down."""

from fslib.errors import InputError


class Refused(InputError):
    """A mistake that a visitor may be told of, with its HTTP status.

    A plain `InputError` may name the instructor's files, and is never shown on the website.
    """

    def __init__(self, message: str, status: int = 400, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class FaultyEntry(Refused):
    """A zip that is no entry of this homework: the ``cause``, and the files that it ``needs``."""

    def __init__(self, cause: str, homework: str, needs: dict[str, str]) -> None:
        files = "; ".join(f"{file} ({content})" for file, content in needs.items())
        super().__init__(f"{cause} A complete entry for {homework} is a zip with: {files}.")
        self.cause, self.needs = cause, needs
