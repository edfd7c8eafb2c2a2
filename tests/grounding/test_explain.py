"""Explaining matches and misses."""

import pytest

from conceptmatch import Annotator, ConceptMatchError, explain

TERMS = {"CL:1": "mast cell", "CL:2": "cell", "CL:3": "melanocyte", "GO:1": "nucleus"}


def test_a_match_is_traced_to_its_entry_and_setting():
    shown = explain(TERMS, "Nuclear mast")
    assert "Nuclear  ->  nuclear" in shown
    assert "is GO:1 (nucleus): it matches its name 'nucleus', by derivations" in shown
    assert "; derivations=none;" in shown
    assert "CL:1 'mast cell' (name) reads as [mast cell]: the text lacks 'cell'" in shown


@pytest.mark.parametrize(
    ("text", "id", "parameters", "reason"),
    [
        ("cell, mast", "CL:1", {}, "would match with: order_independent=true."),
        ("mast cell", "CL:2", {}, "; find_all_matches=true."),
        ("melanocytes", "CL:3", {"stemmer": "none"}, "stemmer=porter; stemmer=lemma; stemmer=plural"),
        (
            "CELLS",
            "CL:2",
            {"preset": "conceptmapper", "stemmer": "none"},
            "case_match=ignore with stemmer=porter",
        ),
        ("cell, masted", "CL:1", {}, "with: order_independent=true with stemmer=porter."),
        (
            "CELLS-mast",
            "CL:1",
            {"preset": "conceptmapper", "stemmer": "none"},
            "with: case_match=ignore with order_independent=true with stemmer=porter.",
        ),
        ("mast. Cell", "CL:1", {}, "a sentence ends here"),
        ("cell", "CL:2", {"learned": [("Cell", "")]}, "learned table suppresses 'Cell'"),
        ("melanocite", "CL:3", {}, "lacks 'melanocyte' (it has 'melanocite')"),
        ("nucleus", "GO:1", {"id_prefix": "CL"}, "id_prefix=CL leaves it out"),
        ("nucleus", "GO:1", {"exclude": ["nucleus"]}, "would match with: exclude=none"),
    ],
)
def test_a_miss_names_what_would_change_it(text, id, parameters, reason):
    assert reason in explain(TERMS, text, id, **parameters)


def test_a_dropped_candidate_is_shown_with_its_reason():
    assert "'cell' fits CL:2 (cell), but it lies inside a longer match." in explain(
        TERMS, "mast cell", "CL:2"
    )
    assert "but it is part of a web or mail address" in explain(TERMS, "See https://example.org/cell")


def test_a_hopeless_miss_tries_each_setting_about_once(monkeypatch):
    built, build = [], Annotator.__init__
    monkeypatch.setattr(Annotator, "__init__", lambda *given, **more: built.append(build(*given, **more)))
    assert explain(TERMS, "small noggin", "CL:1").endswith("Even the loosest settings do not match it.")
    assert len(built) < 100


def test_an_id_is_resolved_or_refused():
    assert explain(TERMS, "cell", "cl_1") == explain(TERMS, "cell", "CL:1")
    with pytest.raises(ConceptMatchError, match="no concept 'CL:9'"):
        explain(TERMS, "cell", "CL:9")


def test_a_saved_index_on_the_command_line(run, tmp_path):
    Annotator(TERMS, preset="general-1").save(tmp_path / "index")
    assert "order_independent=true" in run("explain", "-d", "index", "cell mast", "--id", "CL:1").stdout


def test_near_misses_are_alike_in_more_than_an_idle_word():
    terms = {"X:1": "hand and foot", "X:2": "urine retention"}
    shown = explain(terms, "Pain and retension of urine", preset="general-1").partition("Nearest")[2]
    assert "X:2 (urine retention): 'retension of urine' is like 'urine retention'" in shown
    assert "X:1" not in shown
