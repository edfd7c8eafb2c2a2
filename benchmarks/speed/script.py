"""What a user would write in our place: `python -m benchmarks.speed.script PEER VOCABULARY XML.gz OUT`.

It imports nothing of conceptmatch. The vocabulary is an OBO file, or for FastHPOCR its own index.
"""

import gzip
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from lxml import etree

# From a text to each match's start, end, and id with its name.
Finder = Callable[[str], Iterable[tuple[int, int, str]]]


def _terms(path: str) -> list[tuple[str, str, str]]:
    """Each name and exact synonym, with its id and name."""
    data = Path(path).read_bytes()
    terms = []
    for stanza in (gzip.decompress(data) if path.endswith(".gz") else data).decode().split("\n[Term]\n")[1:]:
        id, name = (f"\n{stanza}".partition(f"\n{tag}: ")[2].partition("\n")[0] for tag in ("id", "name"))
        if name and "is_obsolete: true" not in stanza:
            quoted = (rest.partition('" ') for rest in stanza.split('\nsynonym: "')[1:])
            terms += [
                (name, id, name),
                *((text, id, name) for text, _, scope in quoted if scope.startswith("EXACT")),
            ]
    return terms


def _ahocorasick(path: str) -> Finder:
    from ahocorasick_rs import AhoCorasick, MatchKind

    labels = {text.lower(): f"{id}\t{name}" for text, id, name in reversed(_terms(path)) if text}
    automaton, found = AhoCorasick(list(labels), MatchKind.LeftmostLongest), list(labels.values())
    return lambda text: [
        (start, end, found[pattern])
        for pattern, start, end in automaton.find_matches_as_indexes(text.lower())
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
    ]


def _gilda(path: str) -> Finder:
    gilda, normalize = import_module("gilda"), import_module("gilda.process").normalize
    terms = [
        gilda.Term(normalize(text), text, "X", id, name, "name" if text == name else "synonym", "x")
        for text, id, name in _terms(path)
        if normalize(text).strip()
    ]
    grounder, annotate = gilda.Grounder(terms), import_module("gilda.ner").annotate
    # Its models of word senses know only its own lexicon's ids, and it would download them.
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}
    return lambda text: [
        (a.start, a.end, f"{a.matches[0].term.id}\t{a.matches[0].term.entry_name}")
        for a in annotate(text, grounder=grounder)
    ]


def _fasthpocr(path: str) -> Finder:
    annotator = import_module("FastHPOCR.HPOAnnotator").HPOAnnotator(path)
    return lambda text: [
        (a.startOffset, a.endOffset, f"{a.hpoUri}\t{a.hpoLabel}") for a in annotator.annotate(text)
    ]


PEERS: dict[str, Callable[[str], Finder]] = {
    "ahocorasick-rs": _ahocorasick,
    "gilda": _gilda,
    "FastHPOCR": _fasthpocr,
    "nothing": lambda _: lambda _: (),
}


def main(peer: str, vocabulary: str, source: str, output: str) -> None:
    find = PEERS[peer](vocabulary)
    with gzip.open(source) as stream, Path(output).open("w", encoding="utf-8") as out:
        for _, article in etree.iterparse(stream, tag="PubmedArticle"):
            pmid = article.findtext("MedlineCitation/PMID")
            parts = article.iter("ArticleTitle", "AbstractText")
            text = " ".join("".join(part.itertext()) for part in parts)
            out.writelines(
                f"{pmid}\t{start}\t{end}\t{label}\t{text[start:end]}\n" for start, end, label in find(text)
            )
            article.clear()
            if article.getprevious() is not None:
                del article.getparent()[0]


if __name__ == "__main__":
    main(*sys.argv[1:])
