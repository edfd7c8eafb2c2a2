"""Link gold mentions in their documents, or curated labels: the grounder beside gilda and trigram TF-IDF."""

import random
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.link.calibration import bands, firsts, with_concepts_removed
from benchmarks.link.labels import Question, halves, read_labels
from benchmarks.link.linkers import LINKERS, TOP, Job, measure
from benchmarks.support import options
from benchmarks.support.tasks import Task, tasks_of
from conceptmatch import Document, Ontology
from conceptmatch.grounding.entries import read_examples
from conceptmatch.report.page import Listing, Section, Text, write_page

_USUAL = ("ncbi-disease", "bc8")
_MISSPELT = 1000


def questions(documents: list[Document]) -> list[Question]:
    """A mention with several ids is one question, which any of them answers."""
    found: list[Question] = []
    for document in documents:
        ids: dict[tuple[tuple[int, int], ...], set[str]] = {}
        for mention in document.mentions:
            ids.setdefault(mention.spans, set()).add(mention.id)
        text = str(document.text)
        found += [(" ".join(text[s:e] for s, e in spans), text, some) for spans, some in ids.items()]
    return found


def misspelt(ontology: Ontology) -> list[Question]:
    """Some of a vocabulary's own names, each without one of its letters."""
    rng, named = random.Random(0), [c for c in ontology.concepts if len(c.name) > 5 and not c.obsolete]
    found: list[Question] = []
    for concept in rng.sample(named, min(len(named), _MISSPELT)):
        if letters := [at for at, letter in enumerate(concept.name) if letter.islower()]:
            at = rng.choice(letters)
            found.append((concept.name[:at] + concept.name[at + 1 :], "", {concept.id}))
    return found


def _section(
    title: str, stem: str, plain: Job, asked: list[Question], taught: Job, systems: list[str], rounds: int
) -> Section:
    """`taught` is `plain` with the examples and the encoder, if there are any."""
    jobs = [(name, "no gold", plain) for name in systems]
    jobs += [(name, "examples", taught._replace(encoder=None)) for name in systems if taught.examples]
    if taught.encoder and "grounder" in systems:
        jobs.append(("grounder", "examples, " * bool(taught.examples) + Path(taught.encoder).name, taught))
    rows: list[dict[str, Any]] = []
    calibration: list[dict[str, Any]] = []
    for name, given, job in jobs:
        if name == "gilda" and not find_spec("gilda"):
            rows.append({"system": name, "given": given, "note": "not run: it needs the peers extra"})
            continue
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            outcome = process.submit(measure, name, job, rounds).result()
        pairs = [([id for id, _ in some], ids) for some, (*_, ids) in zip(outcome.ranked, asked, strict=True)]
        rows.append(
            {
                "system": name,
                "given": given,
                "right first": fmean(not ids.isdisjoint(some[:1]) for some, ids in pairs),
                f"right in {TOP}": fmean(not ids.isdisjoint(some) for some, ids in pairs),
                "no answer": fmean(not some for some, _ in pairs),
                "strings/s": round(outcome.per_second),
                "build, s": outcome.build_seconds,
                "peak MB": round(outcome.megabytes),
            }
        )
        if name == "grounder":
            calibration += [{"given": given} | band for band in bands(firsts(outcome.ranked, asked))]
    if "grounder" in systems and plain.documents is not None:
        removed = bands(with_concepts_removed(plain, asked))
        calibration += [{"given": "no gold, a third of the concepts removed"} | band for band in removed]
    about = (
        f"{len(asked):,} strings. Speed is the best CPU time of {rounds} over {len(plain.timed):,} distinct "
        f"strings, for {TOP} candidates each. Memory is the peak of a process that holds the vocabulary too."
    )
    tables = [Listing(rows, f"{stem}-linking.csv", formats={"build, s": ".1f"})]
    if calibration:
        tables.append(Listing(calibration, f"{stem}-bands.csv", "How often the grounder's first is right"))
    click.echo("\n\n".join(map(str, [f"{title}: {about}", *tables, ""])))
    return Section(title, [Text(about), *tables])


def _of_task(task: Task, encoder: str | None, systems: list[str], rounds: int) -> Section:
    corpus = task.corpus
    asked = questions(task.documents(*corpus.report))
    learned = task.documents(*corpus.develop) if corpus.develop and corpus.report else []
    timed = sorted({text for text, *_ in asked + questions(learned)})
    texts, documents = [text for text, *_ in asked], [document for _, document, _ in asked]
    plain = Job(task.ontology, corpus.root, [], None, texts, documents, timed)
    taught = plain._replace(examples=read_examples(learned), encoder=encoder)
    return _section(task.title, f"{corpus.name}-{task.name}", plain, asked, taught, systems, rounds)


def _of_labels(
    path: Path, ontology: Ontology, encoder: str | None, systems: list[str], rounds: int
) -> list[Section]:
    """The whole set, and then the half that nothing was developed on, with the other half as examples."""
    labels, stem = read_labels(path, ontology), path.name.split(".")[0]
    develop, report = halves(labels)
    examples = [(text, id) for text, _, ids in develop for id in sorted(ids)]
    timed, sections = sorted({text for text, *_ in labels}), []
    for part, asked, given in ("all", labels, []), ("held-out", report, examples):
        plain = Job(ontology, (), [], None, [text for text, *_ in asked], [""] * len(asked), timed)
        taught = plain._replace(examples=given, encoder=encoder if given else None)
        sections.append(
            _section(f"{stem}, {part} labels", f"{stem}-{part}", plain, asked, taught, systems, rounds)
        )
    return sections


@click.command("benchmarks.link", help=__doc__)
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Choice([name for name in CORPORA if name != "craft-2012"], case_sensitive=False),
    help=f"Repeatable. Of CRAFT and the sample, GO is taken.  [default: {', '.join(_USUAL)}]",
)
@click.option(
    "--labels",
    "label_sets",
    multiple=True,
    nargs=2,
    type=click.Path(exists=True, path_type=Path),
    metavar="TABLE VOCABULARY",
    help="A table with the columns label and gold, and the vocabulary of its ids. Repeatable.",
)
@click.option(
    "--vocabulary",
    "vocabularies",
    multiple=True,
    metavar="FILE",
    help="For speed and memory without a corpus: link this one's own names, misspelt. Repeatable.",
)
@click.option(
    "--system",
    "systems",
    multiple=True,
    default=list(LINKERS),
    type=click.Choice(list(LINKERS), case_sensitive=False),
    help="Repeatable.  [default: all]",
)
@click.option(
    "--encoder", metavar="NAME|FOLDER", help="Add a row for the grounder with this sentence encoder."
)
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1), help="Of each timing.")
@options.dictionary
@options.out("results/link")
def command(
    corpora: tuple[str, ...],
    label_sets: tuple[tuple[Path, Path], ...],
    vocabularies: tuple[str, ...],
    systems: tuple[str, ...],
    encoder: str | None,
    rounds: int,
    dictionaries: tuple[str, ...],
    out: Path,
) -> None:
    sections = []
    for name in corpora or (() if vocabularies or label_sets else _USUAL):
        own = CORPORA[name].ontologies
        mine = tuple(
            d for d in dictionaries if len(own) > 1 or "=" not in d or d.upper().startswith(own[0][:2])
        )
        (task,) = tasks_of(name, list(own) if len(own) == 1 else ["GO"], mine)
        sections.append(_of_task(task, encoder, list(systems), rounds))
    for table, vocabulary in label_sets:
        sections += _of_labels(table, Ontology(vocabulary), encoder, list(systems), rounds)
    for path in vocabularies:
        ontology = Ontology(path)
        asked = misspelt(ontology)
        texts = [text for text, *_ in asked]
        plain, stem = Job(ontology, (), [], None, texts, None, texts), Path(path).name.split(".")[0]
        taught = plain._replace(encoder=encoder)
        sections.append(_section(f"{stem}, misspelt", stem, plain, asked, taught, list(systems), rounds))
    write_page(out / "report.html", "Linking", sections)
    click.echo(f"Wrote {out / 'report.html'}", err=True)
