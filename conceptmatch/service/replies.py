"""JSON in and out. Every refusal has BioPortal's shape: `{"errors": [message], "status": code}`."""

from collections.abc import Mapping
from typing import Any

import orjson
from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError


class Refusal(ConceptMatchError):
    """Bad input that deserves another status than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def reply(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """`content` is a value, or bytes that are JSON already."""
    body = content if isinstance(content, bytes) else orjson.dumps(content)
    return Response(body, status, headers, "application/json")


def refusal(status: int, message: str) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    return reply({"errors": [message.encode(errors="replace").decode()], "status": status}, status, headers)


def json_object(body: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise ConceptMatchError(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        raise ConceptMatchError('The body must be a JSON object, such as {"text": "..."}.')
    return value
