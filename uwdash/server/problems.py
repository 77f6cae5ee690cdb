"""Errors as the API gives them: `{"detail": "one plain message"}`, with a fitting status."""

import errno

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ConfigDict
from starlette.requests import ClientDisconnect

from uwdash.config import Config
from uwdash.errors import InputError, NotFoundError
from uwdash.workspace.allowed import NotAllowedError
from uwdash.workspace.uploads import NoRoomError, TooLargeError

STATUSES = {NotAllowedError: 403, NotFoundError: 404, TooLargeError: 413, NoRoomError: 507}


class Body(Config):
    """A request's JSON. FastAPI needs the model built when the route is declared."""

    model_config = ConfigDict(defer_build=False)


class Problem(Body):
    detail: str


def explain_errors(api: FastAPI) -> None:
    for kind in (InputError, RequestValidationError, OSError, ClientDisconnect, Exception):
        api.add_exception_handler(kind, _answer)


def _answer(_request: Request, error: Exception) -> JSONResponse:
    status, message = _explain(error)
    # Encoded, since a message may quote text that is not valid Unicode.
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case InputError():
            return STATUSES.get(type(error), 400), str(error)
        case RequestValidationError():
            problem = error.errors()[0]
            name = ".".join(part for part in problem["loc"][1:] if isinstance(part, str))
            reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
            subject = name or "The JSON body (Content-Type: application/json)"
            return 400, f"{subject}: {reason}."
        case ClientDisconnect():
            return 400, "The upload was interrupted."
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return 507, "The server's disk is full."
        case OSError():
            return 503, str(error)
    return 500, "uwdash has a fault. The server's log has the details."
