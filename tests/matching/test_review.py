"""Nothing of a user's list vanishes without a word."""

import csv

import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, NcboAnnotator
from conceptmatch.cli import commands

TERMS = (
    "id,name,synonyms\nX:1,METFORMIN,\nX:2,MI,\nX:3,heart attack,HA|the\nX:4,MICE,\nX:5,aspirin,\nX:6,flu,\n"
)


def test_build_lists_what_will_not_match_and_its_remedies_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.csv").write_text(TERMS)
    said = (
        CliRunner().invoke(commands, ["build", "-d", "terms.csv", "-o", "index", "--remarks", "r.tsv"]).stderr
    )
    assert "'MI' (X:2)" in said and "--min-length 1" in said and "aspirin" not in said
    with (tmp_path / "r.tsv").open() as lines:
        rows = {row["text"]: row for row in csv.DictReader(lines, delimiter="\t")}
    assert {text: row["fate"].split()[0] for text, row in rows.items()} == {
        "MI": "dropped", "the": "dropped", "HA": "matched", "MICE": "case-sensitive"
    }  # fmt: skip
    for text, row in rows.items():
        text = text.lower() if row["fate"] == "case-sensitive" else text
        (tmp_path / "a.txt").write_text(f"Of {text}.")
        arguments = ["annotate", "-d", "terms.csv", "a.txt"]
        before, after = (
            CliRunner().invoke(commands, arguments + more) for more in ([], row["remedy"].split())
        )
        assert row["id"] in after.stdout and row["id"] not in before.stdout
        assert "4 string(s) of terms are dropped" in before.stderr


def test_suppressing_an_id_leaves_the_others(tmp_path):
    terms, table = {"X:1": "cold", "X:2": ["chill", "cold"]}, tmp_path / "learned.csv"

    def ids(rows):
        table.write_text(f"action,text,id,after\n{rows}")
        Annotator(terms, learned=table).save(tmp_path / "index")
        return [a.id for a in Annotator.load(tmp_path / "index").annotate("a cold, cold room")]

    assert ids("") == ["X:1", "X:1"]
    assert ids("suppress,cold,X:1,") == ["X:2", "X:2"]
    assert ids("suppress,cold,X:2,") == ["X:1", "X:1"]
    assert ids("suppress,cold,X:1,room") == ["X:1", "X:2"]
    assert ids("suppress,cold,X:1,\nadd,cold,X:2,") == ["X:2", "X:2"]
    assert ids("suppress,cold,,") == []
    with pytest.raises(ConceptMatchError, match="both added and suppressed"):
        ids("suppress,cold,X:1,\nadd,cold,X:1,")


def test_the_ncbo_style_system_can_match_short_terms():
    assert [a.text for a in NcboAnnotator({"X:1": "MI"}, min_term_size=1).annotate("an MI")] == ["MI"]
    with pytest.raises(ConceptMatchError, match="min_term_size"):
        NcboAnnotator({"X:1": "MI"})
