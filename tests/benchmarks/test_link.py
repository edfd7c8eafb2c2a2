import csv

from click.testing import CliRunner

from benchmarks.link import calibration, cli, labels, linkers
from conceptmatch import Document, Mention, Ontology


def test_a_mention_with_two_ids_is_one_question():
    mentions = Mention("A", ((0, 3),)), Mention("B", ((0, 3),)), Mention("A", ((0, 1), (2, 3)))
    assert cli.questions([Document("d", "x y", mentions)]) == [
        ("x y", "x y", {"A", "B"}),
        ("x y", "x y", {"A"}),
    ]


def test_the_peer_gets_the_examples_and_the_abbreviations():
    texts, documents = ["RC", "blebs"], ["a renal cyst (RC)", ""]
    terms = Ontology({"D:1": "renal cyst", "D:2": "blister"})
    job = linkers.Job(terms, (), [("bleb", "D:2")], None, texts, documents, texts)
    assert [some[0][0] for some in linkers.measure("tfidf", job, 1).ranked] == ["D:1", "D:2"]


def test_the_benchmark_reports_accuracy_speed_memory_and_bands(tmp_path):
    flags = ["--corpus", "sample", "--system", "grounder", "--rounds", "1", "--out", str(tmp_path)]
    done = CliRunner().invoke(cli.command, flags, catch_exceptions=False)
    plain, taught = csv.DictReader((tmp_path / "sample-GO-linking.csv").read_text("utf-8-sig").splitlines())
    assert 0.5 < float(plain["right first"]) <= float(taught["right first"])
    assert int(plain["strings/s"]) > 0 < int(plain["peak MB"])
    assert "0.9 to 1" in done.stdout


def test_labels_are_scored_in_halves_and_without_their_concepts(tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\nD:1,renal cyst\nD:2,liver cyst\nD:3,gout\n")
    (tmp_path / "set.tsv").write_text("label\tgold\ngout\tD:3\nGout\tD:3\nkidney cyst\tD:2|D:1\nsore\tD:3\n")
    ontology = Ontology(tmp_path / "terms.csv")
    develop, report = labels.halves(asked := labels.read_labels(tmp_path / "set.tsv", ontology))
    assert (develop, len(report)) == ([("kidney cyst", "", {"D:1", "D:2"})], 3)
    job = linkers.Job(ontology, (), [], None, ["gout"], [""], [])
    assert calibration.with_concepts_removed(job, asked[:1]) == [(1, True)] * 2
