"""Parameters in, JSON out. A refusal has BioPortal's shape: `{"errors": [message], "status": code}`."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl

import orjson
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import Response

from conceptmatch.errors import ConceptMatchError

_MOST_PARAMETERS = 2000
_LISTS = ("ontologies", "include", "display", "stop_words", "semantic_types")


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


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise ConceptMatchError(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        raise ConceptMatchError('The body must be a JSON object, such as {"text": "..."}.')
    return value


def query_of(request: Request) -> dict[str, str]:
    """The parameters of a request's address."""
    return _merged(_decoded(request.scope["query_string"]))


async def parameters_of(request: Request) -> dict[str, str]:
    """Those of the address and of a form or JSON body, as BioPortal takes them. A list has commas."""
    pairs, state = _decoded(request.scope["query_string"]), request.scope["state"]
    body, kind = state["body"], state["headers"].get(b"content-type", b"").lower()
    if body[:1] == b"{" or (body and b"json" in kind):
        pairs += [(name, _spelled(name, value)) for name, value in _json_object(body).items()]
    elif kind.startswith(b"multipart/form-data"):
        try:
            async with request.form(max_part_size=len(body)) as form:
                for name, part in form.multi_items():
                    pairs.append((name, part if isinstance(part, str) else (await part.read()).decode()))
        except (MultiPartException, HTTPException, ValueError):
            raise ConceptMatchError("The body is not a whole multipart form in UTF-8.") from None
    else:
        pairs += _decoded(body)
    return _merged(pairs)


def _decoded(encoded: bytes) -> list[tuple[str, str]]:
    # Starlette reads these bytes as Latin-1, so the "α" of `curl -d text=α` would become two characters.
    try:
        return parse_qsl(encoded.decode(), True, errors="strict", max_num_fields=_MOST_PARAMETERS)
    except UnicodeDecodeError:
        raise ConceptMatchError("A parameter is not in UTF-8.") from None
    except ValueError:
        raise ConceptMatchError(
            f"There are over {_MOST_PARAMETERS:,} parameters. Is the text URL-encoded?"
        ) from None


def _spelled(name: str, value: Any) -> str:
    if isinstance(value, list) and name in _LISTS and all(isinstance(one, str) for one in value):
        return ",".join(value)
    if isinstance(value, list | dict) or (name == "text" and not isinstance(value, str)):
        raise ConceptMatchError(f"The parameter {name[:100]} must be a string.")
    return "" if value is None else str(value)


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in pairs:
        if (name := name.removesuffix("[]")) in _LISTS and name in found:
            found[name] += f",{value}"
        elif found.setdefault(name, value) != value:
            raise ConceptMatchError(f"The parameter {name[:100]} is given twice, but takes one value.")
    return found
