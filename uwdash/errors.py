"""The errors that users see."""


class InputError(ValueError):
    """Something that the user can put right. Its message is shown as it is, with no traceback."""


class NotFoundError(InputError):
    """A name or a link points to something that the workspace does not hold."""
