"""Damaged files of every format give a result or a ConceptMatchError, never anything else."""

import json
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from conceptmatch import (
    Annotator,
    ConceptMatchError,
    Grounder,
    Ontology,
    count,
    detect_assertions,
    evaluate,
    load,
    read_documents,
    write_annotations,
)
from conceptmatch.formats.reading import read_gold, read_predictions
from tests.formats.test_corpora import KNOWTATOR as PROJECT
from tests.formats.test_corpora import LAYOUTS
from tests.formats.test_exports import EXPORTS
from tests.formats.test_gold import KNOWTATOR
from tests.formats.test_reading import JATS, PUBMED
from tests.formats.test_writing import RESULTS
from tests.ontology.test_ontology import FILES

pytestmark = pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")

ROUNDS = 300
PIECES = [
    b"",
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b"\t",
    b'"',
    b"\\",
    b";",
    b"|",
    b"-1",
    b"0",
    b"9" * 30,
    "²".encode(),
]
PIECES += [
    b"null",
    b"[]",
    b"{}",
    b"[[]]",
    b"true",
    b"1e999",
    b'"x"',
    b"<a/>",
    b"&x;",
    b"&#0;",
    b"\\ud800",
    b"[" * 2000,
]
TOKEN = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|<(\w+)[^<>]*>[^<>]*</\1>|\w+|.', re.DOTALL)


def damaged(content, seed):
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 2)):
        start, end = rng.choice([token.span() for token in TOKEN.finditer(content)] or [(0, 0)])
        other = rng.choice([token[0] for token in TOKEN.finditer(content)] or [b""])
        rest = content[end:] if rng.random() < 0.9 else b""
        content = content[:start] + rng.choice([rng.choice(PIECES), other]) + rest
    return content


def survives(path, *readers, rounds=ROUNDS):
    original = path.read_bytes()
    for seed in range(rounds):
        path.write_bytes(damaged(original, seed))
        for reader in readers:
            with suppress(ConceptMatchError):
                yield from reader(path)


def sound(documents):
    spans = [(span, d.text) for d in documents for m in d.mentions for span in m.spans]
    return all(isinstance(d.text, str) for d in documents) and all(
        0 <= start < end and (not text.strip() or end <= len(text)) for (start, end), text in spans
    )


@pytest.mark.parametrize("name", ["o.tsv", "o.jsonl", "o.xml", "o.json", "o.pubtator", "d 1.ann"])
def test_what_we_write(tmp_path, name):
    format, path = ("brat", tmp_path) if name.endswith(".ann") else (None, tmp_path / name)
    write_annotations(RESULTS, path, format=format)
    documents = list(survives(tmp_path / name, read_documents, read_gold, read_predictions))
    assert documents
    assert sound(documents)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pxml", PUBMED),
        ("a.nxml", JATS),
        ("a.xml", KNOWTATOR),
        ("a.csv", 'id,title,abstract\n1,"a, b",c\n2,d,"e\nf"\n'),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"title": "b", "abstract": "c"}\n'),
        ("a.txt", EXPORTS["pubmed.txt"]),
        ("a.txt", EXPORTS["abstract.txt"]),
        ("a.xml", PROJECT.replace('"4"', '"6"').replace('"14">mast', '"13">β')),
        ("a.tsv", LAYOUTS["blocks"]["g.tsv"]),
        ("a.tsv", LAYOUTS["texts in the rows"]["g.tsv"]),
        ("a.tsv", "6:13\tCL:1\tβ cells\n"),
    ],
    ids=lambda value: value[:12],
)
def test_what_we_only_read(tmp_path, name, content):
    (tmp_path / "a.txt").write_bytes("α and β cells".encode())
    (tmp_path / name).write_bytes(content.encode())
    documents = list(survives(tmp_path / name, read_documents, read_gold))
    assert documents
    assert sound(documents)


@pytest.mark.parametrize("name", ["a.html", "a.jsonl", "a.pubtator", "a.pdf", "a.docx"])
def test_letters_and_passages(tmp_path, name):
    letters = pytest.importorskip("tests.formats.test_letters")
    page = [*letters.lines(f"{letters.LONG} hypo-", "tonia12", "- a"), (300, 672, "b", 8)]
    markup = '<h1>a<sup>1</sup></h1><p style="display:none">b<table><td>c&amp;<br>d</table><pre> e</pre>'
    contents = {
        "a.html": f'<!doctype html><meta charset="utf-8">{markup}'.encode(),
        "a.jsonl": json.dumps({"title": "<i>a</i>", "abstract": markup}).encode(),
        "a.pubtator": b"1|t|a b\n1|a|\n1\t2\t3\tb\tX\tX:1\n\n1|t|c\n1|a|d\n1\t0\t1\tc\tX\tX:1\n",
        "a.pdf": letters.pdf(page, page),
        "a.docx": letters.word(f"<w:p>{letters.run('a')}</w:p>"),
    }
    (tmp_path / name).write_bytes(contents[name])
    rounds = 15 if name == "a.docx" else 100
    documents = list(survives(tmp_path / name, read_documents, read_gold, rounds=rounds))
    assert documents or name == "a.docx"  # A zip has checksums.
    assert sound(documents)
    for d in documents:
        for offsets in d.pages, getattr(d.text, "blocks", ()), getattr(d.text, "marks", ()):
            assert [0, *offsets, len(d.text)] == sorted([0, *offsets, len(d.text)])


@pytest.mark.parametrize("name", [*FILES, "xo.xml"])
def test_ontologies(tmp_path, name):
    tokens = '<synonym><token id="X:1" canonical="a"><variant base="a"/><variant base="b"/></token></synonym>'
    (tmp_path / name).write_bytes(FILES.get(name, tokens).encode())
    concepts = list(survives(tmp_path / name, lambda path: Ontology(path).concepts))
    assert concepts
    strings = [s for c in concepts for s in (c.id, c.name, c.namespace, *c.parents, *sum(c.synonyms, ()))]
    assert all(isinstance(string, str) for string in strings)


TERMS = {"X:1": "cell", "X:2": "neuron", "X:4": "lymphocyte"}
TEXT = "Nix cell. No neurons or CD4+ lymphocytes."
STORED = Path(__file__).parents[1] / "stored"
# What people edit by hand and give back, each with its use.
EDITED = {
    "corrections.csv": (
        (STORED / "corrections-2.csv").read_bytes(),
        lambda path: load(TERMS, corrections=path).annotate(TEXT),
    ),
    "learned.csv": (
        b"action,text,id,before,right\nadd,nix,X:1,,1\nsuppress,cell,,nix,2\n",
        lambda path: Annotator(TERMS, learned=path).annotate(TEXT),
    ),
    "preset.toml": (
        b'format_version = 1\nextends = "general"\nmin_length = 2\nexclude = ["a"]\nsigns = true\n',
        lambda path: Annotator(TERMS, preset=path).annotate(TEXT),
    ),
    "cues.csv": (
        b"cue,kind,role,reach\n(nix|zero) #,negated,before,word\n*,,off,\nno,negated uncertain,,\n",
        lambda path: detect_assertions(TEXT, [(4, 8)], cues=path),
    ),
    "mapped.csv": (
        b"label,mapped_id,mapped_name,mapped_rank,mapped_text,verdict,new_id,rejected_ids\n"
        b"a,X:1,cell,1,a,accept,,X:2|X:4\nb,X:2,neuron,1,b,,X:1;X:4,\n",
        lambda path: Grounder(TERMS, corrections=path).ground("a"),
    ),
    "found.tsv": (
        b"document\tstart\tend\tid\tname\ttext\tspans\tnegated\tsentence\n"
        b"a\t0\t9\tX:1\tcell\tcell\t0 1;8 9\tfalse\tA.\na\t10\t12\tX:2\tb\tb\t\tfalse\tA.\n",
        lambda path: [count(path), count(path, pairs="sentence")],
    ),
    "patients.csv": (
        b"patient,hpo_ids\nP1,X:1; X:2\nP2,\n",
        lambda path: [evaluate(path, {"P1": ["X:1"]})],
    ),
}


@pytest.mark.parametrize("name", EDITED)
def test_what_people_edit(tmp_path, name):
    content, use = EDITED[name]
    (tmp_path / name).write_bytes(content)
    assert len(use(tmp_path / name))
    assert list(survives(tmp_path / name, use, rounds=80))


def test_any_byte_of_a_zip_may_be_wrong(tmp_path):
    path = tmp_path / "gold.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.txt", "cell")
        archive.writestr("a.ann", "T1\tX:1 0 4\tcell")
    original, read = path.read_bytes(), []
    for at in range(len(original)):
        path.write_bytes(original[:at] + b"\x7e" + original[at + 1 :])
        with suppress(ConceptMatchError):
            read += read_gold(path)
    assert {(document.text, document.mentions[0].id) for document in read} == {("cell", "X:1")}


def test_a_parquet_file_with_damaged_text(tmp_path):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    path = tmp_path / "notes.parquet"
    pd.DataFrame({"text": ["a cell"]}).to_parquet(path, compression=None)
    path.write_bytes(path.read_bytes().replace(b"a cell", b"a c\xffll"))
    with pytest.raises(ConceptMatchError, match=r"notes\.parquet, line 2: a cell cannot be read"):
        list(read_documents(path))
