"""How a call to Prolific can fail. The class says whether it may have taken effect."""

from relylab.errors import UserError


class ProlificError(UserError):
    """Its text holds neither the token nor anyone's ID, so it can be shown and stored."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Refused(ProlificError):
    """Certainly not done."""


class NotFound(Refused):
    pass


class Unreachable(Refused):
    """No connection was made, so nothing was sent. It may work later."""


class Unknown(ProlificError):
    """It may or may not have been done."""


class Throttled(Unknown):
    """A 429. It was probably not done, but Prolific doesn't promise that."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message, 429)
        self.retry_after = retry_after
