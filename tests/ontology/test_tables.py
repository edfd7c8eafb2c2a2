"""Term lists as people keep them."""

import csv
import io
import random

import click
import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology
from conceptmatch.cli import commands
from tests.ontology.conftest import strings

MAST = {"CL:1": ["mast cell", "mastocyte", "labrocyte"]}
PURL = "http://purl.obolibrary.org/obo/"


@pytest.mark.parametrize(
    "content",
    [
        "id,name,Synonym(s)\nCL:1,mast cell,mastocyte|labrocyte\n",
        "id,name,Synonym1,Alternative Names\nCL:1,mast cell,mastocyte,labrocyte\n",
        "Cell ID;Cell name;Aliases\nCL:1;mast cell;mastocyte|labrocyte\n",
        "code,description,synonyms\nCL:1,mast cell,mastocyte;labrocyte\n",
        "id,name,synonyms\nCL:1,mast cell,\"['mastocyte', 'labrocyte']\"\n",
        "id\tname\tsynonyms\nCL:1\tmast cell\t['mastocyte' 'labrocyte']\n",
        'id\tname\tsynonyms\nCL:1\tmast cell\t["mastocyte","labrocyte"]\n',
        'id\tname\tsynonyms\nCL:1\tmast cell\tc("mastocyte", "labrocyte")\n',
        "ID\tLabel\tAlso\nID\tLABEL\tA oboInOwl:hasExactSynonym SPLIT=,\n"
        "CL:1\tmast cell\tmastocyte, labrocyte\n",
        "ID\tLABEL\tA IAO:0000118 SPLIT=|\nCL:1\tmast cell\tmastocyte|labrocyte\n",
        "CL:1\tmast cell\nCL:1\tmastocyte\nCL:1\tlabrocyte\n",
    ],
)
def test_headings_and_lists(read, content):
    assert strings(read(content)) == MAST


def test_placeholders_are_empty_cells_but_never_names(read):
    cells = ["N/A", "NULL", "nan", "NA", "None", "-", "[]", "#N/A"]
    ontology = read("id,name,synonyms,parents\n" + "".join(f"X:{n},a,{c},{c}\n" for n, c in enumerate(cells)))
    assert {(c.synonyms, c.parents) for c in ontology.concepts} == {((), ())}
    assert strings(read("id,name,synonyms\nX:1,null,Na\n")) == {"X:1": ["null", "Na"]}


def test_iris_become_the_ids_that_owl_gives(read):
    ontology = read(
        f"Class ID,Preferred Label,Definitions,Parents\n{PURL}CL_1,mast cell,A cell.,{PURL}CL_0\n"
        f"{PURL}CL_0,cell,,http://www.w3.org/2002/07/owl#Thing\nhttp://a.org#T_1,a\nhttp://b.org#T_1,b\n"
    )
    assert list(ontology) == ["CL:1", "CL:0", "http://a.org#T_1", "http://b.org#T_1"]
    assert ontology.ancestors("CL:1") == {"CL:1": 0, "CL:0": 1}
    assert ontology.details("CL:1")[2:5] == ("A cell.", (), f"{PURL}CL_1")


def test_unused_columns_are_named_and_can_be_used_or_dismissed(read):
    table = "id,name,abbreviation,empty\nD:1,myocardial infarction,MI,\n"
    with pytest.warns(ConceptMatchWarning, match=r"column\(s\) 'abbreviation'\. .*--dictionary-column"):
        read(table)
    assert strings(read(table, columns={"synonyms": "Abbreviation"})) == {
        "D:1": ["myocardial infarction", "MI"]
    }
    assert strings(read(table, columns={"name": 3, "ignore": "name"})) == {"D:1": ["MI"]}


@pytest.mark.parametrize(
    ("content", "terms"),
    [
        ("aspirin\n\n2,3-diol\n# a remark\nIL2\nlabel\n", ["aspirin", "2,3-diol", "IL2", "label"]),
        ("# Ours\n# Of 2020\nname\nTP53\n", ["TP53"]),
        ("sep=,\r\nname\r\nTP53\r\n", ["TP53"]),
        ("sep=;\nTP53\n", ["TP53"]),
        ("Diabetes, type 2\nAnemia, aplastic\n", ["Diabetes, type 2", "Anemia, aplastic"]),
        ('Term\n"Diabetes, type 2"\nTP53\n', ["Diabetes, type 2", "TP53"]),
        ("TP53\nBRCA1", ["TP53", "BRCA1"]),
    ],
)
def test_a_word_list_has_its_words_for_ids(read, content, terms):
    assert strings(read(content, "words.txt")) == {term: [term] for term in terms}


def test_a_heading_that_could_be_a_term_is_warned_of(read):
    with pytest.warns(ConceptMatchWarning, match="'Name' and what stands above it are read as terms"):
        assert list(read("My list\n\nName\naspirin\n")) == ["My list", "Name", "aspirin"]


@pytest.mark.parametrize("above", ["", "sep=,\n", "Our cells,\n,\n", "# Of 2020\n# By us, at last\n"])
@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_titles_and_empty_columns_around_a_table_without_a_header(read, above, end):
    content = above + "".join(f"CL:1,{name}{end}" for name in MAST["CL:1"])
    assert strings(read(content, "cells.csv")) == MAST


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('// Saved\n{\n "graphs": [\n ]\n}\n', "line 1: this is not valid JSON"),
        ('Saved\n<?xml version="1.0"?>\n<a>\n</a>\n', "something stands before its XML"),
    ],
)
def test_markup_under_a_stray_line_is_no_word_list(read, content, cause):
    with pytest.raises(ConceptMatchError, match=cause):
        read(content)


@pytest.mark.parametrize("above", ['"Our cells', '"Nummer,Zelle'])
def test_a_stray_quote_above_the_rows_takes_none_of_them_silently(read, above):
    with pytest.raises(ConceptMatchError, match=r"line 1: the quotes do not pair up"):
        read(f'{above}\nCL:1,cell\nCL:2,"mast cell"\nCL:3,neuron\n', "cells.csv")


def test_tables_without_ids_or_a_header(read):
    assert strings(read("My list\nname,synonyms\naspirin,ASA\n")) == {"aspirin": ["aspirin", "ASA"]}
    with pytest.warns(ConceptMatchWarning) as caught:
        ontology = read("8000/0\tbenigna\tb; c\tNeoplasia\n8000/1\tincierta\ti\tNeoplasia\n8000/3/H\n")
    assert strings(ontology) == {"8000/0": ["benigna", "b; c"], "8000/1": ["incierta", "i"], "8000/3/H": [""]}
    said = " ".join(str(warning.message) for warning in caught)
    assert all(part in said for part in ("column 3 as synonyms", "'column 4'", "1 row(s) have no name"))
    for content in "mast cell\tCL:1\nneuron\tCL:2\n", "Zelle,Nummer\nmast cell,CL:1\nneuron,CL:2\n":
        with pytest.warns(ConceptMatchWarning, match="as names, .* as ids"):
            assert strings(read(content)) == {"CL:1": ["mast cell"], "CL:2": ["neuron"]}
    assert strings(read("aspirin,ASA\n", columns={"name": 1, "synonyms": [2]})) == {
        "aspirin": ["aspirin", "ASA"]
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (None, "--dictionary-column"),
        ({"name": "Drgu"}, "Choose from: Drug, Brand"),
        ({"nom": "Drug"}, "Choose from: id, name"),
        ({"name": 3}, "from 1 to 2"),
        ({"name": ["Drug", "Brand"]}, "Only one column"),
        ({"synonyms": "Brand"}, "no column of names"),
    ],
)
def test_columns_that_cannot_be_told_are_refused(read, columns, message):
    with pytest.raises(ConceptMatchError, match=message):
        read("Drug,Brand\nmetformin,Glucophage\n", "drugs.csv", columns=columns)


def test_an_option_that_no_source_takes_is_refused():
    for option in {"columns": {"name": 1}}, {"sources": "MSH"}:
        with pytest.raises(ConceptMatchError, match="no vocabulary here is one"):
            Ontology({"X:1": "a"}, **option)


def test_excel_frames_and_sets(tmp_path):
    import pandas as pd

    frame = pd.DataFrame({"id": [7157.0, 672.0], "name": ["TP53", "BRCA1"], "synonyms": ["p53|LFS1", None]})
    expected = {"7157": ["TP53", "p53", "LFS1"], "672": ["BRCA1"]}
    frame.to_excel(tmp_path / "genes.xlsx", index=False, startrow=2)
    lists = frame.assign(synonyms=[["p53", "LFS1"], pd.NA]).set_index("id")
    for source in tmp_path / "genes.xlsx", frame, frame.convert_dtypes(), lists:
        assert strings(Ontology(source)) == expected
    for source in frame["name"], pd.Series(["TP53", "BRCA1"]), {"TP53", "BRCA1"}:
        assert [a.id for a in Annotator(source).annotate("TP53 and BRCA1")] == ["TP53", "BRCA1"]


def test_whatever_the_csv_module_writes_reads_back(read):
    chance = random.Random(2)
    for separator in ",;\t":
        names = ["a" + "".join(chance.choices('ab ,;"\t|β', k=6)) + "z" for _ in range(200)]
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([("id", "name"), *enumerate(names)])
        assert [concept.name for concept in read(text.getvalue()).concepts] == names


def test_flags_reach_the_reader_and_none_is_dropped(tmp_path, monkeypatch):
    def run(line):
        commands.main(line.split(), standalone_mode=False)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "drugs.csv").write_text("Drug,Brand\nmetformin,Glucophage\n")
    run("build -d drugs.csv --dictionary-column name=Drug --dictionary-column synonyms=Brand -o index")
    assert [a.id for a in Annotator.load("index").annotate("Glucophage")] == ["metformin"]
    for line, message in {
        "build -d index -o a --output b": "given 2 times",
        "build -d index -o a --signs --no-signs": "given 2 times",
        "build -d index -o a --stop-words pubmed --stop-words cell": "whole list",
        "build -d drugs.csv -o a --dictionary-column Drug": "ROLE=HEADING",
        "annotate -d index --umls-source MSH drugs.csv": "not a saved index",
    }.items():
        with pytest.raises(click.UsageError, match=message):
            run(line)


@pytest.mark.parametrize("other", ["X:2,b,c|d,", "X:2,b,,X:8|X:9"])
def test_a_table_with_bars_keeps_its_semicolons(read, other):
    ontology = read(f"id,name,synonyms,parents\nX:1,a,ME2 enzyme; human,\n{other}\n")
    assert strings(ontology)["X:1"] == ["a", "ME2 enzyme; human"]
