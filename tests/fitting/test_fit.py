"""Fitting a dictionary to gold, and the table of what was learned."""

import random
import re

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Document, Mention, fit

TERMS = {"X:1": "photoreceptor cell", "X:2": "lead", "X:3": "ventricle", "X:4": "ventricle", "X:5": "liver"}
TERMS |= {"X:6": "regulation", "X:7": "spleen"}
MARKED = (
    "The [photoreceptors|X:1] lead to the [ventricle|X:4]. Cells [control|X:6] growth; genes [control|X:6] "
    "death and we [control|X:6] it, but not in control mice. The [liver|X:5] is small."
)


def document(id, marked):
    text, mentions = "", []
    for plain, mention, concept in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", marked):
        text += plain
        if mention:
            mentions.append(Mention(concept, ((len(text), len(text) + len(mention)),)))
        text += mention
    return Document(id, text, tuple(mentions))


GOLD = [document(str(n), MARKED) for n in range(4)]


def test_fit_adds_suppresses_chooses_and_uses_context(tmp_path):
    fitted = fit(TERMS, GOLD, table=tmp_path / "table.csv")
    assert [lesson[:4] for lesson in fitted.learned] == [
        ("control", "", "", "mice"),
        ("control", "X:6", "", ""),
        ("lead", "", "", ""),
        ("photoreceptors", "X:1", "", ""),
        ("ventricle", "X:4", "", ""),
    ]
    unseen = document("new", "A [photoreceptor|X:1] may [control|X:6] the [spleen|X:7] of a control mouse.")
    fitted.save(tmp_path / "index")
    for annotator in (
        fitted,
        Annotator.load(tmp_path / "index"),
        Annotator(TERMS, learned=tmp_path / "table.csv"),
    ):
        assert annotator.learned == fitted.learned
        for each in GOLD[0], unseen:
            assert annotator.annotate(each.text).mentions() == each.mentions
    assert fitted.annotate("control")[0].scope == "learned"


def test_a_space_in_a_gold_span_teaches_nothing():
    assert not fit(
        TERMS, [document(str(n), "The [liver |X:5]and [spleen,|X:7] too") for n in range(4)]
    ).learned


def test_context_ends_with_the_sentence_and_needs_its_heading(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("action,text,id,after\nsuppress,lead,,to\n")
    assert [a.start for a in Annotator(TERMS, learned=path).annotate("Lead. To lead to")] == [0]
    path.write_text("action,text,id,afer\nsuppress,lead,,to\n")
    with pytest.raises(ConceptMatchError, match=r"'afer'\. Is it 'after'"):
        Annotator(TERMS, learned=path)


def test_one_slip_of_the_gold_does_not_overrule_the_ontology():
    assert not fit(TERMS, [document("a", "The [liver|X:5] and the spleen.")]).learned


def test_ids_missing_from_the_ontology_are_counted_and_learned():
    with pytest.warns(ConceptMatchWarning, match="Of 2 gold ids.* 1 are unknown.*Y:1"):
        fitted = fit(TERMS, [document("a", "[liver|X:5], [gut|Y:1]")])
    assert [a.id for a in fitted.annotate("guts")] == ["Y:1"]
    with pytest.raises(ConceptMatchError, match=r"No gold id.*Y:1.*X:1"):
        fit(TERMS, [document("a", "[gut|Y:1]")])


def test_a_table_edited_in_a_spreadsheet(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(
        "\ufeffMy edits\r\n\r\nAction;ID;Text\r\nADD;X:5;hépar\r\n;;\r\nSuppress;;lead\r\n".encode()
    )
    assert [a.id for a in Annotator(TERMS, learned=path).annotate("lead, hepar")] == ["X:5"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("remove,lead,,", "add or suppress"),
        ("add,hepar,,", "needs an id"),
        ("add,,X:5,", "no word"),
        ("add,hepar,X:5,two words", "one word"),
        ("add,lead,X:2,", "both added and suppressed; see row 2"),
    ],
)
def test_a_mistake_in_a_table_names_its_row(tmp_path, row, message):
    (tmp_path / "table.csv").write_text(f"action,text,id,after\nsuppress,lead,,\n{row}\n", encoding="utf-8")
    with pytest.raises(ConceptMatchError, match=rf"table\.csv, row 3: .*{message}"):
        Annotator(TERMS, learned=tmp_path / "table.csv")


def test_fit_and_build_on_the_command_line(run, tmp_path):
    (tmp_path / "terms.tsv").write_text("id\tname\n" + "".join(f"{k}\t{v}\n" for k, v in TERMS.items()))
    (tmp_path / "gold").mkdir()
    for each in GOLD:
        (tmp_path / f"gold/{each.id}.txt").write_text(each.text)
        lines = (
            f"T{n}\t{m.id} {m.start} {m.end}\t{each.text[m.start : m.end]}\n"
            for n, m in enumerate(each.mentions)
        )
        (tmp_path / f"gold/{each.id}.ann").write_text("".join(lines))
    assert (
        "3 strings to add and 2 to suppress"
        in run("fit", "-d", "terms.tsv", "--gold", "gold", "-o", "a.index").stderr
    )
    run("build", "-d", "terms.tsv", "--learned", "a.learned.csv", "-o", "b.index")
    assert (tmp_path / "a.index").read_bytes() == (tmp_path / "b.index").read_bytes()
    assert "a.learned-2.csv" in run("fit", "-d", "terms.tsv", "--gold", "gold", "-o", "a.index").stderr
    assert "also an input" in run("build", "-d", "terms.tsv", "-o", "terms.tsv", ok=False).stderr


def test_lessons_that_harm_unseen_documents_are_not_kept(tmp_path):
    # Each document has its own habit, which is wrong for all the others.
    words = ["liver", "spleen", "regulation"]
    marked = "[liver|X:5]", "[spleen|X:7]", "[regulation|X:6]"
    lines = [[(words[k] + ", ") * 40 if k == n else marked[k] for k in range(3)] for n in range(3)]
    with pytest.warns(ConceptMatchWarning, match="Nothing was kept"):
        fitted = fit(TERMS, [document(str(n), "; ".join(line)) for n, line in enumerate(lines)])
    assert fitted.learned == () and fitted.learned.scores["table"] < fitted.learned.scores["start"]


def test_each_joined_source_starts_from_its_own_preset():
    terms = [{"HP:0001250": "Seizure", "HP:0000252": "Microcephaly"}, {"X:1": "photoreceptor cell"}]
    fitted = fit(terms, [document("a", "[Rods|X:1] and [seizures|HP:0001250].")])
    text = "Rods, microcephalyy and a photorecepttor cell."
    assert [a.text for a in fitted.annotate(text)] == ["Rods", "microcephalyy"]


def test_gold_overrules_what_a_preset_leaves_out_but_not_what_the_user_does():
    terms = {"MESH:D009711": "nucleotides", "MESH:D005947": "glucose"}
    gold = [document(str(n), "[Nucleotides|MESH:D009711] and [glucose|MESH:D005947].") for n in range(4)]
    assert [a.text for a in Annotator(terms, preset="chemical").annotate(gold[0].text)] == ["glucose"]
    assert fit(terms, gold, preset="chemical").annotate(gold[0].text).mentions() == gold[0].mentions
    with pytest.warns(ConceptMatchWarning, match="leave out 1 of the gold's concepts, such as MESH:D009711"):
        fitted = fit(terms, gold, preset="chemical", exclude_ids="MESH:D009711")
    assert [a.text for a in fitted.annotate(gold[0].text)] == ["glucose"]


def test_shuffled_parts_of_one_source_do_not_flatter_the_score():
    # Each source has a word of its own for a concept of its own, which teaches nothing about the others.
    terms = {f"X:{n}": f"thing {n}" for n in range(25)}
    gold = [document(f"{n:02}-{part}", f"[word{n}|X:{n}] {part}") for n in range(25) for part in "abcd"]
    random.Random(0).shuffle(gold)
    assert fit(terms, gold).learned.scores["table"] == 0
