"""The errors that users see."""


class UserError(Exception):
    """Something the user can mend. It is shown as one line, with no traceback.

    The message names the key or column, what was found and what to do.
    """

    exit_status = 1


class DownloadError(UserError):
    """A server failed or sent something else than the data. Another try may succeed."""

    exit_status = 75  # EX_TEMPFAIL of sysexits.h.
    retry_delays_seconds = (1, 4)
