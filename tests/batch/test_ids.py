"""Two documents never share an id."""

import csv
import json
import shutil
import tarfile

import pytest
from click.testing import CliRunner

from conceptmatch import ConceptMatchError, ConceptMatchWarning, read_documents, read_gold
from conceptmatch.cli import commands


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)

    files({"terms.csv": "id,name\nX:1,fever\nX:2,asthma\n"})
    return files


def annotate(*arguments):
    done = CliRunner().invoke(commands, ["annotate", "-d", "terms.csv", *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def rows(*tables):
    found = (row for path in tables for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    return [(row["document"], row["text"]) for row in found]


def ids(source, **options):
    return [document.id for document in read_documents(source, **options)]


def test_files_of_one_name_get_their_folders(files, tmp_path):
    files({"in/A/t/x.txt": "a", "in/B/t/x.txt": "b", "in/B/t/y.txt": "c", "in/P1/n.csv": "text\na\n"})
    files({"in/P2/n.csv": "text\nb\n"})
    expected = ["A/x", "B/x", "y", "P1/n-1", "P2/n-1"]
    assert ids("in") == ids(tmp_path / "in") == ids(["in/A", "in/B", "in/P1/n.csv", "in/P2"]) == expected
    assert ids(shutil.make_archive("in", "zip", "in")) == expected
    for patient in "P1", "P2":
        with tarfile.open(f"{patient}.tar", "w") as archive:
            archive.add(f"in/{patient}/n.csv", "n.csv")
    assert ids(["P1.tar", "P2.tar"]) == ["P1.tar/n-1", "P2.tar/n-1"]


def test_files_of_one_folder_keep_their_suffixes(files):
    files({"in/a.txt": "a", "in/a.html": "<p>b", "in/n.csv": "text\nc\n", "in/n-1.txt": "d"})
    assert ids("in") == ["a.html", "a", "n-1.txt", "n-1"]


def test_articles_without_ids_are_numbered(files):
    nodes = [{"id": "", "passages": [{"offset": 0, "text": text}]} for text in "ab"]
    files({"b.json": json.dumps({"documents": nodes})})
    assert ids("b.json") == ["b", "b-2"]


def test_an_id_that_repeats_with_another_text_or_patient_is_kept_apart(files):
    files({"n.csv": "id,patient,text\n1,P,a\n1,P,b\n1,P,a\n1,P,b\n1,Q,a\n"})
    with pytest.warns(ConceptMatchWarning, match="2 document.*1@n-2, 1@n-5"):
        assert ids("n.csv", keep_column="patient") == ["1", "1@n-2", "1", "1@n-2", "1@n-5"]


def test_gold_is_named_as_its_texts_are(files):
    for patient, text in ("A", "fever"), ("B", "cough"):
        files({f"in/{patient}/texts/x.txt": text, f"in/{patient}/gold/x.ann": f"T1\tX:1 0 5\t{text}\n"})
    assert [document.id for document in read_gold("in")] == ids("in") == ["A/x", "B/x"]
    files({"g/a.pubtator": "1|t|a\n", "g/b.pubtator": "1|t|b\n"})
    with pytest.raises(ConceptMatchError, match=r"two different documents '1'.*a\.pubtator.*b\.pubtator"):
        read_gold("g")


@pytest.mark.parametrize("start", [3, 12])
def test_the_passages_of_an_article_are_one_document(files, start):
    line = f"7\t{start}\t{start + 6}\tasthma\tDisease\tX:2\n"
    files({"p.pubtator": f"7|t|On fever\n7|a|\n7\t3\t8\tfever\tDisease\tX:1\n\n7|t|No asthma\n7|a|\n{line}"})
    (document,) = read_gold("p.pubtator")
    assert (document.text, document.text.blocks) == ("On fever\nNo asthma", (8,))
    assert [mention.spans for mention in document.mentions] == [((3, 8),), ((12, 18),)]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_workers_keep_documents_apart_as_one_process_does(files, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr("conceptmatch.batch.work._TASK_SIZE", 1)
    monkeypatch.setattr("conceptmatch.formats.writing.BATCH_CHARS", 1)
    files({"in/P1/n.csv": "id,text\n1,fever\n", "in/P2/n.csv": "id,text\n2,fever\n1,asthma\n3,fever\n"})
    with pytest.warns(ConceptMatchWarning, match="1@P2/n-2"):
        annotate("in", "-o", "found.tsv", "-j", jobs)
    expected = [("1", "fever"), ("2", "fever"), ("1@P2/n-2", "asthma"), ("3", "fever")]
    assert rows(tmp_path / "found.tsv") == expected


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
def test_a_resumed_run_knows_the_finished_files(files, tmp_path):
    files({"in/A/x.txt": "fever", "in/a.csv": "id,text\n1,fever\n"})
    annotate("in", "-o", "out/")
    files({"in/B/x.txt": "asthma", "in/b.csv": "id,text\n1,asthma\n"})
    assert "1 finished" in annotate("in", "-o", "out/").stderr
    expected = [("A/x", "fever"), ("B/x", "asthma"), ("1", "fever"), ("1@b-1", "asthma")]
    assert rows(*sorted((tmp_path / "out").rglob("*.tsv"))) == expected
    assert "4 finished" in annotate("in", "-o", "out/").stderr


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
@pytest.mark.parametrize("runs", [[["P1", "P2"]], [["P1"], ["P2"], ["P2"]]])
def test_two_patients_get_two_packets(files, tmp_path, runs):
    files({"P1/notes.csv": "text\nfever\n", "P2/notes.csv": "text\nasthma\n"})
    for inputs in runs:
        annotate(*inputs, "-f", "phenopacket", "-o", "out/")
    packets = [json.loads(path.read_text()) for path in (tmp_path / "out").glob("*.json")]
    assert sorted([f["type"]["id"] for f in p["phenotypicFeatures"]] for p in packets) == [["X:1"], ["X:2"]]


@pytest.mark.parametrize("inputs", [["letters"], ["letters/P1", "letters/P2"], ["letters.zip"]])
def test_a_folder_names_its_patient(files, tmp_path, inputs):
    files(
        {
            "letters/P1/a.txt": "Fever.",
            "letters/P1/2024/b.csv": "text\nAsthma.",
            "letters/P2/a.txt": "Asthma.",
        }
    )
    shutil.make_archive("letters", "zip", base_dir="letters")
    annotate(*inputs, "-f", "phenopacket", "--patient-column", "folder", "-o", "packets/")
    packets = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "packets").iterdir()}
    assert {id: len(packet["phenotypicFeatures"]) for id, packet in packets.items()} == {"P1": 2, "P2": 1}
    kept = [document.fields for document in read_documents(inputs, keep_column="folder")]
    assert sorted(kept) == [(("folder", name),) for name in ("P1", "P1", "P2")]


def test_a_table_s_own_column_folder_is_kept(files):
    files({"P1/notes.csv": "folder,text\nmine,Fever."})
    assert [document.fields for document in read_documents("P1", keep_column="folder")] == [
        (("folder", "mine"),)
    ]
