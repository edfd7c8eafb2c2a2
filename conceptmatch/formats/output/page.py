"""A web page of highlighted documents."""

from collections.abc import Sequence
from html import escape

from conceptmatch.annotations import Annotation
from conceptmatch.documents import Document
from conceptmatch.formats.highlight import STYLE, highlighted

HEAD = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Annotations</title>
<style>
body {{ font: 16px system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }}
h2 {{ font-size: 1.1rem; margin-top: 2rem; border-bottom: 1px solid #ccc; overflow-wrap: anywhere; }}
h2 small {{ font-weight: normal; color: #555; margin-left: .5em; }}
</style>
{STYLE}
</head>
<body>
"""
TAIL = "</body>\n</html>\n"


def render(document: Document, annotations: Sequence[Annotation]) -> str:
    count = f"{len(annotations):,} annotation{'s' * (len(annotations) != 1)}"
    return (
        f"<h2>{escape(document.id)} <small>{count}</small></h2>\n{highlighted(document.text, annotations)}\n"
    )
