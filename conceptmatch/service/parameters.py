"""A request's parameters, wherever BioPortal takes them: in the query, a form or a JSON body."""

from email import policy
from email.parser import BytesParser
from typing import Any
from urllib.parse import unquote_to_bytes

from starlette.types import Scope

from conceptmatch.errors import ConceptMatchError
from conceptmatch.service.replies import json_object

_MOST = 2000
_LISTS = ("ontologies", "include", "display", "stop_words", "semantic_types")


def parameters_of(scope: Scope) -> dict[str, str]:
    """Every value as a string, with commas between those of a list."""
    pairs = form(scope["query_string"])
    if body := scope["state"]["body"]:
        kind = scope["state"]["headers"].get(b"content-type", b"")
        if body[:1] == b"{" or b"json" in kind.lower():
            pairs += [(name, _spelled(name, value)) for name, value in json_object(body).items()]
        elif kind.lower().startswith(b"multipart/form-data"):
            pairs += _parts(kind, body)
        else:
            pairs += form(body)
    found: dict[str, str] = {}
    for name, value in pairs:
        if (name := name.removesuffix("[]")) in _LISTS and name in found:
            found[name] += f",{value}"
        elif found.setdefault(name, value) != value:
            raise ConceptMatchError(f"The parameter {name[:100]} is given twice, but takes one value.")
    return found


def form(encoded: bytes) -> list[tuple[str, str]]:
    if len(fields := encoded.split(b"&", _MOST)) > _MOST:
        raise ConceptMatchError(f"There are over {_MOST:,} parameters. Is the text URL-encoded?")
    pairs = (field.replace(b"+", b" ").partition(b"=") for field in fields if field)
    return [(_text(unquote_to_bytes(name)), _text(unquote_to_bytes(value))) for name, _, value in pairs]


def _text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise ConceptMatchError(f"A parameter is not in UTF-8, at its byte {error.start}.") from None


def _spelled(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and name in _LISTS and all(isinstance(one, str) for one in value):
        return ",".join(value)
    if name == "text" or isinstance(value, list | dict):
        raise ConceptMatchError(f"The parameter {name[:100]} must be a string.")
    return "" if value is None else str(value)


def _parts(kind: bytes, body: bytes) -> list[tuple[str, str]]:
    if body.count(b"\n--") > _MOST:
        raise ConceptMatchError(f"The form has over {_MOST:,} parts.")
    message = BytesParser(policy=policy.HTTP).parsebytes(b"Content-Type: %s\r\n\r\n%s" % (kind, body))
    parts: list[Any] = list(message.iter_parts())
    names = [part.get_param("name", header="content-disposition") for part in parts]
    if message.defects or not all(isinstance(name, str) for name in names):
        raise ConceptMatchError("The body is not a whole multipart form.")
    return [
        (name, _text(part.get_payload(decode=True) or b"")) for name, part in zip(names, parts, strict=True)
    ]
