"""The examples of the pages on assertions and counts run, and give the tables that the pages show."""

import re
import shlex
from pathlib import Path

import pytest

from conceptmatch import detect_assertions
from conceptmatch.cli import commands

DOCS = Path(__file__).parents[2] / "docs"
# The first of each is the parent of the rest.
ONTOLOGIES = {
    "hp.obo": "HP:0000118 Phenotypic abnormality, HP:0001250 Seizure, HP:0001344 Absent speech, "
    "HP:0001945 Fever, HP:0002099 Asthma, HP:0012735 Cough",
    "cl.obo": "CL:0000000 cell, CL:0000127 astrocyte, CL:0000540 neuron",
    "go.obo": "GO:0008150 biological_process, GO:0030182 neuron differentiation, GO:0008219 cell death",
}


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("pages", "table"),
    [
        (["guide-patients.md"], "notes.csv"),
        (["guide-counts.md"], "articles.csv"),
        (["assertions.md", "count.md"], "cues.csv"),
    ],
)
def test_the_examples(pages, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, listed in ONTOLOGIES.items():
        terms = [term.split(" ", 1) for term in listed.split(", ")]
        parents = ["", *[f"is_a: {terms[0][0]}\n"] * len(terms)]
        stanzas = (
            f"[Term]\nid: {id}\nname: {name}\n{up}\n" for (id, name), up in zip(terms, parents, strict=False)
        )
        Path(file).write_text("".join(stanzas))
    Path("notes.csv").write_text(dict(blocks("guide-patients.md"))["csv"])
    Path("letters/P1").mkdir(parents=True)
    Path("letters/P1/clinic.txt").write_text("Fever.")
    written = ""
    for language, code in (block for page in pages for block in blocks(page)):
        if language == "csv":
            Path(table).write_text(code)
        elif language == "tsv":
            assert Path(written).read_text(encoding="utf-8") == code
        elif language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                if line.startswith("conceptmatch"):
                    commands.main(shlex.split(line)[1:], standalone_mode=False)
                    written = line.split()[-1]
    if table == "cues.csv":
        assert detect_assertions("nix fever", [(4, 9)], cues=table)[0].negated
