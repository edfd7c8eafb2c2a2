"""The NCBO-style and MetaMap-style systems."""

import pickle

import pytest

from conceptmatch import (
    ConceptMatchError,
    MetaMapAnnotator,
    NcboAnnotator,
    System,
)


def texts(cls, terms, text, **parameters):
    return [
        a.text for a in cls({f"X:{n}": term for n, term in enumerate(terms)}, **parameters).annotate(text)
    ]


@pytest.mark.parametrize(
    ("parameters", "terms", "text", "without", "given"),
    [
        ({"whole_word_only": False}, ["cell"], "İ cells", [], ["cell"]),
        ({"filter_number": True}, ["123", "p53"], "123 p53", ["123", "p53"], ["p53"]),
        ({"stop_words": "pubmed"}, ["was"], "was WAS", ["was", "WAS"], []),
        (
            {"stop_words": "pubmed", "stop_words_case_sensitive": True},
            ["was"],
            "was WAS",
            ["was", "WAS"],
            ["WAS"],
        ),
        ({"min_term_size": 5}, ["cell", "stem cell"], "stem cell", ["stem cell", "cell"], ["stem cell"]),
        ({"with_synonyms": False}, [["liver", "hepar"]], "hepar", ["hepar"], []),
    ],
)
def test_each_ncbo_parameter(parameters, terms, text, without, given):
    assert texts(NcboAnnotator, terms, text) == without
    assert texts(NcboAnnotator, terms, text, **parameters) == given


@pytest.mark.parametrize(
    ("term", "text", "score"),
    [
        ("ocular complication", "ocular complication", 1000),
        ("complication", "ocular complication", 861),
        ("ocular", "ocular complication", 694),
        ("tumor", "tumour", 1000),
        ("cell", "cells", round(1000 * (1 + 4 / 5 + 2 + 2) / 6)),
        ("nucleus", "nuclear", round(1000 * (1 + 4 / 7 + 2 + 2) / 6)),
    ],
)
def test_worked_scores(term, text, score):
    assert [a.score for a in MetaMapAnnotator({"X:1": term}).annotate(text)] == [score]


@pytest.mark.parametrize(
    ("parameters", "terms", "text", "without", "given"),
    [
        ({"model": "relaxed"}, ["loop of Henle", "liver"], "the loop of Henle", [], ["loop of Henle"]),
        (
            {"model": "relaxed"},
            ["response to stress", "liver"],
            "response to stress",
            [],
            ["response to stress"],
        ),
        ({}, ["activated T cell"], "activated T cells", ["activated T cells"], ["activated T cells"]),
        ({"gaps": True}, ["red blood cell"], "red cell", [], ["red cell"]),
        ({"gaps": True}, ["red cell"], "red blood cell", [], ["red blood cell"]),
        ({"gaps": True}, ["red blood cell"], "blood cell", [], []),
        ({"word_order": "ignore"}, ["X chromosome"], "chromosome X", [], ["chromosome X"]),
        (
            {"acronyms": "none"},
            ["stem cell"],
            "stem cell (STC), STC",
            ["stem cell", "STC", "STC"],
            ["stem cell"],
        ),
        ({"acronyms": "unique"}, ["neural crest cell"], "NCC, ncc", [], ["NCC"]),
        ({"acronyms": "unique"}, ["neural crest cell", "new cone cell"], "NCC", [], []),
        ({"acronyms": "all"}, ["neural crest cell", "new cone cell"], "NCC", [], ["NCC", "NCC"]),
        ({"derivational_variants": "none"}, ["nucleus"], "nuclear", ["nuclear"], []),
        ({"derivational_variants": "all"}, ["secretion"], "secreted", [], ["secreted"]),
        ({"score_filter": 800}, ["ocular", "lesion"], "ocular lesion", ["ocular", "lesion"], ["lesion"]),
        ({"min_term_size": 5}, ["cell"], "cell", ["cell"], []),
    ],
)
def test_each_metamap_parameter(parameters, terms, text, without, given):
    assert texts(MetaMapAnnotator, terms, text) == without
    assert texts(MetaMapAnnotator, terms, text, **parameters) == given


def test_the_best_mapping_is_disjoint():
    assert texts(MetaMapAnnotator, ["mast cell", "mast", "cell", "cell wall"], "mast cell") == ["mast cell"]


def test_an_endless_phrase_is_cut_up():
    terms = [" ".join(["cell"] * n) for n in range(1, 5)]
    found = texts(MetaMapAnnotator, terms, "cell " * 4800, gaps=True, word_order="ignore")
    assert sum(len(text.split()) for text in found) == 4800


@pytest.mark.parametrize("cls", [NcboAnnotator, MetaMapAnnotator])
def test_the_common_protocol(cls):
    system = pickle.loads(pickle.dumps(cls({"X:1": "cell"})))
    assert isinstance(system, System)
    assert [len(found) for found in system.annotate_many(["", "\0é cell \ud800"], jobs=2)] == [0, 1]
    assert [a.start for a in system.annotate("é cell, cell", [(8, 12)])] == [8]
    assert not system.annotate("cell", [])
    with pytest.raises(ConceptMatchError, match=r"style parameter 'stemmer'.*min_term_size"):
        cls({"X:1": "cell"}, stemmer="porter")
