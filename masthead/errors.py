"""What can go wrong, sorted by what should happen next. Messages are written for the user."""

import errno


class MastheadError(Exception):
    """A failure that needs no traceback: its message says what happened and what to do."""


class InputError(MastheadError):
    """Bad input or settings, found before anything was spent."""


class Unreadable(MastheadError):
    """A page or file that will be skipped. The message is the reason, without its name."""


class Forbidden(Unreadable):
    """A site refuses us a page that it shows to others."""


class NeedsScripts(Unreadable):
    """A page shows its text only in a browser that runs its scripts."""


class ProviderError(MastheadError):
    """An outside service did not give what was asked for."""

    billed: tuple[int, int] = (0, 0)  # The tokens in and out that it may charge for all the same.


class Transient(ProviderError):
    """The same request may succeed later."""

    def __init__(
        self, message: str, *, retry_after: float | None = None, rate_limited: bool = False
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.rate_limited = rate_limited


class Blocked(Transient):
    """A search engine takes us for a robot, which may last for hours."""


class NeedsAttention(ProviderError):
    """Only a person can mend this: a wrong key, a spent quota, a budget reached."""


class Rejected(ProviderError):
    """This request will never succeed, though others may."""


class ContextOverflow(ProviderError):
    """The prompt was too long. `window` is the model's limit, if the server named it."""

    def __init__(self, message: str, *, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class SpoiledReply(ProviderError):
    """A model answered, but not in the form that was asked for."""


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}
