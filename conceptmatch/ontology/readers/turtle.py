"""OWL and SKOS in Turtle or N-Triples. rdflib parses, and only the statements that matter are kept."""

import re
from sys import intern
from typing import Any

from conceptmatch.errors import ConceptMatchError, missing_extra
from conceptmatch.io import names
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import rdf
from conceptmatch.ontology.readers.inputs import Input


def read(file: Input) -> Release:
    try:
        import rdflib
        from rdflib.plugins.parsers.ntriples import NTGraphSink, W3CNTriplesParser
    except ImportError:
        raise missing_extra("Reading Turtle", "rdf") from None
    graph = rdf.Graph()

    def plain(node: Any) -> str:
        return f"{rdf.BLANK}{node}" if isinstance(node, rdflib.BNode) else str(node)

    class Sink(rdflib.Graph):
        def add(self, triple: Any) -> Any:
            subject, property, value = triple
            if meaning := rdf.MEANINGS.get(str(property)):
                graph.add(plain(subject), meaning, plain(value), getattr(value, "language", None) or "")
            elif isinstance(value, rdflib.Literal):
                graph.unread.setdefault(plain(subject), intern(str(property)))
            return self

    with file.text() as stream:
        try:
            if names.suffix(file.path) == ".nt":  # Only this parser takes a line at a time.
                W3CNTriplesParser(NTGraphSink(Sink())).parse(stream)
            else:
                Sink().parse(data=stream.read(), format="turtle", publicID=file.path.resolve().as_uri())
        except (
            SyntaxError,
            rdflib.exceptions.Error,
            LookupError,
            AssertionError,
            AttributeError,  # At a variable, such as ?x.
            RecursionError,
            ValueError,
        ) as error:
            if isinstance(error, UnicodeError | ConceptMatchError):
                raise
            line = f", line {error.lines + 1}" if hasattr(error, "lines") else ""
            cause = getattr(error, "_why", None) or re.sub(r"\s+", " ", str(error))[:120]
            raise ConceptMatchError(
                f"{file.name}{line}: this is not valid Turtle ({cause}). Is the file cut short?"
            ) from None
    return graph.release(file)
