"""The benchmarks that no other test runs, on the sample corpus. No time is asserted."""

import csv
import gzip

import pytest

from benchmarks.speed import script
from benchmarks.speed.peers import PEERS


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("name", PEERS)
def test_every_peer_returns_whole_word_offsets(name):
    for module in "ahocorasick_rs", "flashtext2", "spacy":
        pytest.importorskip(module, reason="needs the peers extra")
    matcher = PEERS[name]({"cell": ["X:1"], "mast cell": ["X:2"]})
    found = matcher.mentions(matcher.find("Cell, é cells, excell, a Mast cell"))
    assert [(m.id, *m.spans[0]) for m in found] == [("X:1", 0, 4), ("X:2", 25, 34)]


@pytest.mark.parametrize("name", ["ahocorasick-rs", "gilda"])
def test_a_peer_does_the_whole_job(name, tmp_path):
    pytest.importorskip(name.replace("-", "_"), reason="needs the peers extra")
    (obo := tmp_path / "x.obo").write_text("ontology: x\n\n[Term]\nid: X:1\nname: mast cell\n")
    record = "<MedlineCitation><PMID>7</PMID><ArticleTitle>A mast cell.</ArticleTitle></MedlineCitation>"
    xml = f"<PubmedArticleSet><PubmedArticle>{record}</PubmedArticle></PubmedArticleSet>"
    (source := tmp_path / "x.xml.gz").write_bytes(gzip.compress(xml.encode()))
    script.main(name, str(obo), str(source), str(tmp_path / "out.tsv"))
    assert (tmp_path / "out.tsv").read_text() == "7\t2\t11\tX:1\tmast cell\tmast cell\n"


def test_the_speed_benchmark_fills_its_table(run, tmp_path):
    pytest.importorskip("flashtext2", reason="needs the peers extra")
    shown = run(
        "--corpus",
        "sample",
        "--ontology",
        "CL",
        "--abstracts",
        "6",
        "--rounds",
        "1",
        "--out",
        ".",
        module="benchmarks.speed",
    ).stdout
    rows = {row["system"]: row for row in table(tmp_path / "CL.csv")}
    assert set(PEERS) < set(rows)
    assert float(rows["ours: conceptmapper"]["strict F1"]) > float(rows["pyahocorasick"]["strict F1"]) > 0
    assert "fastest peer" in shown
    assert all(float(row["speed"]) > 0 for row in table(tmp_path / "files.csv"))


def test_the_ablation_has_a_row_per_option(run, tmp_path):
    run(
        "--corpus",
        "sample",
        "--ontology",
        "all",
        "--preset",
        "general",
        "--out",
        ".",
        module="benchmarks.ablation",
    )
    scores = {row["settings"]: float(row["mean F1"]) for row in table(tmp_path / "ablation.csv")}
    assert scores["general"] > scores["general with derivations=none"] > 0
    assert scores["general"] > scores["conceptmapper"]
