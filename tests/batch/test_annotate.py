"""`conceptmatch annotate`. Most runs are in this process; those about processes and signals are not."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning
from conceptmatch.cli.annotate import command
from conceptmatch.formats.reading import read_gold, read_predictions

TERMS = "id,name\nCL:1,mast cell\nCL:2,neuron\n"
DICTIONARY = "-d", "terms.csv", "--preset", "conceptmapper"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def records(ids, repeat=1):
    return "".join(json.dumps({"id": id, "text": "β mast cells. " * repeat}) + "\n" for id in ids)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, text in ("terms.csv", TERMS), ("in/a.txt", "β\r\nmast cells"), ("in/b.txt", "Neurons"):
        Path(name).write_bytes(text.encode())


def annotate(*arguments, status=0, stdin=None, dictionary=DICTIONARY):
    result = CliRunner().invoke(command, [*dictionary, *arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def test_files_to_tsv_and_standard_input_to_jsonl():
    assert annotate("in").stdout.splitlines() == [
        "document\tstart\tend\tid\tname\ttext\tspans",
        "a\t3\t13\tCL:1\tmast cell\tmast cells\t",
        "b\t0\t7\tCL:2\tneuron\tNeurons\t",
    ]
    row = {"document": "stdin", "start": 2, "end": 8, "id": "CL:2", "name": "neuron", "text": "neuron"}
    assert json.loads(annotate("--format", "jsonl", stdin="β neuron").stdout) == row
    assert annotate("-", "--input-format", "csv", stdin="id,text\n7,neuron").stdout.count("\n7\t0\t6") == 1


def test_flags_and_saved_indexes():
    assert len(annotate("in", "--stemmer", "none").stdout.splitlines()) == 1
    Annotator("terms.csv", preset="conceptmapper").save("index")
    assert annotate("in", dictionary=["-d", "index"]).stdout == annotate("in").stdout
    with pytest.raises(ConceptMatchError, match="holds its own settings"):
        annotate("in", "--stemmer", "none", dictionary=["-d", "index"])


def test_ids_and_spans_agree_with_brat_gold():
    annotate("in", "-o", "gold", "--format", "brat")
    annotate("gold", "-o", "found.jsonl")
    assert [(d.id, d.mentions) for d in read_predictions("found.jsonl")] == [
        (d.id, d.mentions) for d in read_gold("gold")
    ]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_bad_documents_are_named_and_the_rest_kept(jobs):
    Path("in/a2.txt").write_bytes(b"\xff")
    Path("in/c.jsonl").write_text(records("c") + '{"id"\n' + records("d"))
    result = annotate("in", "gone.txt", "-o", "out.tsv", "--jobs", jobs, status=1)
    assert [d.id for d in read_predictions("out.tsv")] == ["a", "b", "c", "d"]
    for named in "a2.txt is not UTF-8", "c.jsonl, line 2", "gone.txt: No such file", "3 failed":
        assert named in result.stderr


def test_a_run_with_no_good_document_writes_nothing():
    Path("bad.txt").write_bytes(b"\xff")
    assert not annotate("bad.txt", status=1).stdout
    annotate("bad.txt", "-o", "out.tsv", status=1)
    assert not Path("out.tsv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt -o in/a.txt", "also an input"),
        ("in -o in/a.txt", "also an input"),
        ("in/a.txt -o link", "also an input"),
        ("in -o terms.csv -f tsv", "also an input"),
        ("d.jsonl -o . -f jsonl", "also an input"),
        ("in -o in -f brat", "overwrite the input"),
        ("in -f brat", "Name a folder"),
        ("in/a.txt a.txt -o out/", "both be written"),
        ("in -f pdf", "Choose from"),
        ("in --input-format epub", "Choose from"),
        ("neurons", "no such file"),
    ],
)
def test_mistakes_are_refused_before_any_work(arguments, message):
    Path("d.jsonl").write_text(records("d"))
    Path("a.txt").write_text("a")
    os.link("in/a.txt", "link")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    with pytest.raises(ConceptMatchError, match=message):
        annotate(*arguments.split())
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("output", ["in/out.tsv", "in/out.jsonl", "in/out/", "in"])
def test_an_output_inside_the_input_folder_is_not_read(output):
    annotate("in", "-o", output)
    assert "failed" not in annotate("in", "-o", output).stderr


@pytest.mark.parametrize("files", [1, 7])
def test_two_processes_give_the_bytes_of_one(files, monkeypatch):
    monkeypatch.setattr("conceptmatch.batch.work._TASK_SIZE", 1)
    # The reader then waits for the workers, and hands them the later files unread.
    monkeypatch.setattr("conceptmatch.batch.ahead._HEAD_START", 2)
    inputs = [f"{n}.jsonl.gz" for n in range(files)]
    for n, name in enumerate(inputs):
        Path(name).write_bytes(gzip.compress(records(range(100 * n, 90 * n + 70), 5).encode()))
    one = annotate(*inputs, "-f", "bioc-json").stdout
    assert json.loads(one)["documents"]
    assert annotate(*inputs, "-f", "bioc-json", "-j", "2").stdout == one


@pytest.mark.parametrize("format", ["tsv", "brat"])
def test_a_rerun_does_only_what_changed(format):
    def redone(*flags, status=0):
        before = {path: path.stat().st_mtime_ns for path in Path("out").glob("[ab].*")}
        annotate("in", "-o", "out/", "-f", format, *flags, status=status)
        return sorted({p.stem for p in Path("out").glob("[ab].*") if before.get(p) != p.stat().st_mtime_ns})

    assert redone() == ["a", "b"]
    assert redone("-j", "2") == []
    status = Path("in/b.txt").stat()
    Path("in/b.txt").write_text("neuron.")
    os.utime("in/b.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert redone() == ["b"]
    next(Path("out").glob("a.*")).unlink()
    assert redone() == ["a"]
    assert redone("--stemmer", "none") == ["a", "b"]
    assert redone() == ["a", "b"]
    Path("terms.csv").write_text(TERMS + "CL:3,cell\n")
    assert redone() == ["a", "b"]
    with Path("out/.conceptmatch-done.jsonl").open("a") as ledger:
        ledger.write('{"format_version": 1, "inp')
    assert redone() == []
    Path("in/b.txt").write_bytes(b"\xff")
    assert redone(status=1) == redone(status=1) == []
    assert not list(Path("out").glob("b.*"))


def test_a_folder_of_outputs_mirrors_the_inputs():
    Path("in/sub").mkdir()
    Path("in/sub/a.jsonl").write_text("")
    annotate("in", "-o", "out/", "-f", "pubtator", "-j", "2")
    assert sorted(p.as_posix() for p in Path("out").rglob("*.pubtator")) == [
        "out/a.pubtator",
        "out/b.pubtator",
        "out/sub/a.pubtator",
    ]


def start(*arguments):
    Path("scratch").mkdir()
    return subprocess.Popen(
        [sys.executable, "-m", "conceptmatch", "annotate", *DICTIONARY, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(Path("scratch").resolve())},
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and so would this child of one.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@posix
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_pipe_ends_quietly(jobs):
    Path("d.jsonl").write_text(records(range(3000), 10))
    with start("d.jsonl", "-j", jobs) as process:
        assert process.stdout.readline().startswith(b"document")
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert not list(Path("scratch").iterdir())


@posix
@pytest.mark.parametrize(
    ("jobs", "number"), [("1", signal.SIGINT), ("2", signal.SIGINT), ("2", signal.SIGTERM)]
)
def test_an_interruption_ends_quietly_and_leaves_no_file(jobs, number):
    with start("--input-format", "jsonl", "-o", "out/o.tsv", "-j", jobs) as process:
        while not any(path.stat().st_size for path in Path("out").glob(".*.part")):
            process.stdin.write(records(range(1000)).encode())
        os.killpg(process.pid, number)
        process.wait(60)
        assert b"rror" not in (messages := process.communicate()[1]) and b"Traceback" not in messages
    assert process.returncode == 128 + number
    assert not [*Path("out").iterdir(), *Path("scratch").iterdir()]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_files_are_read_while_the_dictionary_is_built(monkeypatch):
    from conceptmatch.systems import loading

    Path("in/c.jsonl").write_text(records("c") + '{"id"\n' + records(range(200)))
    one, load = annotate("in", status=1), loading.load

    def slow(*arguments, **options):
        deadline = time.monotonic() + 60
        while len(list(Path("scratch").glob("*/task-0"))) < 1 and time.monotonic() < deadline:
            time.sleep(0.01)
        Path("in/c.jsonl").write_text("")
        return load(*arguments, **options)

    Path("scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("scratch").resolve()))
    monkeypatch.setattr(loading, "load", slow)
    two = annotate("in", "-j", "2", status=1)
    assert (two.stdout, two.stderr) == (one.stdout, one.stderr) and not list(Path("scratch").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_workers_start_by_themselves_but_not_for_a_small_job(monkeypatch):
    from conceptmatch.batch import ahead, dispatch, processes

    started, pooled = [], processes._pooled
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.setattr(processes, "_pooled", lambda *given: started.append(given[2]) or pooled(*given))
    monkeypatch.setattr(dispatch, "_visible_cores", lambda: 8)
    monkeypatch.setattr(processes, "count_workers", lambda jobs: 2)
    Path("d.jsonl").write_text(records(range(300)) + '{"id"\n' + records(range(290, 400), 2))

    def run(*arguments, **how):
        with pytest.warns(ConceptMatchWarning, match="10 document"):
            done = annotate(*arguments, status=1, **how)
        return done.stdout, done.stderr

    small = run("d.jsonl")
    monkeypatch.setattr(dispatch, "_SHARE", 100)
    monkeypatch.setattr("conceptmatch.batch.work._TASK_SIZE", 5000)
    monkeypatch.setattr(ahead, "_HEAD_START", 4)
    monkeypatch.setattr(ahead, "_LEAD", 2)
    assert run("d.jsonl", "-j", "1") == small and not started
    assert run("d.jsonl") == small and started == [2]
    # The size of a pipe is not known, so the time that it takes decides.
    monkeypatch.setattr(processes, "time", SimpleNamespace(process_time=count().__next__))
    piped = run("--input-format", "jsonl", stdin=Path("d.jsonl").read_text())
    assert piped[0] == small[0].replace("@d-", "@stdin-") and started == [2, 2]


def test_a_worker_s_warning_reaches_the_user():
    Path("in/c.jsonl").write_text(records("c"))
    with pytest.warns(ConceptMatchWarning, match="age"):
        annotate("in", "--keep-column", "age", "-j", "2")


def test_a_place_in_an_archive_is_an_input():
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("texts/c.txt", "A neuron.")
        archive.writestr("other/d.txt", "A neuron.")
    assert "1 annotation" in annotate("c.zip/texts", "-o", "out/").stderr
    assert "1 finished" in annotate("c.zip/texts", "-o", "out/").stderr
    with pytest.raises(ConceptMatchError, match="also an input"):
        annotate("c.zip/texts", "-o", "c.zip", "-f", "tsv")


def cut_short(name):
    packed = gzip.compress(records(range(3000), 10).encode(), 0)
    Path(name).write_bytes(packed[: len(packed) // 2])


@pytest.mark.parametrize(("jobs", "name"), [("1", "o.tsv"), ("2", "o.tsv.gz")])
def test_a_broken_input_never_replaces_an_old_output(jobs, name):
    annotate("in", "-o", name)
    old = Path(name).read_bytes()
    cut_short("d.jsonl.gz")
    beside = name.replace("o.", "o.incomplete.")
    assert beside in annotate("in", "d.jsonl.gz", "-o", name, "-j", jobs, status=1).stderr
    assert Path(name).read_bytes() == old
    assert [d.id for d in read_predictions(beside)][:3] == ["a", "b", "0"]
    annotate("in", "-o", name)
    assert not Path(beside).exists()


@pytest.mark.parametrize("format", ["tsv", "brat"])
def test_a_broken_input_costs_no_old_output_in_a_folder(format):
    Path("in/d.jsonl.gz").write_bytes(gzip.compress(records("xy").encode()))
    annotate("in", "-o", "out/", "-f", format)
    before = {path: path.read_bytes() for path in Path("out").glob("[!.]*")}
    Path("in/d.jsonl.gz").write_bytes(gzip.compress(records("xy").encode())[:-4])
    annotate("in", "-o", "out/", "-f", format, status=1)
    assert {path: path.read_bytes() for path in Path("out").glob("[!.]*")} == before
    Path("in/d.jsonl.gz").write_bytes(gzip.compress(records("x").encode()))
    assert "2 finished" in annotate("in", "-o", "out/", "-f", format).stderr
    assert [d.id for d in read_predictions("out")] == ["a", "b", "x"]


@posix
def test_a_rerun_removes_what_a_killed_run_left(monkeypatch):
    with start("--input-format", "jsonl", "-o", "out/", "-j", "2") as process:
        while not any(Path("out").glob(".*.part")) or not any(Path("scratch").iterdir()):
            process.stdin.write(records(range(1000)).encode())
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    monkeypatch.setattr("tempfile.tempdir", str(Path("scratch").resolve()))
    annotate("in", "-o", "out/", "-j", "2")
    assert not [*Path("out").glob(".*.part"), *Path("scratch").iterdir()]


@posix
@pytest.mark.parametrize(
    ("output", "jobs", "named"),
    [
        ("o.tsv", "1", "o.tsv"),
        ("o.xlsx", "1", "o.xlsx"),
        ("o.parquet", "1", "o.parquet"),
        ("o.tsv", "2", ".scratch"),
    ],
)
def test_a_full_disk_names_the_file(output, jobs, named):
    import resource

    if output == "o.parquet":
        pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    Path("d.jsonl").write_text(records(range(2000), 3))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**13, before[1]))
    try:
        with pytest.raises(OSError, match="too large") as caught:
            annotate("d.jsonl", "-o", output, "-j", jobs)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert named in caught.value.filename and not Path(output).exists()
