"""Tables made from columns, held against those that `csv`, `json` and Arrow make of objects."""

import csv
import json
import random

import pandas as pd
import pytest

from conceptmatch import Annotation, Annotations, Annotator, ConceptMatchError, Document, write_annotations
from conceptmatch.annotations import Assertion
from conceptmatch.documents import Section, Text, covered_text
from conceptmatch.formats import writing
from conceptmatch.formats.output.shape import Shape
from conceptmatch.io.tables import FORMATS, write_rows

ALPHABET = "ab  ,\t\r\n\"'\\=+-@\0\x1f\x7f\x85\xa0é\u2003\u3000한\ud800😀"
ALL = "sentence, section,synonym RULE,score,iri"


def random_results(seed):
    rng = random.Random(seed)

    def string(longest=4):
        return "".join(rng.choices(ALPHABET, k=rng.randint(0, longest)))

    for _ in range(12):
        text, annotations = string(rng.choice([0, 12, 1200])), []
        for _ in range(rng.randint(0, 5) * (len(text) > 4)):
            a, b, c, d = sorted(rng.sample(range(len(text) + 1), 4))
            spans = rng.choice([((a, d),), ((a, b),), ((a, b), (c, d))])
            cues = [rng.choice(["", string()]) for _ in range(5)]
            score = rng.choice([None, 1000.0, rng.random() / 10**7])
            labels = string(), string(), covered_text(text, spans), spans, string(), "", string()
            said = Assertion(*map(bool, cues), *cues)
            annotations.append(Annotation(a, spans[-1][1], *labels, score, said, "s" + string()))
        yield Document(string(), text, fields=(("age", string()),)), Annotations.of(text, annotations)


@pytest.mark.parametrize("format", FORMATS)
def test_columns_give_what_objects_give(tmp_path, monkeypatch, format):
    if format == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    monkeypatch.setattr(writing, "BATCH_CHARS", 3000)
    ours, plain = tmp_path / f"ours.{format}", tmp_path / f"plain.{format}"
    shape = Shape(True, True, ("synonym", "rule", "score"), ("age",))
    for seed in range(3 if format == "xlsx" else 30):
        results = sorted(random_results(seed), key=lambda result: not result[1])
        write_annotations(results, ours, columns=shape.extra)
        rows = [
            [
                *(d.id, a.start, a.end, a.id, a.name, a.text),
                a.spans if format == "jsonl" else ";".join(f"{s} {e}" for s, e in a.spans if a.spans[1:]),
                *(a.source, *a.assertion, a.synonym, a.rule, a.score, d.fields[0][1]),
            ]
            for d, found in results
            for a in found
        ]
        write_rows(plain, shape.types(), rows)
        if format == "jsonl":
            objects = [dict(zip(shape.types(), row, strict=True)) for row in rows]
            objects = [{k: v for k, v in row.items() if k != "spans" or v[1:]} for row in objects]
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects)
            assert ours.read_bytes() == lines.encode(errors="backslashreplace")
        elif format in ("xlsx", "parquet"):
            read = pd.read_excel if format == "xlsx" else pd.read_parquet
            pd.testing.assert_frame_equal(read(ours), read(plain))
        else:
            assert ours.read_bytes() == plain.read_bytes()


def test_json_has_a_score_only_where_there_is_one(tmp_path):
    found = [Annotation(n, n + 1, "X:1", "x", "x", ((n, n + 1),), score=s) for n, s in enumerate([0.5, None])]
    write_annotations([("d", Annotations.of("xx", found))], tmp_path / "o.jsonl")
    rows = map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())
    assert [row.get("score", "none") for row in rows] == [0.5, "none"]


def test_a_plain_list_is_written_as_it_is(tmp_path):
    three = Annotation(0, 5, "X:1", "x", "own text", ((0, 1), (2, 3), (4, 5)))
    last = Annotation(4, 5, "X:2", "y", "c", ((4, 5),))
    results = [(Document("d"), [last, three]), ("e", []), ("f", Annotations.of("a b c", [last]))]
    write_annotations(results, tmp_path / "o.tsv")
    assert (tmp_path / "o.tsv").read_text().splitlines()[1:] == [
        "d\t4\t5\tX:2\ty\tc\t",
        "d\t0\t5\tX:1\tx\town text\t0 1;2 3;4 5",
        "f\t4\t5\tX:2\ty\tc\t",
    ]


def test_offsets_past_the_text_read_nothing_beyond_it(tmp_path):
    found = Annotations.of("ab", [Annotation(1, 10**9, "X:1", "x", "b", ((1, 10**9),))])
    write_annotations([("d", found), ("e", Annotations.of("secret", []))], tmp_path / "o.tsv")
    assert (tmp_path / "o.tsv").read_text().splitlines()[1] == "d\t1\t1000000000\tX:1\tx\tb\t"


def test_every_extra_column(tmp_path):
    terms = ['CL:0000097\nname: mast cell\nsynonym: "mastocyte" EXACT []', "CL:2\nname: T cell"]
    (tmp_path / "cl.obo").write_text("".join(f"[Term]\nid: {t}\n" for t in [*terms, "CL:3\nname: B cell"]))
    annotator = Annotator(tmp_path / "cl.obo")
    text = Text("β mastocytes None. T and B cells grew. Done.", [12])
    sections, fields = (Section("title", 0, 12), Section("abstract", 13, 44)), (("ID", "7"), ("age", "03"))
    results = [(Document("d", text, sections=sections, fields=fields), annotator.annotate(text))]
    write_annotations(results, tmp_path / "o.tsv", columns=ALL, ontology=annotator.ontology)
    rows = list(csv.DictReader((tmp_path / "o.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert list(rows[0].items())[7:] == [
        ("sentence", "β mastocytes"),
        ("section", "title"),
        ("synonym", "mastocyte"),
        ("rule", ""),
        ("score", ""),
        ("iri", "http://purl.obolibrary.org/obo/CL_0000097"),
        ("input_ID", "7"),
        ("age", "03"),
    ]
    assert list(rows[1].values())[7:11] == ["T and B cells grew.", "abstract", "T cell", "coordination"]


def test_an_endless_sentence_is_written_in_pieces():
    frame = pd.DataFrame({"note": ["a neuron, " * 450]})
    found = Annotator({"CL:1": "neuron"}).annotate_frame(frame, "note", columns="sentence")
    assert found["sentence"].str.len().tolist() == [2000] * 400 + [499] * 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "sentence,colour"}, "Unknown column 'colour'"),
        ({"columns": "iri"}, "needs the ontology"),
        ({"columns": "rule", "format": "pubtator"}, "no place for rule"),
        ({"patient_column": "mrn"}, "Only the format phenopacket"),
        ({}, "later results have"),
    ],
)
def test_nothing_is_dropped_without_a_word(tmp_path, monkeypatch, options, message):
    monkeypatch.setattr(writing, "BATCH_CHARS", 1)
    results = [(Document("d", fields=fields), Annotations.of("", [])) for fields in ((), (("age", "3"),))]
    with pytest.raises(ConceptMatchError, match=message):
        write_annotations(results, tmp_path / "o.tsv", **options)
    assert not list(tmp_path.iterdir())
