"""The errors that users see."""


class InputError(ValueError):
    """Something that the user can put right. Its message is shown as it is, with no traceback."""
