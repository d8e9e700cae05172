"""Every failure of a request, as a `Problem`."""

import logging
from dataclasses import asdict

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from engineer_brain.connections.incoming import ApiError as ApiError
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import excerpt
from engineer_brain.team.wire import STATUSES, Problem, TooLargeError

log = logging.getLogger("team-brain")

_SEE_API = "/openapi.json describes the API. If team-brain sent this, it may be newer than the server."


def problem_for(error: Exception) -> Problem:
    """Return what the client is told of an error. It never repeats a body's values, which may be secret."""
    match error:
        case ApiError():
            return Problem(error.code, error.message, error.fix)
        case InputError():
            return Problem("invalid", error.message, error.fix)
        case TooLargeError():
            return Problem("too_large", error.message, error.fix)
        case BrainError():  # the only other thing that the checks refuse
            return Problem("secret", error.message, error.fix)
        case RequestValidationError():
            first = error.errors()[0]
            place = ".".join(part for part in first["loc"] if isinstance(part, str))
            message = f"The request is not valid: {excerpt(place)}: {one_line(first['msg'])}."
            return Problem("invalid", message, _SEE_API)
        case HTTPException(status_code=404):
            return Problem("not_found", "The server has no such route.", _SEE_API)
        case HTTPException(status_code=405):
            return Problem("method_not_allowed", "The route does not take this method.", _SEE_API)
        case HTTPException():
            return Problem("invalid", "The request's body cannot be read.", "Send JSON, in UTF-8.")
    return Problem("internal", "The server failed.", "Try again. Its log has the details.")


def error_response(error: Exception) -> JSONResponse:
    problem = problem_for(error)
    headers = error.headers if isinstance(error, ApiError | HTTPException) else None
    return JSONResponse(asdict(problem), STATUSES[problem.code], headers)
