"""What our own routes take and give. The OpenAPI description follows from these."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from conceptmatch.documents import Text
from conceptmatch.errors import ConceptMatchError

Words = Annotated[str, Field(max_length=2000)]
Offset = Annotated[int, Field(ge=0)]


class _Body(BaseModel):
    # Only a string with a limit is checked to be Unicode, without lone surrogates.
    model_config = ConfigDict(extra="forbid", str_max_length=2**31)


class _Chosen(_Body):
    vocabularies: tuple[str, ...] = Field(default=(), description="Their names. By default, all.")


class _Lookup(_Chosen):
    find_all_matches: bool = Field(
        default=False, description="Also report matches inside others of one vocabulary."
    )


class Annotate(_Lookup):
    """Give either `text` or `texts`."""

    text: str | None = None
    texts: list[str] | None = Field(default=None, max_length=10_000)
    assertions: bool | None = Field(default=None, description="By default, as the server was started.")


class Ground(_Chosen):
    """Give either `text` or `texts`."""

    text: Words | None = None
    texts: list[Words] | None = Field(default=None, max_length=1000)
    top: int = Field(default=5, ge=1, le=100)
    context: str | None = Field(default=None, description="The document around the strings.")


class Explain(_Chosen):
    text: str = Field(max_length=5000)
    id: str | None = Field(default=None, description="A concept that you expected, or did not.")


class Document(_Body):
    id: Words = "text"
    text: str
    blocks: list[Offset] = Field(default=[], description="Where a title, heading or cell ends.")
    marks: list[Offset] = Field(default=[], description="Where each citation mark starts and ends.")

    def marked(self) -> Text:
        for edges in self.blocks, self.marks:
            if edges != sorted(edges) or any(edge > len(self.text) for edge in edges[-1:]):
                raise ConceptMatchError("blocks and marks must be offsets of the text, in rising order.")
        return Text(self.text, self.blocks, self.marks)


class Review(_Lookup):
    document: Document


class Details(Review):
    spans: list[tuple[Offset, Offset]]
    id: Words


class Corpus(_Lookup):
    documents: list[Document] = Field(min_length=1, max_length=10_000)


class Export(Corpus):
    format: Literal["csv", "tsv", "xlsx", "brat", "bioc-xml", "bioc-json"]


class Edited(_Body):
    old: str = Field(description="The text before the edit.")
    document: Document


class Decision(_Body):
    """Give `document` and `spans` or, if the scope is not `here`, just `text`."""

    verdict: Literal["accept", "reject", "change", "add"]
    scope: Literal["here", "matches", "everywhere"] = "here"
    document: Document | None = None
    spans: list[tuple[Offset, Offset]] = Field(default=[], max_length=2)
    text: Words = ""
    id: Words
    new_id: Words = Field(default="", description="The right concept, for a change.")
    new_text: Words = Field(default="", description="The right words, for a change.")
    new_status: list[Words] = Field(
        default=[], max_length=10, description="affirmed, or negated and its kin."
    )


class Assertion(BaseModel):
    negated: bool
    uncertain: bool
    historical: bool
    hypothetical: bool
    other_person: bool
    negated_cue: str
    uncertain_cue: str
    historical_cue: str
    hypothetical_cue: str
    other_person_cue: str


class Annotation(BaseModel):
    """Offsets count code points from 0, end exclusive."""

    start: int
    end: int
    id: str
    name: str
    text: str
    spans: list[tuple[int, int]]
    synonym: str
    scope: str
    rule: str
    score: float | None
    assertion: Assertion | None
    source: str


class Annotations(BaseModel):
    annotations: list[Annotation]


class AnnotatedMany(BaseModel):
    results: list[Annotations]


class Candidate(BaseModel):
    id: str
    name: str
    synonym: str
    score: float
    source: str


class Grounded(BaseModel):
    candidates: list[Candidate]


class GroundedMany(BaseModel):
    results: list[Grounded]


class Explanation(BaseModel):
    explanations: dict[str, str] = Field(description="By vocabulary.")


class Synonym(BaseModel):
    text: str
    scope: str


class Ancestor(BaseModel):
    id: str
    name: str
    distance: int


class Concept(BaseModel):
    id: str
    name: str
    definition: str
    xrefs: list[str]
    iri: str
    alt_ids: list[str]
    replaced_by: list[str]
    synonyms: list[Synonym]
    ancestors: list[Ancestor]
    obsolete: bool
    source: str


class Error(BaseModel):
    errors: list[str]
    status: int
