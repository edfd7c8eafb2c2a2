"""The tagger paper's protocol and its benchmark."""

import csv
import json

import pytest

from benchmarks.corpora import CORPORA, GO_BRANCHES
from benchmarks.neural import protocol
from benchmarks.neural.protocol import Token
from benchmarks.support.tasks import Task, pooled
from conceptmatch import Document, Mention, Ontology
from conceptmatch.neural.features import disguised
from conceptmatch.neural.gold import examples_of
from conceptmatch.ontology.concept import Concept, Release


def rewritten(text, *marks):
    mentions = [Mention.of(id, [(at := text.index(f), at + len(f)) for f in parts]) for id, *parts in marks]
    return protocol.rewrite(Document("d", text, tuple(mentions)))


def test_overlapping_annotations_give_a_copy_for_each_choice():
    marks = ("V", "vesicle"), ("VF", "vesicle formation"), ("M", "membrane"), ("MF", "membrane fusion")
    copies = rewritten("In vesicle formation and membrane fusion, it acts.", *marks)
    document = protocol.as_document("d", copies)
    assert document.text.split(" \n\n")[:-1] == [
        "In vesicle and membrane , it acts.",
        "In vesicle and membrane fusion, it acts.",
        "In vesicle formation and membrane , it acts.",
        "In vesicle formation and membrane fusion, it acts.",
    ]
    assert copies[2].labels[:5] == ["O", "VF", "VF", "O", "M"]
    assert [[id or "O" for id in e.ids] for e in examples_of([document])] == [c.labels for c in copies]


def test_a_discontinuous_annotation_loses_its_gap():
    (copy,) = rewritten("A lag in v/p formation.", ("X", "v", "formation"))
    assert (copy.words, copy.mentions) == (["A", "lag", "in", "v", "formation", "."], [("X", range(3, 5))])


def test_sentences_are_cut_at_71_tokens():
    (copy,) = rewritten("a " * 70 + "cell death here", ("X", "cell death"), ("Y", "here"))
    assert copy.labels == ["O"] * 70 + ["X"]


def test_a_word_joined_by_hyphens_or_slashes_is_scored_once():
    (copy,) = rewritten("Mcm4/6/7 is DNA-binding - in cells", ("X", "Mcm4/6/7"), ("Y", "binding"))
    guesses = {"DNA": "Z", "cells": "C"}
    pieces = [Token(gold, guesses.get(word, "O")) for word, gold in zip(copy.words, copy.labels, strict=True)]
    assert protocol.scored(copy, pieces) == [Token("X", "O"), Token("Y", "Z"), Token("O", "C")]


def test_every_fifth_article_by_number_is_tested():
    training, test = protocol.split([Document(str(n)) for n in range(12, 0, -1)])
    assert ([d.id for d in test], len(training)) == (["5", "10"], 10)


def test_scores_by_hand():
    tokens = [Token("A", "A"), Token("A", "B"), Token("B", "B"), Token("B", "O"), Token("O", "A")]
    # A and B each have one right of two in the gold and two predicted; O has none.
    assert protocol.modified_f1(tokens) == pytest.approx((2 * 0.5 + 2 * 0.5 + 0) / 5)
    ontology = Ontology(Release([Concept("A", "a"), Concept("B", "b", parents=("A",))]))
    assert protocol.jaccard(tokens, ontology) == pytest.approx((1 + 0.5 + 1) / 5)


def test_pooled_go_has_the_annotations_that_the_paper_counts(shared):
    documents = pooled(*(CORPORA["craft-4"].documents(part, "train", "dev", "test") for part in GO_BRANCHES))
    assert sum(len(document.mentions) for document in documents) == 18_689
    assert [len(part) for part in protocol.split(documents)] == [78, 19]


def test_the_benchmark_keeps_test_articles_out_and_lists_what_it_did_not_run(run, tmp_path):
    pytest.importorskip("torch", reason="needs the neural extra")
    flags = "--corpus", "sample", "--model", "M1", "--units", 32, "--epochs", 2, "--learning-rate", 0.02
    done = run(*flags, "--jobs", 1, "--out", "out", module="benchmarks.neural")
    rows = list(csv.DictReader((tmp_path / "out/GO/experiments.csv").read_text("utf-8-sig").splitlines()))
    assert float(rows[0]["modified F1"]) > 0.1
    assert sum(len(row["model"].split()) for row in rows if row["note"] == "not run") == 26
    assert "not run" in done.stdout
    for table in "branches", "confusion", "frequency", "certainty":
        assert f"M1-learned-{table}.csv" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    training, test = protocol.split(Task(CORPORA["sample"], "GO", {}).documents())
    model = json.loads((tmp_path / "out/GO/M1-learned/model.json").read_text())
    assert {*model["history"]["documents"], *model["history"]["held_out"]} == {d.id for d in training}
    words = [{w.lower() for e in examples_of(part) for w in e.words} for part in (training, test)]
    assert words[1] - words[0]
    assert set(model["vocabularies"]["word"]) <= words[0] | set(map(disguised, words[0]))
    assert set(model["concepts"]) <= {m.id for d in training for m in d.mentions}


def test_a_split_by_sentence_parts_the_same_sentences():
    documents = Task(CORPORA["sample"], "GO", {}).documents()
    parts = [protocol.divided(documents, unit) for unit in ("articles", "sentences")]
    texts = [
        sorted(
            [
                *(s for d in training for s in d.text.split("\n\n")[:-1]),
                *(protocol.located(s)[0] for s in test),
            ]
        )
        for training, test in parts
    ]
    assert texts[0] == texts[1]
    assert len(parts[1][1]) == len(texts[1]) // 5
