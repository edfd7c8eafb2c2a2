"""`python -m benchmarks.assertions`."""

import json
import subprocess
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.assertions import peer
from benchmarks.corpora import CORPORA
from benchmarks.corpora.phenotypes import Bc8
from benchmarks.support import options
from benchmarks.support.timing import best_in_turn
from conceptmatch import Annotator, ConceptMatchError, compare, detect_assertions, read_gold
from conceptmatch.documents import Span
from conceptmatch.evaluation.gold import gold_of
from conceptmatch.evaluation.scores import SCORES
from conceptmatch.io.files import ENCODING, open_text

PARTS = ("develop", "report")
ROUNDS = 5
Case = tuple[str, list[Span]]


class Run(NamedTuple):
    name: str
    seconds: float
    labels: list[dict[str, bool]]


def part_of(text: str) -> str:
    """All the rows of one sentence fall in one part."""
    return PARTS[zlib.crc32(" ".join(text.lower().split()).encode()) % 2]


def _seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _runs(cases: Sequence[Case], python: str | None, whole: bool) -> Iterator[Run]:
    """One call for each text. With `whole`, medspaCy also takes each as one sentence, which is faster."""

    def ours() -> list[Any]:
        return [found for text, spans in cases for found in detect_assertions(text, spans)]

    labels = [found._asdict() for found in ours()]
    yield Run("conceptmatch", min(_seconds(ours) for _ in range(ROUNDS)), labels)
    for split in (True, False)[: 1 + whole] if python else ():
        job = json.dumps({"split": split, "rounds": 2, "cases": cases})
        done = subprocess.run([str(python), "-I", peer.__file__], input=job, capture_output=True, text=True)
        if done.returncode:
            raise ConceptMatchError(f"medspaCy did not run in {python}: {done.stderr.strip()[-300:]}")
        answer = json.loads(done.stdout.splitlines()[-1])
        name = f"medspaCy {answer['version']}, {'its sentences' if split else 'one sentence'}"
        yield Run(name, answer["seconds"], answer["labels"])


def f1(gold: Sequence[bool], found: Sequence[bool]) -> str:
    right, total = sum(a and b for a, b in zip(gold, found, strict=True)), sum(gold) + sum(found)
    return f"{2 * right / total:.3f}" if total else "-"


def _show(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    click.echo(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        click.echo(f"| {' | '.join(map(str, row))} |")


def _kit(path: Path, part: str, python: str | None) -> None:
    with open_text(path) as lines:
        every = [json.loads(line) for line in lines if line.strip()]
    if not (rows := [row for row in every if part in ("all", part_of(row["text"]))]):
        raise ConceptMatchError(f"{path} has no rows in the part {part}.")
    runs = list(_runs([(row["text"], [(row["start"], row["end"])]) for row in rows], python, True))
    gold = {kind: [row[kind] for row in rows] for kind in peer.KINDS}
    _show(
        f"F1 on {len(rows):,} rows ({part}) of the NegEx test kit, labelled by Chapman et al.",
        ["System", *(f"{kind} ({sum(gold[kind])})" for kind in gold), "µs a row", "Times ours"],
        (
            [
                run.name,
                *(f1(gold[kind], [label[kind] for label in run.labels]) for kind in gold),
                f"{run.seconds / len(rows) * 1e6:,.0f}",
                f"{run.seconds / runs[0].seconds:.0f}",
            ]
            for run in runs
        ),
    )


def _normal_findings(annotator: Annotator, split: str, python: str | None) -> None:
    """The gold's span of a normal finding takes in its cue, so our own matches are judged too."""
    [path] = Bc8().files(split)
    notes: dict[str, tuple[str, list[tuple[str, Span, bool]]]] = {}
    for normal, documents in (False, read_gold(path)), (True, read_gold(path, type="negated")):
        for document in documents:
            own = notes.setdefault(document.id, (document.text, []))[1]
            own += [(annotator.resolve(m.id) or m.id, (m.start, m.end), normal) for m in document.mentions]
    matched = []
    for text, gold in notes.values():
        own = []
        for a in annotator.annotate(text):
            same = {
                normal for id, (start, end), normal in gold if id == a.id and start < a.end and a.start < end
            }
            own += [(a.id, (a.start, a.end), normal) for normal in same if len(same) == 1]
        matched.append((text, own))
    rows = []
    for spans, cases in ("our matches", matched), ("the gold's", list(notes.values())):
        truth = [normal for _, own in cases for _, _, normal in own]
        for run in _runs([(text, [span for _, span, _ in own]) for text, own in cases if own], python, False):
            found = [label["negated"] for label in run.labels]
            right = sum(a and b for a, b in zip(truth, found, strict=True))
            shares = f"{right} of {sum(truth)}", f"{sum(found) - right} of {len(truth) - sum(truth)}"
            rows.append([spans, run.name, *shares, f1(truth, found)])
    header = "Spans", "System", "Normal findings negated", "Others negated", "F1"
    _show(f"bc8 ({split}). {Bc8.credit}", header, rows)


def _case_reports(folder: Path, hpo: Any, part: str) -> None:
    """The cases are numbered 1, 3, 5 and so on, and every other one is for development."""
    cases = gold_of(folder, None, ENCODING).documents
    cases = [case for case in cases if part in ("all", PARTS[int(case.id) // 2 % 2])]
    variants: dict[str, dict[str, Any]] = {
        "The default": {},
        "Without measurements": {"measurements": False},
        "Without assertions": {"assertions": False},
    }
    scores = compare(cases, {name: Annotator(hpo, **own) for name, own in variants.items()}).scores
    _show(
        f"Affirmed findings in {len(cases)} case reports ({part}), labelled by the Posey lab for RAG-HPO",
        ["System", "Precision", "Recall", "F1", "95% interval"],
        (
            [name, *(f"{row[score]:.3f}" for score in SCORES), f"{row.f1_low:.3f} to {row.f1_high:.3f}"]
            for name, row in scores.iterrows()
        ),
    )


def _drain(annotator: Annotator, texts: list[str]) -> None:
    deque(annotator.annotate_many(texts), 0)


def _overhead(name: str, ontology: Any, texts: list[str], **settings: Any) -> list[Any]:
    texts = texts * max(1, 4 * 10**6 // sum(map(len, texts)))
    annotators = [Annotator(ontology, assertions=asserting, **settings) for asserting in (False, True)]
    if annotators[0].settings["measurements"]:
        annotators.append(Annotator(ontology, assertions=False, measurements=False, **settings))
    timers = [partial(_seconds, partial(_drain, a, texts)) for a in annotators]
    plain, asserting, *unmeasured = best_in_turn(timers, ROUNDS + 1)
    size = sum(map(len, texts))
    speeds = (f"{size / seconds / 1e6:.0f}" for seconds in (plain, asserting))
    measuring = f"{plain / unmeasured[0] - 1:.0%}" if unmeasured else ""
    return [name, f"{size / len(texts):,.0f}", *speeds, f"{asserting / plain - 1:.0%}", measuring]


@click.command()
@click.option(
    "--kit",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Rows of the NegEx test kit as JSONL: text, start, end, and a boolean for each kind.",
)
@click.option(
    "--case-reports",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with RAG-HPO's case reports (id, text) and their gold (document, id), as tables.",
)
@click.option("--part", type=click.Choice([*PARTS, "all"]), default="report", show_default=True)
@click.option(
    "--medspacy", "python", metavar="PYTHON", help="The Python of an environment that has medspaCy."
)
@click.option("--bc8/--no-bc8", default=True, help="Score the normal findings of bc8.")
@click.option("--overhead/--no-overhead", default=True, help="Time annotating with and without assertions.")
@options.dictionary
def command(
    dictionaries: tuple[str, ...],
    kit: Path | None,
    case_reports: Path | None,
    part: str,
    python: str | None,
    bc8: bool,
    overhead: bool,
) -> None:
    """Score and time assertions. Times are the processor's, on one core, and the best of several."""
    if kit:
        _kit(kit, part, python)
    if not (bc8 or overhead or case_reports):
        return
    corpus, craft = Bc8(), CORPORA["craft-2012"]
    hpo = corpus.ontology("HPO", options.stand_ins(dictionaries, ["HPO"]).get("HPO"))
    if case_reports:
        _case_reports(case_reports, hpo, part)
    if bc8:
        _normal_findings(
            Annotator(hpo, preset=corpus.preset), "train" if part == "develop" else "dev", python
        )
    if overhead:
        notes = [document.text for document in corpus.documents(corpus.ontologies[0], "train")]
        articles = [document.text for document in craft.documents("CL")]
        paragraphs = [line for text in articles for line in text.splitlines() if len(line) > 500]
        cells, joined = craft.ontology("CL"), ["\n".join(notes[k : k + 20]) for k in range(0, len(notes), 20)]
        rows = [
            _overhead("bc8's notes, HPO", hpo, notes, preset=corpus.preset),
            _overhead("The same, 20 to a text", hpo, joined, preset=corpus.preset),
            _overhead("CRAFT's paragraphs, CL", cells, paragraphs),
            _overhead("CRAFT's articles, CL", cells, articles),
        ]
        if case_reports:
            cases = gold_of(case_reports, None, ENCODING).documents
            rows.append(_overhead("Case reports, HPO", hpo, [case.text for case in cases]))
        added = "Assertions add", "Measurements add"
        _show("annotate_many", ["Texts", "Characters each", "MB/s", "With assertions", *added], rows)
