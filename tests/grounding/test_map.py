import csv
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from conceptmatch import ConceptMatchWarning, Document, Grounder, Mention, fit
from conceptmatch.cli import commands

OBO = """format-version: 1.2
ontology: hp

[Term]
id: HP:1
name: Urinary retention
synonym: "Urine retention" EXACT []
synonym: "Full bladder" BROAD []

[Term]
id: EFO:2
name: Fluid retention
"""
ROWS = [
    ["id", "Trait name", "n", "note", "note"],
    ["007", "Retention of urine", 12, "=1+1", "a|b"],
    ["008", "Plays golf", 3.5, None, None],
    ["009", None, None, 'say "é"\nmore', None],
]


@pytest.fixture
def mapped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hp.obo").write_text(OBO)
    book = openpyxl.Workbook()
    for row in [["My traits"], *ROWS]:
        book.active.append(row)
    book.active["D3"].data_type = "s"
    book.save("traits.xlsx")

    def mapped(*arguments, source="hp.obo", ok=True):
        done = CliRunner().invoke(commands, ["map", "-d", source, *map(str, arguments)])
        assert (done.exit_code == 0) == ok, (done.exception, done.output)
        return done.stdout if ok else f"{done.stderr}{done.exception}"

    return mapped


def table(text):
    return list(csv.DictReader([line for line in text.splitlines(True) if line[0] != "#"], delimiter="\t"))


def test_every_row_column_and_number_is_kept(mapped):
    mapped("traits.xlsx", "--column", "trait name", "--top", 5, "-o", "mapped.xlsx")
    header, *rows = map(list, openpyxl.load_workbook("mapped.xlsx").active.values)
    assert header[:5] == ["id", "Trait name", "n", "note", "note_2"]
    assert header[5:10] == ["mapped_id", "mapped_name", "mapped_synonym", "mapped_score", "mapped_rank"]
    assert header[10:] == ["mapped_text", "verdict", "new_id", "rejected_ids"]
    assert [row[:5] for row in rows] == [ROWS[1], ROWS[1], ROWS[2], ROWS[3]]
    assert [(row[5], row[9]) for row in rows] == [("HP:1", 1), ("EFO:2", 2), (None, None), (None, None)]
    assert rows[0][8] > 0.9 > rows[1][8]


@pytest.mark.parametrize("format", ["csv", "tsv.gz", "jsonl", "parquet"])
def test_what_goes_out_comes_in(mapped, format):
    if format == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    mapped("traits.xlsx", "--column", "Trait name", "-o", f"once.{format}")
    rows = list(
        map(json.loads, mapped(f"once.{format}", "--column", "mapped_name", "-f", "jsonl").splitlines())
    )
    assert [row["note"] for row in rows] == [row[3] for row in ROWS[1:]]
    assert rows[1]["n"] == (3.5 if format in ("jsonl", "parquet") else "3.5")
    assert [row["mapped_id_2"] for row in rows] == ["HP:1", None, None]


def test_a_list_options_and_a_saved_grounder(mapped):
    Path("list.txt").write_text("retention, urinary\n\nretention\nno pee\n")
    Path("known.tsv").write_text("text\tid\nno pee\tHP:1\n")
    shown = mapped("list.txt", "--min-score", 0.9, "--examples", "known.tsv", "--save", "hp.grounder")
    assert [row["mapped_id"] for row in table(shown)] == ["HP:1", "", "HP:1"]
    assert mapped("list.txt", "--min-score", 0.9, source="hp.grounder") == shown
    assert table(mapped("list.txt", "--id-prefix", "EFO", "--top", 2))[0]["mapped_id"] == "EFO:2"
    Path("in.csv").write_text("short,text\nUR,Urinary retention (UR)\n")
    assert table(mapped("in.csv", "--column", "short", "--context-column", "text"))[0]["mapped_id"] == "HP:1"


def test_a_far_fetched_candidate_is_given_only_on_request(mapped):
    Path("list.txt").write_text("Townsend deprivation index of full postcodes at recruitment\n")
    assert table(mapped("list.txt", source="HP=hp.obo"))[0]["mapped_id"] == ""
    assert table(mapped("list.txt", "--min-score", 0))[0]["mapped_id"] == "HP:1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Say with --column which of traits.xlsx to map: id, Trait name"),
        (["--column", "label"], "label"),
        (["--column", "note"], "wo columns are note"),
        (["--column", "id", "-o", "traits.xlsx"], "also an input"),
        (["--column", "id", "--id-column", "n"], "is for -f sssom"),
        (["--column", "id", "-f", "sssom", "-o", "m.xlsx"], "written as TSV"),
    ],
)
def test_mistakes_are_named(mapped, arguments, message):
    assert message in mapped("traits.xlsx", *arguments, ok=False)


def judge(source, target, **decisions):
    """Copy a mapped table, with a verdict and a new id in the rows named `row0`, `row1` and so on."""
    rows = table(Path(source).read_text("utf-8-sig"))
    for name, (verdict, new_id) in decisions.items():
        rows[int(name[3:])] |= {"verdict": verdict, "new_id": new_id}
    with Path(target).open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=";" if target.endswith("csv") else "\t")
        writer.writeheader()
        writer.writerows(rows)


def answers(shown):
    return [(row["n"], row["mapped_id"], row["verdict"]) for row in table(shown)]


def test_a_reviewed_table_is_given_back(mapped):
    Path("in.csv").write_text("n,trait\n1,retention\n2,full bladder\n3,golf\n4,edema\n5,Retention\n4,edema\n")
    mapped("in.csv", "--column", "trait", "--top", 2, "-o", "review.tsv")
    listed = [(row["n"], row["mapped_id"]) for row in table(Path("review.tsv").read_text("utf-8-sig"))]
    fluid = f"row{listed.index(('1', 'EFO:2'))}"
    judge(
        "review.tsv",
        "judged.csv",
        **{fluid: ("Yes", "")},
        row2=("no", ""),
        row3=("ok", ""),
        row4=("", "efo_2"),
    )
    expected = [("1", "EFO:2", "accept"), ("2", "", ""), ("3", "", "reject"), ("4", "EFO:2", "accept")]
    expected += [("5", "EFO:2", "accept"), expected[-1]]
    mapped("judged.csv", "-o", "final.tsv", "--save", "hp.grounder")
    final = Path("final.tsv").read_text("utf-8-sig")
    assert answers(final) == expected and table(final)[1]["rejected_ids"] == "HP:1"
    # Each of these holds all the decisions.
    assert answers(mapped("final.tsv")) == expected
    Path("titled.csv").write_text("# Exported today\n" + Path("judged.csv").read_text("utf-8"))
    assert answers(mapped("titled.csv")) == expected
    assert answers(mapped("in.csv", "--column", "trait", "--corrections", "final.tsv")) == expected
    assert answers(mapped("in.csv", "--column", "trait", source="hp.grounder")) == expected
    assert Grounder("hp.obo", corrections="judged.csv").ground("EDEMA") == [
        ("EFO:2", "Fluid retention", "EDEMA", 1)
    ]
    assert Grounder("hp.obo", examples="judged.csv").ground("edemas")[0].id == "EFO:2"
    assert "semapv:ManualMappingCuration" in mapped("final.tsv", "-f", "sssom")

    assert "has no examples yet" in mapped("in.csv", "--column", "n", "--examples", "review.tsv", ok=False)
    judge("final.tsv", "both.tsv", row0=("reject", ""))
    assert "row 2 and both.tsv, row 6 disagree" in mapped("both.tsv", ok=False)
    judge("final.tsv", "typo.tsv", row1=("", "HP:11"))
    assert "row 3: 'HP:11' is no concept" in mapped("typo.tsv", ok=False)
    Path("typed.tsv").write_text(
        Path("review.tsv").read_text("utf-8-sig").replace("\tHP:1\t", "\tEFO:2\t", 1)
    )
    with pytest.warns(ConceptMatchWarning, match="An id that you typed"):
        Grounder("hp.obo", corrections="typed.tsv")


def test_the_users_own_verdicts_are_not_ours(mapped):
    Path("in.csv").write_text("n,trait,verdict\n1,full bladder,no\n")
    mapped("in.csv", "--column", "trait", "-o", "out.jsonl")
    [row] = table(mapped("out.jsonl"))
    assert (row["verdict"], row["verdict_2"], row["mapped_id"]) == ("no", "", "HP:1")


def test_the_corrections_of_an_index_are_obeyed(mapped):
    Path("fixes.csv").write_text("verdict,scope,text,id,new_id\nchange,everywhere,full bladder,HP:1,EFO:2\n")
    gold = [Document("a", "Urinary retention", (Mention("HP:1", ((0, 17),)),))]
    fit("hp.obo", gold, corrections="fixes.csv").save("hp.index")
    Path("list.txt").write_text("Full bladder\n")
    for shown in mapped("list.txt", source="hp.index"), mapped("list.txt", "--corrections", "fixes.csv"):
        assert [row["mapped_id"] for row in table(shown)] == ["EFO:2"]


def test_a_string_that_names_two_concepts_equally_needs_a_context(mapped):
    Path("terms.csv").write_text("id,name,synonyms\nD:1,myotonic dystrophy,DM\nD:2,diabetes mellitus,DM\n")
    Path("in.csv").write_text("short,note\nDM,\nDM,Her diabetes mellitus is old.\n")
    flags = "in.csv", "--column", "short", "--context-column", "note"
    assert [row["mapped_id"] for row in table(mapped(*flags, source="terms.csv"))] == ["", "D:2"]
    assert len(table(mapped(*flags, "--top", 2, source="terms.csv"))) == 4


def test_sssom_follows_the_scopes_of_mesh(mapped, shared):
    cases = shared / "cases/formats"
    [row] = table(mapped(cases / "labels.txt", "-f", "sssom", source=str(cases / "mesh-narrower.xml")))
    assert (row["predicate_id"], row["object_id"]) == ("skos:broadMatch", "MESH:D999001")


def test_sssom(mapped):
    Path("in.csv").write_text("id,trait,n\nHP:9,Retention of urine,a|b\nx 1,full bladder,\n,golf,2\n")
    shown = mapped("in.csv", "--column", "trait", "--id-column", "id", "--top", 2, "-f", "sssom")
    assert [list(row.values())[:4] for row in table(shown)] == [
        ["HP:9", "Retention of urine", "skos:exactMatch", "HP:1"],
        ["HP:9", "Retention of urine", "skos:closeMatch", "EFO:2"],
        ["input:x%201", "full bladder", "skos:narrowMatch", "HP:1"],
        ["input:row3", "golf", "skos:exactMatch", "sssom:NoTermFound"],
    ]
    assert table(shown)[0]["other"] == "n=a%7Cb"
    assert '#  "EFO": "http://www.ebi.ac.uk/efo/EFO_"\n#  "HP": "http://purl.obolibrary.org/obo/HP_"' in shown


@pytest.mark.parametrize("ids", ["HP:1; EFO:2", "EFO:2, HP:1", "HP:1|EFO:2"])
@pytest.mark.parametrize("label", ["urine and fluid retention", "golf"])
def test_a_label_is_given_several_concepts(mapped, label, ids):
    Path("in.csv").write_text(f"n,trait\n1,{label}\n")
    mapped("in.csv", "--column", "trait", "--top", 2, "-o", "review.tsv")
    judge("review.tsv", "judged.tsv", row0=("", ids))
    assert sorted(answers(mapped("judged.tsv"))) == [("1", "EFO:2", "accept"), ("1", "HP:1", "accept")]


def test_weak_candidates_are_not_called_approximate(mapped):
    Path("in.txt").write_text("fluid mechanics\n")
    done = CliRunner().invoke(commands, ["map", "-d", "hp.obo", "in.txt", "--top", "2"])
    assert "0 have approximate candidates to check, 1 have only weak ones" in done.stderr
