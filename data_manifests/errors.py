"""The one error type of all five packages. It lives here because each may import this one."""


class CurateError(Exception):
    """A fault that the user can mend. The message names the cause and the next step."""
