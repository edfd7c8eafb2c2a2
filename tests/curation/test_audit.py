"""An audit has a row per pair of words and concept, and its verdicts come back."""

import random
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from conceptmatch import Annotator, ConceptMatchError, Document, audit, load
from conceptmatch.curation.auditing import Audit
from conceptmatch.curation.passages import Edit, sentence_of
from conceptmatch.documents import Text
from tests.curation.test_corrections import call

TERMS = {"X:1": "cell", "X:2": "neuron", "X:3": "T cell"}
TEXTS = {f"d{n}": f"It began. Cell {n} is a cell, the\ncell. It ended." for n in range(20)} | {
    "e": "=A T cell and a neuron.",
    "f": "",
}


@pytest.fixture(scope="module")
def annotator():
    return Annotator(TERMS)


def test_rows_have_counts_and_sentences_of_different_documents(annotator):
    table = audit(annotator, TEXTS)
    first = table.iloc[0]
    assert first[["text", "id", "verdict", "mentions", "documents"]].tolist() == ["cell", "X:1", "", 60, 20]
    ids = first["examples_from"].split(" | ")
    assert len(set(ids)) == 5 and ids != list(TEXTS)[:5]
    assert [first[f"example_{n + 1}"] for n in range(5)] == [
        f"Cell {id[1:]} is a cell, the cell." for id in ids
    ]
    assert sorted(table["text"]) == ["T cell", "cell", "neuron"]
    assert table.equals(audit(annotator, (Document(*item) for item in TEXTS.items())))
    assert audit(annotator, list(TEXTS.values()))["mentions"].equals(table["mentions"])
    assert audit(annotator, []).empty


def test_verdicts_come_back_and_are_never_overwritten(annotator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    annotator.save("x.index")
    Path("texts").mkdir()
    for id, text in TEXTS.items():
        Path("texts", f"{id}.txt").write_text(text)
    for output in "texts/earlier.csv", "audit.xlsx", "audit.xlsx":
        call("audit", "-d", "x.index", "texts", "-o", output)
    book = openpyxl.load_workbook("audit.xlsx")
    rows = {row[0].value: row for row in book.active.iter_rows(min_row=2)}
    assert (rows["neuron"][8].data_type, rows["neuron"][5].value) == ("s", 1)
    rows["cell"][3].value, rows["neuron"][4].value = "accept", "X:1"
    book.save("audit.xlsx")
    found = load("x.index", corrections="audit.xlsx").annotate("Another T cell, a cell, a NEURON.")
    assert [(a.text, a.id) for a in found] == [("T cell", "X:3"), ("cell", "X:1"), ("NEURON", "X:1")]
    assert audit("x.index", ["texts"], "rest.csv", corrections="audit.xlsx")["text"].tolist() == ["T cell"]
    with pytest.raises(ConceptMatchError, match="--force"):
        call("audit", "-d", "x.index", "texts", "-o", "audit.xlsx")
    with pytest.raises(ConceptMatchError, match="force=True"):
        audit(annotator, TEXTS, "audit.xlsx")


def test_memory_does_not_grow_with_the_corpus(annotator):
    def peak(count):
        tracemalloc.start()
        Audit(annotator, (Document(str(n), f"A cell {n}. " + "and so on " * 2000) for n in range(count)))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(30)
    assert peak(600) < 1.5 * peak(60)


def test_a_sentence_ends_at_a_block_and_a_long_one_between_words():
    assert sentence_of(Text("Title\nA cell here\nNext", (5, 17)), 8, 12) == "A cell here"
    sentence = sentence_of("before " * 100 + "cell" + " after" * 100, 700, 704)
    assert len(sentence) < 410 and set(sentence.split()) == {"before", "cell", "after"}


def test_words_are_followed_through_an_edit():
    generator = random.Random(1)
    for _ in range(200):
        words = [f"w{n}" for n in range(12)]
        edited = [*words]
        for _ in range(3):
            at = generator.randrange(len(edited))
            edited[at : at + generator.randrange(2)] = generator.choice([[], ["new"], ["😀", "("]])
        old, new = " ".join(words), "  ".join(edited)
        for word in words:
            start = f"{old} ".index(f"{word} ")
            moved = Edit(old, new).moved((start, start + len(word)))
            assert (moved and new[slice(*moved)]) == (word if word in edited else None)
    assert Edit("a fever of long standing", "no fever here").moved((2, 7)) is None
