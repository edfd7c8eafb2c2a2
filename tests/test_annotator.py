"""The `Annotator`, its parameters, its results and its saved index."""

import pickle
import subprocess
import sys
from itertools import count, islice

import pytest

from conceptmatch import Annotator, ConceptMatchError, System
from conceptmatch.io import container
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.text import english
from conceptmatch.text.sentences import split_sentences

TERMS = {"CL:1": "melanocyte", "CL:2": ["mast cell", "mastocyte"], "CL:3": "cell", "GO:1": "rod cell"}
OBO = """format-version: 1.2
data-version: 2026-01-01
ontology: demo

[Term]
id: X:1
name: mast_cell
namespace: cells
synonym: "labrocyte" EXACT []
synonym: "histaminocyte" NARROW []
is_a: X:2

[Term]
id: X:2
name: cell
namespace: cells

[Term]
id: Y:3
name: old cell
namespace: other
is_obsolete: true

[Term]
id: Y:4
name: organ
namespace: other
"""


@pytest.fixture
def obo(tmp_path):
    (tmp_path / "demo.obo").write_text(OBO, encoding="utf-8")
    return tmp_path / "demo.obo"


def texts(source, text, **parameters):
    return [a.text for a in Annotator(source, **parameters).annotate(text)]


def test_an_annotation_says_what_matched():
    annotator = Annotator(TERMS)
    first, second = annotator.annotate("🧬 Melanocytes and mastocytes")
    assert (first.start, first.end, first.text, first.spans) == (2, 13, "Melanocytes", ((2, 13),))
    assert (second.id, second.name, second.synonym, second.scope) == (
        "CL:2",
        "mast cell",
        "mastocyte",
        "exact",
    )
    assert isinstance(annotator, System)


def test_a_result_is_an_immutable_sequence():
    annotator = Annotator(TERMS)
    found = annotator.annotate("cell, mast cell, rod and cone cells")
    expected = list(found)
    annotator.annotate("melanocyte " * 3000)
    assert (found[-1], list(found[1:]), list(found[::-1])) == (expected[-1], expected[1:], expected[::-1])
    assert pickle.loads(pickle.dumps(found)) == found == expected
    with pytest.raises(IndexError):
        found[len(found)]
    with pytest.raises(AttributeError):
        found[0].start = 1


@pytest.mark.parametrize("text", ["", "Cells, cell, cells, é\ud800 rod and cone cells, mast\ncell"])
def test_the_frame_holds_the_same_as_the_objects(text):
    found = Annotator(TERMS).annotate(text)
    frame = found.to_pandas()
    for column in "start", "end", "id", "name", "text", "synonym", "scope", "rule":
        assert frame[column].tolist() == [getattr(a, column) for a in found]
    assert frame.gap_start.dropna().tolist() == [a.spans[0][1] for a in found if len(a.spans) == 2]


@pytest.mark.parametrize("jobs", [1, 2])
def test_annotate_many_is_lazy_and_in_order(jobs):
    endless = ("cell " * n for n in count())
    assert [len(found) for found in islice(Annotator(TERMS).annotate_many(endless, jobs), 50)] == list(
        range(50)
    )


def test_the_callers_sentences_replace_ours():
    annotator, text = Annotator(TERMS), "é mast. Cell; mast cell"
    assert [a.text for a in annotator.annotate(text)] == ["Cell", "mast cell"]
    assert [a.text for a in annotator.annotate(text, [(19, 23), (0, 12)])] == ["mast. Cell", "cell"]
    assert not annotator.annotate(text, [])
    with pytest.raises(ConceptMatchError, match="no span"):
        annotator.annotate(text, [(0, 99)])


@pytest.mark.parametrize(
    "sentences",
    [
        ["We cut the stem.", "Cell counts fell!", "mRNA rose."],
        ["Smith et al. (2004) grew E. coli, e.g. in Fig. 2A, at 37.5 C.", "It lived."],
        ["Give vitamin K.", "Mice with S. Typhimurium died (Mus sp. too)."],
        ["Title", "A wrapped\r\nline, “quoted.”", "Next"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences).replace("Title ", "Title\r\n\r\n")
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("binding", "bind"),
        ("Mice", "Mouse"),
        ("GANGLIA", "GANGLION"),
        ("neuroepithelia", "neuroepithelium"),
        ("oligonucleotides", "oligonucleotide"),
        ("kinases", "kinase"),
        ("apoptosis", "apoptosis"),
        ("Abcg8", "Abcg8"),
        ("was", "was"),
    ],
)
def test_lemmas(word, lemma):
    assert english.lemma(word) == lemma


def test_choosing_concepts_and_synonyms(obo):
    text = "mast cell, labrocyte, histaminocyte, organ"
    assert texts(obo, text, namespace="other") == texts(obo, text, id_prefix="Y") == ["organ"]
    assert texts(obo, text, root="X:2", synonyms="none") == ["mast cell"]
    assert texts(obo, text, synonyms=["NARROW"], exclude_ids="Y:4") == ["mast cell", "histaminocyte"]
    assert texts(obo, text, exclude=["mast cell", "Organ"]) == ["cell", "labrocyte", "organ"]
    assert texts(obo, text, min_length=6) == ["mast cell", "labrocyte"]


def test_obsolete_concepts_hide_matches_only_in_the_faithful_preset(obo):
    assert texts(obo, "old cell", preset="conceptmapper") == []
    assert texts(obo, "old cell") == ["cell"]


def test_the_users_own_stemmer_stop_words_and_strategy():
    def reversed_pairs(tokens, entries):
        for k in range(len(tokens) - 1):
            yield from ((k, k + 1, entry) for entry in entries.get((tokens[k + 1], tokens[k]), ()))

    assert texts(TERMS, "melanoma", stemmer=lambda word: word[:5]) == ["melanoma"]
    assert texts(TERMS, "mast Big cell", stop_words={"BIG"}) == ["mast Big cell"]
    assert texts(TERMS, "a cell. Mast; Cells mast", search_strategy=reversed_pairs) == ["Cells mast"]
    with pytest.raises(ConceptMatchError, match="must yield"):
        texts(TERMS, "cell", search_strategy=lambda tokens, entries: [(0, 5, entries["cell",][0])])


def test_a_stemmer_that_fails_once_leaves_the_annotator_whole():
    failures = [KeyError()]

    def stemmer(word):
        if word == "boom" and failures:
            raise failures.pop()
        return word

    annotator = Annotator(TERMS, stemmer=stemmer)
    with pytest.raises(KeyError):
        annotator.annotate("boom mast cell")
    assert [a.id for a in annotator.annotate("mast cell boom")] == ["CL:2"]


def test_conceptmappers_own_spellings():
    settings = Annotator(TERMS, case_match="digitfold", search_strategy="SkipAnyMatch").settings
    assert (settings["case_match"], settings["search_strategy"]) == ("fold_digit", "skip_any")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"stemer": "porter"}, "'stemer'.*search_strategy, case_match, stemmer"),
        ({"stemmer": "snowball"}, "none, porter, lemma"),
        ({"synonyms": ["exakt"]}, "exact, all, .*narrow"),
        ({"find_all_matches": "maybe"}, "true, false"),
        ({"min_length": -1}, "whole number"),
        ({"namespace": "cell"}, "cells, other"),
        ({"preset": "generall"}, "conceptmapper.*general"),
        ({"min_length": 50}, "dictionary is empty"),
        ({"gaps": True}, "ConceptMapper-style parameter 'gaps'"),
    ],
)
def test_a_mistake_lists_what_is_valid(obo, parameters, message):
    with pytest.raises(ConceptMatchError, match=message):
        Annotator(obo, **parameters)


def test_limits_are_named_and_can_be_raised(monkeypatch):
    long = {"X:1": "word " * 1001}
    with pytest.raises(ConceptMatchError, match=r"X:1.*1,000 tokens.*CONCEPTMATCH_MAX_ENTRY_TOKENS"):
        Annotator(long)
    monkeypatch.setenv("CONCEPTMATCH_MAX_ENTRY_TOKENS", "2000")
    assert len(Annotator(long).annotate(long["X:1"])) == 1
    with pytest.raises(ConceptMatchError, match="100,000,000 characters"):
        Annotator(TERMS).annotate(" " * 100_000_001)


def test_preset_files(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfextends = "conceptmapper"\r\nStemmer = "none"\r\nexclude = ["a b"]\r\n')
    settings = presets.resolve(AnnotatorSettings, path, {"min_length": 5})
    assert (settings.stemmer, settings.tokenizer, settings.min_length) == ("none", "conceptmapper", 5)
    path.write_text(presets.to_toml(settings), encoding="utf-8")
    assert presets.resolve(AnnotatorSettings, path, {}) == settings
    for content, message in ("stemmer = none", "line 1"), ("format_version = 2", "Upgrade"):
        path.write_text(content, encoding="utf-8")
        with pytest.raises(ConceptMatchError, match=rf"mine\.toml.*{message}"):
            Annotator(TERMS, preset=path)


@pytest.mark.parametrize("parameters", [{}, {"preset": "conceptmapper"}, {"search_strategy": "skip_any"}])
def test_an_index_survives_saving_and_pickling(obo, tmp_path, parameters):
    annotator, text = Annotator(obo, **parameters), "Mast cells and labrocytes, organs"
    annotator.save(tmp_path / "index")
    loaded = Annotator.load(tmp_path / "index")
    loaded.save(tmp_path / "index")
    for copy in loaded, pickle.loads(pickle.dumps(loaded)):
        assert copy.annotate(text) == annotator.annotate(text) != []
        assert (copy.settings, copy.ontology_version) == (annotator.settings, "2026-01-01")


def test_a_damaged_or_newer_index_says_so(tmp_path):
    path = tmp_path / "index"
    Annotator(TERMS).save(path)
    whole, at = path.read_bytes(), len(container.MAGIC)
    flipped = [whole[:k] + bytes([whole[k] ^ 1]) + whole[k + 1 :] for k in range(at + 4, len(whole), 211)]
    for content in b"", whole[:25], whole[:-1], whole + b"\0", *flipped:
        path.write_bytes(content)
        with pytest.raises(ConceptMatchError, match="damaged"):
            Annotator.load(path)
    path.write_bytes(whole[:at] + b"\x63" + whole[at + 1 :])
    with pytest.raises(ConceptMatchError, match=r"format 99.*Upgrade"):
        Annotator.load(path)
    with pytest.raises(ConceptMatchError, match="your own stemmer"):
        Annotator(TERMS, stemmer=str.lower).save(path)


def test_annotating_loads_no_heavy_library():
    code = (
        "import sys; from conceptmatch import Annotator;"
        "Annotator({'X': 'cell'}, stemmer='lemma').annotate('cells');"
        "print(*sys.modules.keys() & {'pandas', 'matplotlib', 'nltk', 'spacy', 'torch'})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
