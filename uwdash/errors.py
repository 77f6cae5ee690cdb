"""The errors that users see."""


class InputError(ValueError):
    """Something that the user can put right. Its message is shown as it is, with no traceback."""


class NotFoundError(InputError):
    """A name or a link points to something that the workspace does not hold."""


def explain(error: BaseException) -> str:
    """Any error as one message. Only a fault of ours is called by its type."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    plain = isinstance(error, InputError | OSError)
    return str(error) if plain else f"{type(error).__name__}: {error}"
