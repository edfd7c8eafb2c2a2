"""The comparison of all kinds of system."""

import csv
import json
import sys

import pytest
from click.testing import CliRunner

from benchmarks.compare.cli import command
from benchmarks.corpora import CORPORA
from conceptmatch import ConceptMatchError, evaluate, train

SAMPLE = CORPORA["sample"]


@pytest.fixture
def compare(tmp_path):
    def compare(*flags, ontology="CL", corpus="sample"):
        flags = "--corpus", corpus, "--ontology", ontology, "--out", tmp_path, "--jobs", 1, *flags
        done = CliRunner().invoke(command, list(map(str, flags)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        lines = (tmp_path / ontology / "compare.csv").read_text(encoding="utf-8-sig").splitlines()
        return done.stdout, {row["system"]: row for row in csv.DictReader(lines)}

    return compare


def test_without_the_extra_the_other_rows_run(compare, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "published/CL").mkdir(parents=True)
    test = SAMPLE.documents("CL", "test")
    first = next(d for d in test if d.mentions)
    m = first.mentions[0]
    line = f"T1\t{m.id} {m.start} {m.end}\t{first.text[m.start : m.end]}\n"
    (tmp_path / f"published/CL/{first.id}.bionlp").write_text(line, encoding="utf-8")
    rows = [flag for row in ("conceptmapper", "gru", "transformer") for flag in ("--system", row)]
    shown, table = compare(*rows, "--biobert", tmp_path / "published")
    assert list(table) == ["conceptmapper", "biobert"]
    assert float(table["biobert"]["recall"]) == pytest.approx(
        1 / sum(len(d.mentions) for d in test), abs=1e-3
    )
    assert float(table["conceptmapper"]["MB/s"]) > 0
    assert "Skipped gru" in shown
    assert 'pip install ".[neural]"' in shown
    assert "Skipped transformer" in (tmp_path / "report.html").read_text(encoding="utf-8")
    difference, by_document = csv.DictReader(
        (tmp_path / "CL/differences.csv").read_text("utf-8-sig").splitlines()
    )
    assert (difference["system"], difference["clear of 0"]) == ("conceptmapper", "yes")
    assert (difference["metric"], by_document["metric"]) == ("strict", "document")


def test_the_means_are_also_given_without_pr(compare, tmp_path):
    _, table = compare("--system", "default", "--ontology", "PR")
    (means,) = csv.DictReader((tmp_path / "means.csv").read_text("utf-8-sig").splitlines())
    assert means["strict F1 without PR"] == table["default"]["strict F1"] != means["strict F1"]


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
def test_the_tagger_sees_no_test_article_and_can_be_reused(compare, tmp_path):
    pytest.importorskip("torch", reason="needs the neural extra")
    _, table = compare("--system", "gru", "--epochs", 1)
    history = json.loads((tmp_path / "CL/gru/model.json").read_text())["history"]
    assert history["documents"] == [document.id for document in SAMPLE.documents("CL", "train")]
    assert history["held_out"] == [document.id for document in SAMPLE.documents("CL", "dev")]
    _, again = compare("--system", "gru", "--model", f"gru={tmp_path / 'CL/gru'}")
    assert again["gru"] | {"MB/s": ""} == table["gru"] | {"MB/s": ""}

    options = {"epochs": 1, "units": 4, "characters": False, "output": tmp_path / "unfair"}
    train(SAMPLE.ontology("CL"), SAMPLE.documents("CL"), **options)
    with pytest.raises(ConceptMatchError, match="no train or dev article"):
        compare("--system", "gru", "--model", f"gru={tmp_path / 'unfair'}")


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
def test_published_predictions_are_scored_by_both_metrics(compare, shared):
    _, table = compare("--system", "biobert", "--biobert", shared / "reference/biobert", corpus="craft-4")
    scores = [float(table["biobert"][column]) for column in ("strict F1", "shared-task F", "SER")]
    sides = CORPORA["craft-4"].documents("CL", "test"), shared / "reference/biobert/CL"
    partial = evaluate(*sides, metric="shared-task", ontology=CORPORA["craft-4"].ontology("CL"))
    assert scores == pytest.approx([evaluate(*sides).f1, partial.f1, partial.ser])
    assert float(table["biobert"]["recall unseen"]) < float(table["biobert"]["recall seen"])


def test_fitting_beats_memorising(compare):
    rows = [flag for row in ("default", "memoriser", "fitted") for flag in ("--system", row)]
    _, table = compare(*rows)
    assert list(table) == ["default", "memoriser", "fitted"]
    assert float(table["fitted"]["strict F1"]) > float(table["memoriser"]["strict F1"])
    assert float(table["fitted"]["recall unseen"]) > float(table["memoriser"]["recall unseen"]) == 0
