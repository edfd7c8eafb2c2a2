"""Awkward texts, in the formats whose own tools check a mention against its text."""

import json
import random
import re

import pytest

from conceptmatch import Annotation, Annotations, Document, write_annotations
from conceptmatch.annotations import Assertion
from conceptmatch.documents import covered_text
from conceptmatch.formats.reading import read_predictions

GAPS = [" ", " ", "\t", "\n", "\r\n", "\n\n", " \n ", "\x0c", "\u2028", " | "]
IDS = ["CL:1", "D008407", "two words", "50%", "http://example.org/a#b", "A:", ":a"]


def awkward(gapped=True):
    rng = random.Random(1)
    for n in range(60):
        text = rng.choice(["", *GAPS]) + "".join(
            rng.choice(["β", "cell"]) + rng.choice(GAPS) for _ in range(6)
        )
        words, annotations = [word.span() for word in re.finditer(r"\w+", text)], []
        for id in rng.sample(IDS, 2):
            k = rng.randrange(4)
            first, second, third = words[k : k + 3]
            spans = rng.choice([(first,), ((first[0], second[1]),), (first, third)][: 2 + gapped])
            annotations.append(Annotation(first[0], spans[-1][1], id, "x", covered_text(text, spans), spans))
        yield Document(str(n), text), Annotations.of(text, annotations)


def test_brat_lines_are_as_its_server_demands(tmp_path):
    write_annotations(results := list(awkward()), tmp_path, format="brat")
    for document, found in results:
        text = (tmp_path / f"{document.id}.txt").read_bytes().decode()
        lines = [
            line.split("\t") for line in (tmp_path / f"{document.id}.ann").read_text("utf-8").splitlines()
        ]
        assert text == document.text and len(lines) == 2 * len(found)
        for (_, entity, quote), (_, reference, _) in zip(lines[::2], lines[1::2], strict=True):
            assert quote == " ".join(text[int(a) : int(b)] for a, b in re.findall(r"(\d+) (\d+)", entity))
            assert re.fullmatch(r"Reference T\d \S+?:\S+", reference)
    read = {d.id: {(m.id, m.start, m.end) for m in d.mentions} for d in read_predictions(tmp_path)}
    assert read == {d.id: {(a.id, a.start, a.end) for a in found} for d, found in results}


@pytest.mark.parametrize("suffix", ["xml", "json"])
def test_bioc_passes_its_validator(tmp_path, suffix):
    bioc = pytest.importorskip("bioc", reason="needs the test extra")
    write_annotations(results := list(awkward()), path := tmp_path / f"o.{suffix}")
    with path.open("rb") as stream:
        bioc.validate(pytest.importorskip(f"bioc.bioc{suffix}").load(stream))
    assert [set(d.mentions) for d in read_predictions(path)] == [set(f.mentions()) for _, f in results]


@pytest.mark.parametrize("format", ["pubtator", "bioc_xml"])
def test_bconv_finds_every_mention_in_its_place(tmp_path, format):
    bconv = pytest.importorskip("bconv", reason="needs the test extra")
    results = list(awkward(gapped=format == "pubtator"))
    write_annotations(results, tmp_path / "o", format=format.replace("_", "-"))
    options = {} if format == "pubtator" else {"byte_offsets": False}
    entities = bconv.load(tmp_path / "o", fmt=format, **options).iter_entities()
    assert [(e.start, e.end) for e in entities] == [(a.start, a.end) for _, f in results for a in f]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("brat", "A1\tnegated T1\nA2\tsource T1 my_terms\n#1\tAnnotatorNotes T1\tnegated: no\n"),
        ("pubtator", "fever\tmy terms+negated\tHP:1\n"),
        ("bioc-xml", '<infon key="source">my terms</infon> <infon key="negated">true</infon>'),
        ("bioc-json", json.dumps({"other_person": "false", "negated_cue": "no"})[1:]),
        ("html", 'data-id="HP:1 · negated"'),
        ("html", "HP:1 Fever; negated: no; source: my terms"),
    ],
)
def test_every_format_carries_assertions_and_sources(tmp_path, format, expected):
    said = Assertion(negated=True, negated_cue="no")
    fever = Annotation(3, 8, "HP:1", "Fever", "fever", ((3, 8),), assertion=said, source="my terms")
    found = Annotations.of("No fever", [fever])
    write_annotations([("d", found)], tmp_path / "o", format=format)
    written = (tmp_path / ("o/d.ann" if format == "brat" else "o")).read_text("utf-8")
    assert expected in re.sub(r">\s+<", "> <", written)
    assert format == "html" or read_predictions(tmp_path / "o")[0].mentions == found.mentions()
