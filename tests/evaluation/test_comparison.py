"""Any kind of system, several at once, and gold whose ids are spelled in its own way."""

import json
import re
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from conceptmatch import (
    Annotator,
    ConceptMatchError,
    ConceptMatchWarning,
    Document,
    Mention,
    compare,
    evaluate,
    fit,
    tune,
)
from conceptmatch.cli import commands

TERMS = {"MESH:D1": "gout", "MESH:D2": "asthma"}
TEXT = "gout, asthma and gout"


def gold(gout="MESH:D1", asthma="MESH:D2"):
    mentions = Mention(gout, ((0, 4),)), Mention(asthma, ((6, 12),)), Mention(gout, ((17, 21),))
    return [Document(str(n), TEXT, mentions) for n in range(1, 7)]


def gout(text):
    return [(*found.span(), "MESH:D1") for found in re.finditer("gout", text)]


def fields(text):
    return [dict(zip(("start", "end", "id"), found, strict=True)) for found in gout(text)]


@pytest.mark.parametrize(
    "system",
    [
        gout,
        fields,
        lambda text: (SimpleNamespace(**found) for found in fields(text)),
        lambda text: pd.DataFrame(fields(text)),
        SimpleNamespace(annotate=gout),
        Annotator({"MESH:D1": "gout"}).annotate,
        {n: gout(TEXT) for n in range(1, 7)},
    ],
)
def test_every_kind_of_system_scores_alike(system):
    result = evaluate(gold(), system)
    assert (result.tp, result.fp, result.fn) == (12, 0, 6)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (lambda _: None, "not a list"),
        (lambda _: [("MESH:D1", 0, 4)], r"hold \('MESH:D1', 0, 4\). Give \(start, end, id\)"),
        (lambda _: [(0, 4)], "Give"),
        (lambda _: [(0, 99, "MESH:D1")], "no span of its text"),
        (7, "Cannot score 7"),
    ],
)
def test_a_wrong_answer_names_its_system(system, message):
    with pytest.raises(ConceptMatchError, match=f"mine: .*{message}"):
        compare(gold(), {"mine": system})


def test_the_document_metric_compares_sets_of_ids():
    result = evaluate(
        gold(), lambda _: [(1, 2, "MESH:D1"), (2, 3, "MESH:D1"), (6, 12, "X:1")], metric="document"
    )
    assert (result.tp, result.fp, result.fn) == (6, 6, 6)
    assert result.by_concept.loc["MESH:D1", "tp"] == 6


def test_compare_gives_intervals_and_paired_gaps():
    result = compare([*gold(), Document("7", "gout")], {"mine": gout, "default": Annotator(TERMS)})
    assert result.scores.f1.tolist() == pytest.approx([24 / 31, 36 / 37])
    assert (result.scores.f1_low < result.scores.f1).all() and (
        result.scores.f1 < result.scores.f1_high
    ).all()
    (gap,) = result.gaps.itertuples()
    assert (gap.system, gap.against, gap.clear) == ("default", "mine", True)
    assert gap.low < gap.difference == pytest.approx(36 / 37 - 24 / 31)
    assert "0.973 (" in str(result) and "<table" in result._repr_html_()
    alone = compare(gold()[:1], {"mine": gout}).to_dict()
    assert json.loads(json.dumps(alone, allow_nan=False))["systems"][0]["f1_low"] is None


def test_ids_are_resolved_and_counted():
    said = r"Of 18 gold ids, 12 were changed .*D1 to MESH:D1.* 6 are unknown .*D9"
    for system, ontology in (gout, TERMS), (Annotator({"MESH:D1": "gout"}), None):
        with pytest.warns(ConceptMatchWarning, match=said):
            result = evaluate(gold("D1", "D9"), system, ontology=ontology)
        assert (result.tp, result.gold_ids_changed, result.gold_ids_unknown) == (12, 12, 6)
    with pytest.warns(ConceptMatchWarning, match="Of 6 predicted ids, 6 were changed"):
        assert evaluate(gold(), lambda _: [(0, 4, "D1")], ontology=TERMS).tp == 6
    with pytest.warns(ConceptMatchWarning, match="18 were changed"):
        assert not fit(TERMS, gold("D1", "D2")).learned
    with pytest.warns(ConceptMatchWarning, match="18 were changed"):
        assert tune(TERMS, gold("D1", "D2"), grid={"stemmer": ["none"]}).f1[0] == 1


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
def test_ids_that_do_not_belong_together_are_refused():
    for use in fit, tune, lambda terms, documents: evaluate(documents, gout, ontology=terms):
        with pytest.raises(ConceptMatchError, match=r"12 of 18.*'C9'.*'MESH:D1'"):
            use(TERMS, gold("C9"))
    assert evaluate(gold("C9"), gout, ontology=TERMS, keep_unknown_ids=True).fn == 18
    with pytest.raises(ConceptMatchError, match=r"'D1' where the other writes 'MESH:D1'.*-d"):
        evaluate(gold("D1", "D2"), gout)
    with pytest.raises(ConceptMatchError, match=r"'MESH_D1' where the other writes 'MESH:D1'.*-d"):
        evaluate(gold("MESH_D1", "MESH_D2"), gout)


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
def test_the_command_compares_files_and_indexes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in 1, 2:
        (tmp_path / f"{n}.pubtator").write_text(
            f"{n}|t|gout, aspirin\n{n}|a|asthma\n{n}\t0\t4\tgout\tDisease\tD1\n"
            f"{n}\t6\t13\taspirin\tChemical\tD7\n{n}\t14\t20\tasthma\tDisease\tD2\n"
        )
    (tmp_path / "found.tsv").write_text("document\tstart\tend\tid\n1\t0\t4\tMESH:D1\n2\t0\t4\tD1\n")
    Annotator(TERMS).save("terms.index")
    line = "evaluate -d terms.index --gold 1.pubtator --gold 2.pubtator --type Disease"
    line += " --predicted mine=found.tsv"
    both = [*line.split(), "--predicted", "terms.index"]
    result = json.loads(CliRunner().invoke(commands, [*both, "--json", "--by", "concept"]).stdout)
    assert [(s["system"], s["tp"], s["fn"]) for s in result["systems"]] == [
        ("mine", 2, 2),
        ("terms.index", 4, 0),
    ]
    assert result["gaps"][0]["against"] == "mine" and len(result["systems"][0]["by_concept"]) == 2
    assert "clear of 0" in CliRunner().invoke(commands, both).stdout
    assert json.loads(CliRunner().invoke(commands, [*line.split(), "--json"]).stdout)["gold_ids_changed"] == 4
