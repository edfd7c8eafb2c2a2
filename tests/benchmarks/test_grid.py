import json
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.corpora import ONTOLOGIES
from benchmarks.grid import cli as grid
from benchmarks.grid import published
from benchmarks.support import options
from conceptmatch import ConceptMatchError
from conceptmatch.io.downloads import UnreachableError
from conceptmatch.settings import SYSTEMS, AnnotatorSettings
from tests.gold import SAMPLE


@pytest.fixture
def main(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def main(*arguments):
        grid.command.main([*map(str, arguments), "--jobs", "1"], standalone_mode=False)
        return capsys.readouterr()

    return main


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CONCEPTMATCH_MIRROR", str(tmp_path / "mirror"))


def finished():
    return [sweep["ontology"] for sweep in json.loads(Path("results/results.json").read_text())["sweeps"]]


def page():
    return Path("results/report.html").read_text(encoding="utf-8")


def test_the_paper_on_cl(shared, run, tmp_path):
    done = run("--ontology", "cl", "--out", "out", module="benchmarks.grid")
    lines = (tmp_path / "out/CL/conceptmapper.csv").read_text().splitlines()
    assert lines[0].split(",") == [*AnnotatorSettings.grid(), "tp", "fp", "fn", "precision", "recall", "f1"]
    assert lines[1].startswith("contiguous,ignore,none,none,false,false,exact,") and len(lines) == 577
    frame = pd.read_csv(tmp_path / "out/CL/conceptmapper.csv")
    assert frame.f1.max() > 0.81 and set(frame.tp + frame.fn) == {5760}
    counts = pd.read_csv(tmp_path / "out/CL/conceptmapper/counts.csv")
    assert (
        counts.groupby("setting").fp.sum().tolist() == frame.fp.tolist() and counts.document.nunique() == 67
    )
    best = f"{frame.f1.max():.3f}"
    for said in f"F1 {best}", "paper's best is 0.83", f"need no gold, score {best}", "p < 0.00036":
        assert said in done.stdout
    assert "Kruskal-Wallis" in done.stdout
    choice = pd.read_csv(tmp_path / "out/CL/choice.csv", index_col="setting").F1
    assert {"no flags", "preset general"} < set(choice.index) and choice.iloc[0] >= choice["no flags"]
    assert "no flags" in (tmp_path / "out/CL/conceptmapper/precision-recall.svg").read_text()


def test_an_unreachable_corpus_gives_way_to_the_sample_aloud(offline, main):
    printed = main("--ontology", "PRO")
    assert "CONCEPTMATCH_MIRROR" in printed.err
    for text in printed.out, page():
        assert "cannot be reached" in text and "PR on sample" in text and "paper's best" not in text
    assert all(
        "sample" in path.read_text()
        for path in Path("results").rglob("*")
        if path.suffix in (".svg", ".toml", ".json")
    )


def test_a_named_corpus_is_never_replaced(offline, main):
    with pytest.raises(UnreachableError):
        main("--ontology", "CL", "--corpus", "craft-2012")


def test_a_failed_checksum_is_an_error(offline, main, tmp_path):
    pins = grid.PAPER.pins
    wrong = tmp_path / "mirror" / pins.root / next(path for path in pins.blobs if "/cl/" in path)
    wrong.parent.mkdir(parents=True)
    wrong.write_text("not the article")
    with pytest.raises(ConceptMatchError, match="checksum"):
        main("--ontology", "CL")


def _failing(monkeypatch, failures):
    path = SAMPLE.ontology_path

    def fetch(name):
        if name in failures:
            raise failures[name]
        return path(name)

    monkeypatch.setattr(SAMPLE, "ontology_path", fetch)


def test_all_does_the_ontologies_that_it_can_reach(main, monkeypatch):
    _failing(monkeypatch, dict.fromkeys(ONTOLOGIES[1:-1], UnreachableError("No answer.")))
    printed = main("--ontology", "all", "--corpus", "sample", "--split", "test")
    assert finished() == ["CL", "PR"]
    for text in printed.out, printed.err, page():
        assert "SO is left out" in text and "--dictionary SO=FILE" in text
    assert pd.read_csv("results/overview/best.csv").ontology.tolist() == ["CL", "PR"]
    assert "sample (test)" in page()


def test_an_interrupted_all_keeps_what_it_finished(main, monkeypatch):
    _failing(monkeypatch, {"GO_CC": SystemExit(143)})
    with pytest.raises(SystemExit):
        main("--ontology", "all", "--corpus", "sample")
    assert finished() == ["CL"] and len(pd.read_csv("results/CL/conceptmapper.csv")) == 576
    assert "stopped early" in page()


def test_a_stand_in_is_labelled(main, tmp_path):
    (tmp_path / "other.obo").write_text("[Term]\nid: XCL:2\nname: neuron\n")
    printed = main("--ontology", "CL", "--corpus", "sample", "--dictionary", "other.obo")
    assert all("CL (stand-in)" in text and "other.obo" in text for text in (printed.out, page()))
    assert pd.read_csv("results/CL/conceptmapper.csv").tp.max() < 5


def test_dictionary_option():
    assert options.stand_ins((f"pro={__file__}",), ["PR"]) == {"PR": Path(__file__)}
    assert list(options.stand_ins((f"GO={__file__}",), ["CL"])) == ["GO_CC", "GO_MF", "GO_BP"]
    with pytest.raises(ConceptMatchError, match="Say which ontology"):
        options.stand_ins((__file__,), ["CL", "PR"])
    with pytest.raises(ConceptMatchError, match=r"no file absent\.obo"):
        options.stand_ins(("CL=absent.obo",), ["CL"])


@pytest.mark.parametrize("ontology", ONTOLOGIES)
def test_published_figures_are_consistent(ontology):
    results = published.funk_2014(ontology)
    assert results.keys() == SYSTEMS.keys()
    for system, (precision, recall, f1, setting) in results.items():
        assert 2 * precision * recall / (precision + recall) == pytest.approx(f1, abs=0.012)
        assert all(set(values) < set(SYSTEMS[system].grid()[name]) for name, values in setting.items())
