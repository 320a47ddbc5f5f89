"""The one error that users see."""


class UserError(Exception):
    """Something the user can mend. It is shown as one line, with no traceback.

    The message names the key or column, what was found and what to do.
    """
