"""The examples of the guides to annotation and its formats."""

import re
import shlex
from pathlib import Path

import pytest

from conceptmatch import Ontology
from conceptmatch.cli import commands
from tests.formats.test_reading import PUBMED

DOCS = Path(__file__).parents[2] / "docs"
TERMS = (
    """[Term]\nid: CL:0000000\nname: cell\n\n[Term]\nid: CL:0000097\nname: mast cell\nis_a: CL:0000000\n"""
)


def examples(page, languages):
    return re.findall(rf"```({languages})\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["annotate.md", "conceptmapper.md"])
def test_the_examples_run_and_find_the_concept(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, content in ("cl.obo", TERMS), ("abstracts/a.txt", "A mast cell."), ("pubmed/p.xml", PUBMED):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content.encode())
    for language, code in examples(page, "sh|python"):
        if "import spacy" in code:
            # This stands in for the entry point, which a checkout that is not installed lacks.
            pytest.importorskip("conceptmatch.spacy_component", reason="needs the spacy extra")
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                commands.main(shlex.split(line)[1:], standalone_mode=False)
        assert "CL:0000097" in capfd.readouterr().out + "".join(map(Path.read_text, Path().glob("results/*")))


def test_the_examples_of_output(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("hp.obo").write_text("[Term]\nid: HP:0001945\nname: Fever\n[Term]\nid: HP:0001250\nname: Seizure\n")
    for language, code in examples("output.md", "csv|sh|python"):
        if language == "csv":
            Path("notes.csv").write_text(code)
        elif language == "python":
            exec(code, {})
            assert "HP:0001250" in capfd.readouterr().out
        else:
            for line in code.splitlines():
                commands.main(shlex.split(line)[1:], standalone_mode=False)
    assert Path("found.xlsx").exists() and Path("packets/P7.json").read_text().count("excluded") == 1


def test_the_term_list(tmp_path):
    ((_, table),) = examples("vocabularies.md", "csv")
    (tmp_path / "terms.csv").write_text(table)
    assert [s.text for s in Ontology(tmp_path / "terms.csv")["CL:0000097"].synonyms] == [
        "mastocyte",
        "labrocyte",
    ]
