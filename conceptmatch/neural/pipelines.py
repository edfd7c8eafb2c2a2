"""The user's spaCy models, which give parts of speech and word vectors."""

from functools import cache
from importlib import import_module
from typing import Any

from conceptmatch.errors import ConceptMatchError, missing_extra


@cache
def pipeline(name: str) -> Any:
    remedy = f"python -m spacy download {name}"
    try:
        spacy = import_module("spacy")
    except ImportError:
        raise ConceptMatchError(f"{missing_extra(f'The model {name}', 'spacy')} and then: {remedy}") from None
    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])
    except OSError:
        raise ConceptMatchError(f"The spaCy model {name} is not installed. Run: {remedy}") from None


def parts_of_speech(name: str, sentences: list[list[str]]) -> list[list[str]]:
    nlp, doc = pipeline(name), import_module("spacy.tokens").Doc
    tagged = nlp.pipe((doc(nlp.vocab, words) for words in sentences), batch_size=128)
    tags = [[token.tag_ or token.pos_ for token in sentence] for sentence in tagged]
    if tags and not any(map(any, tags)):
        raise ConceptMatchError(f"The spaCy model {name} gives no parts of speech. Try en_core_web_sm.")
    return tags
