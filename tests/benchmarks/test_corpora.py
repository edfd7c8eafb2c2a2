"""The corpora beside CRAFT, from the mirror."""

import csv

import pytest
from click.testing import CliRunner

from benchmarks.compare.cli import command
from benchmarks.corpora import CORPORA
from benchmarks.corpora.phenotypes import RELEASE
from conceptmatch import ConceptMatchError

pytestmark = pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("ncbi-disease", 100),
        ("gsc-plus", 206),
        ("gsc-2024", 228),
        ("bc8", 454),
        ("cantemist", 300),
        ("bc2gn", 262),
        ("biored-gene", 100),
        ("biored-chemical", 100),
        ("s800", 160),
        ("bioid", 3993),
    ],
)
def test_each_is_fetched_with_its_credit(name, documents, shared, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path))
    corpus = CORPORA[name]
    assert len(corpus.documents(*corpus.ontologies, *corpus.report)) == documents
    assert corpus.notice() in capsys.readouterr().err


def test_gnormplus_has_bare_gene_ids_and_no_row_without_one(shared):
    ids = {m.id for document in CORPORA["bc2gn"].documents("Gene", "train") for m in document.mentions}
    assert "100155702" in ids
    assert all(id.isdigit() for id in ids)


def test_a_vocabulary_that_cannot_be_pinned_is_asked_for():
    with pytest.raises(ConceptMatchError, match=r"Homo_sapiens\.gene_info\.gz\. Pass it with --dictionary"):
        CORPORA["bc2gn"].ontology("Gene")


def test_a_split_that_a_corpus_lacks_lists_the_others():
    with pytest.raises(ConceptMatchError, match=r"no split test\. Choose from: train, dev"):
        CORPORA["bc8"].documents("HPO", "test")


def test_another_release_of_hpo_is_not_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CONCEPTMATCH_OBO_MIRROR", str(tmp_path))
    (file := tmp_path / RELEASE / "hp.obo").parent.mkdir(parents=True)
    file.write_text("data-version: hp/releases/2020-01-01\n\n[Term]\nid: HP:1\nname: ptosis\n")
    with pytest.raises(ConceptMatchError, match="2020-01-01"):
        CORPORA["bc8"].ontology("HPO")
    file.write_text(file.read_text().replace("2020-01-01", "2025-01-16"))
    assert list(CORPORA["bc8"].ontology("HPO")) == ["HP:1"]


def test_compare_needs_no_ontology_and_skips_what_needs_gold(shared, tmp_path):
    (tmp_path / "hp.obo").write_text("[Term]\nid: HP:0000252\nname: microcephaly\n")
    flags = [
        "--dictionary",
        tmp_path / "hp.obo",
        "--system",
        "default",
        "--system",
        "fitted",
        "--out",
        tmp_path,
    ]
    done = CliRunner().invoke(command, [*map(str, flags), "--corpus", "gsc-2024"], catch_exceptions=False)
    (row,) = csv.DictReader((tmp_path / "HPO/compare.csv").read_text("utf-8-sig").splitlines())
    assert float(row["precision"]) > 0.9 and float(row["document F1"]) > 0
    assert "no documents to learn from" in done.stdout
    assert "Groza" in (tmp_path / "report.html").read_text("utf-8")
