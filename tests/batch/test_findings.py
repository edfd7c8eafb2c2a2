"""`conceptmatch annotate` on a table of notes."""

import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError
from conceptmatch.cli import commands
from tests.batch.test_annotate import annotate

NOTES = """id,mrn,age,text
1,p/1,03,"No fever. Her mother has seizures. Return if cough develops."
2,p/2,40,"Denies cough. Possible seizures."
3,p/1,04,"Fever since Monday."
4,p/3,5,Well.
"""
HP = "data-version: 2024-01\nontology: hp\n" + "".join(
    f"[Term]\nid: HP:{n}\nname: {name}\n" for n, name in enumerate(["Fever", "Seizure", "Cough"], 1)
)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.csv").write_text(NOTES)
    Path("hp.obo").write_text(HP)


def run(line, **options):
    return annotate("notes.csv", *line.split(), dictionary=["-d", "hp.obo"], **options)


@pytest.mark.parametrize("format", ["tsv", "csv", "xlsx", "jsonl", "parquet"])
def test_a_table_has_assertions_extra_columns_and_kept_ones(format):
    if format == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    run(f"-o o.{format} --assertions --columns sentence --columns IRI --keep-column age -j 2")
    frame = {
        "tsv": lambda path: pd.read_csv(path, sep="\t", dtype={"age": str}),
        "csv": lambda path: pd.read_csv(path, dtype={"age": str}),
        "xlsx": lambda path: pd.read_excel(path, dtype={"age": object}),
        "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
        "parquet": pd.read_parquet,
    }[format](f"o.{format}")
    assert frame.loc[frame["negated"], ["sentence", "iri", "age"]].to_numpy().tolist() == [
        ["No fever.", "http://purl.obolibrary.org/obo/HP_1", "03"],
        ["Denies cough.", "http://purl.obolibrary.org/obo/HP_3", "40"],
    ]


def test_independent_sources_are_named():
    Path("days.csv").write_text("id,name\nX:1,fever since Monday\n")
    rows = map(
        json.loads, run("-d when=days.csv --independent -j 2 -f jsonl --columns iri").stdout.splitlines()
    )
    assert [(row["id"], row["source"], row["iri"][-4:]) for row in rows if row["document"] == "3"] == [
        ("HP:1", "hp", "HP_1"),
        ("X:1", "when", ""),
    ]


def test_workers_that_cannot_be_forked_keep_the_assertions(monkeypatch):
    Annotator("hp.obo").save("hp.index")
    monkeypatch.setattr("conceptmatch.batch.processes.sys", SimpleNamespace(platform="darwin", modules={}))
    flags = "notes.csv", "--assertions", "--columns", "iri"
    assert (
        annotate(*flags, "-j", "2", dictionary=["-d", "hp.index"]).stdout == run(" ".join(flags[1:])).stdout
    )


def test_a_rerun_sees_new_columns():
    run("-o out/")
    assert "skipped" in run("-o out/").stderr
    for flags in "--columns rule", "--keep-column age", "--assertions":
        assert "skipped" not in run(f"-o out/ {flags}").stderr
    again = CliRunner().invoke(commands, "annotate -d hp.obo notes.csv -o out/ --assertions --language en")
    assert "4 document" in again.stderr


def features(text):
    phenopackets = pytest.importorskip("phenopackets", reason="needs the test extra")
    from google.protobuf.json_format import Parse

    packet = Parse(text, phenopackets.Phenopacket())
    (resource,) = packet.meta_data.resources
    assert (resource.namespace_prefix, resource.version) == ("HP", "2024-01")
    assert resource.iri_prefix == "http://purl.obolibrary.org/obo/HP_"
    return packet.subject.id, [(f.type.label, f.excluded) for f in packet.phenotypic_features]


def test_a_phenopacket_for_each_document():
    run("-f phenopacket -o out")
    packets = [features(path.read_text()) for path in sorted(Path("out").iterdir())]
    assert packets == [
        ("1", [("Fever", True)]),
        ("2", [("Cough", True)]),
        ("3", [("Fever", False)]),
        ("4", []),
    ]
    assert "negated: denies" in Path("out/2.json").read_text()
    assert list(map(features, run("-f phenopacket").stdout.splitlines())) == packets
    with pytest.raises(ConceptMatchError, match="one phenopacket, but there are 4"):
        run("-f phenopacket -o one.json")


def test_a_phenopacket_for_each_patient_across_files():
    Path("more.csv").write_text("id,mrn,text\n5,p/3,A cough.\n")
    run("more.csv -f phenopacket -o out/ --patient-column mrn")
    assert features(Path("out/p%2F1.json").read_text()) == ("p/1", [("Fever", False)])
    assert features(Path("out/p%2F3.json").read_text()) == ("p/3", [("Cough", False)])


def test_a_note_without_a_patient_is_named_and_the_rest_kept():
    Path("notes.csv").write_text(NOTES + "5,,1,Fever.\n")
    result = run("-f phenopacket --patient-column mrn", status=1)
    assert "Document 5: No patient" in result.stderr and len(result.stdout.splitlines()) == 3
