"""The tagger paper's 27 experiments and its transformer rows, under its own protocol."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from benchmarks.neural import protocol
from benchmarks.neural.protocol import OUTSIDE, Token
from benchmarks.neural.report import EMBEDDINGS, MODELS, Run, report
from benchmarks.support import options, tasks
from benchmarks.support.tasks import Task
from conceptmatch.annotator import Annotator
from conceptmatch.cli.options import F
from conceptmatch.documents import Document
from conceptmatch.io.files import write_text
from conceptmatch.neural.extra import require_extra
from conceptmatch.neural.memo import remembering
from conceptmatch.neural.tagger import as_lexicon, train
from conceptmatch.report.page import Listing, write_page
from conceptmatch.runtime.threads import count_workers

_VERSION = 1
# In place of BioThesaurus: the protein, biomedical, chemical and macromolecule flags, which M5 to M8 add.
_LEXICONS = (("PR",), ("CL", "NCBITaxon"), ("CHEBI",), ("SO",))


@dataclass
class Study:
    """One task's rewritten articles, and the runs on them that `folder` holds."""

    task: Task
    unit: str
    """What is kept whole between training and test: articles or sentences."""
    folder: Path

    def __post_init__(self) -> None:
        self.lexicons: list[Annotator] = []
        splits = "train", "dev", "test"
        parts = (Task(self.task.corpus, part, self.task.stand_ins) for part in self.task.parts)
        self.branches = {id: part.name for part in parts for id in part.ontology} | {
            mention.id: part
            for part in self.task.parts
            for document in self.task.corpus.documents(part, *splits)
            for mention in document.mentions
        }

    @cached_property
    def divided(self) -> tuple[list[Document], list[protocol.Rewritten]]:
        return protocol.divided(self.task.documents("train", "dev", "test"), self.unit)

    def inputs(self, model: str, pos: str) -> dict[str, Any]:
        """Each model adds one input to the one before."""
        number = MODELS.index(model) + 1
        wanted = _LEXICONS[: max(number - 4, 0)]
        for names in wanted[len(self.lexicons) :]:
            sources = [self.task.corpus.ontology(name, self.task.stand_ins.get(name)) for name in names]
            self.lexicons.append(as_lexicon(sources))
        return {
            "characters": number >= 2,
            "shape": number >= 3,
            "pos": pos if number >= 4 else "",
            "lexicons": self.lexicons[: len(wanted)],
            "ontology_flag": number >= 9,
        }

    def run(
        self, model: str, embedding: str, source: str, lookup: Annotator | None = None, **settings: Any
    ) -> None:
        """Train and score, unless the folder has the result of these very settings."""
        name = re.sub(r"[^\w.]+", "-", f"{model} {embedding} {source}".strip())
        path = self.folder / f"{name}.json"
        about = {"version": _VERSION, "task": self.task.title, "settings": ascii(sorted(settings.items()))}
        if path.exists() and about.items() <= json.loads(path.read_bytes()).items():
            return
        click.echo(f"Training {name} for {self.task.title}", err=True)
        training, sentences = self.divided
        tagger = train(lookup or self.task.ontology, training, output=self.folder / name, **settings)._model
        given = [protocol.located(sentence) for sentence in sentences]
        predicted = tagger.predict(given, tagger.encode(given))
        tokens = []
        for sentence, predictions in zip(sentences, predicted, strict=True):
            row = [Token(label, OUTSIDE) for label in sentence.labels]
            for id, fragments, confidence, entropy, _ in sorted(predictions, key=lambda p: p.confidence):
                for at in (at for fragment in fragments for at in fragment if confidence >= tagger.threshold):
                    row[at] = Token(row[at].gold, id, confidence, entropy)
            tokens += protocol.scored(sentence, row)
        learned = (document for document in training if document.id in tagger.history["documents"])
        counts = Counter(mention.id for document in learned for mention in document.mentions)
        result = Run(model, embedding, source, tagger.recipe.seed, tagger.history, counts, tokens)
        with write_text(path) as stream:
            json.dump(about | {"run": result._asdict()}, stream)

    def runs(self) -> list[Run]:
        """Earlier commands' runs too, so that the table can be filled a part at a time."""
        stored = [json.loads(path.read_bytes()) for path in sorted(self.folder.glob("*.json"))]
        runs = [Run(**s["run"]) for s in stored if (s["version"], s["task"]) == (_VERSION, self.task.title)]
        return [one._replace(tokens=[Token(*token) for token in one.tokens]) for one in runs]


def _subset(flag: str, choices: tuple[str, ...], default: list[str], help: str) -> Callable[[F], F]:
    return click.option(
        f"--{flag}",
        f"{flag}s",
        multiple=True,
        type=click.Choice([*choices, "all", "none"], case_sensitive=False),
        default=default,
        show_default=True,
        callback=lambda _context, _option, given: [c for c in choices if c in given or "all" in given],
        help=f"{help} Repeatable.",
    )


@click.command("benchmarks.neural", help=__doc__)
@_subset("model", MODELS, ["M1", "M9"], "The inputs: words alone, up to all six.")
@_subset("embedding", EMBEDDINGS, ["learned"], "The word embedding to run each model with.")
@click.option("--vectors", default="en_core_web_lg", show_default=True, help="The static embedding.")
@click.option(
    "--encoder", default="allenai/scibert_scivocab_uncased", show_default=True, help="The frozen one."
)
@click.option("--transformer", "transformers", multiple=True, help="Also fine-tune this encoder. Repeatable.")
@click.option("--linked", is_flag=True, help="Also train the tagger that marks mentions and links them.")
@click.option("--pos", default="en_core_web_sm", show_default=True, help="The spaCy model for M4 to M9.")
@click.option(
    "--split",
    type=click.Choice(["articles", "sentences"]),
    default="articles",
    show_default=True,
    help="What the fifth to test on is drawn from. The paper names articles, and its counts fit sentences.",
)
@click.option("--units", type=int, help="As in conceptmatch train.")
@click.option("--epochs", type=int, help="As in conceptmatch train.")
@click.option("--patience", type=int, help="As in conceptmatch train.")
@click.option("--learning-rate", type=float, help="As in conceptmatch train; the paper's is 0.0001.")
@click.option("--seed", type=int, help="As in conceptmatch train.")
@tasks.corpus
@tasks.ontology
@options.dictionary
@options.out("results/neural")
@options.jobs
def command(
    models: list[str],
    embeddings: list[str],
    vectors: str,
    encoder: str,
    transformers: tuple[str, ...],
    linked: bool,
    pos: str,
    split: str,
    units: int | None,
    corpus: str,
    names: list[str],
    dictionaries: tuple[str, ...],
    out: Path,
    jobs: int,
    **settings: Any,
) -> None:
    require_extra("This benchmark")
    import torch

    torch.set_num_threads(count_workers(jobs))
    click.get_current_context().with_resource(remembering())
    out = out if split == "articles" else out / split
    sources: dict[str, dict[str, Any]] = {
        "learned": {},
        "static": {"vectors": vectors},
        "contextual": {"encoder": encoder},
    }
    sections = []
    for task in tasks.tasks_of(corpus, names, dictionaries):
        study = Study(task, split, out / task.name)
        # Lexicons come first, so that a missing one is reported before hours of training.
        inputs = {model: study.inputs(model, pos) for model in models}
        for embedding in embeddings:
            for model in models:
                source = Path(*sources[embedding].values()).name
                study.run(
                    model, embedding, source, units=units, **inputs[model], **sources[embedding], **settings
                )
        if linked:
            lookup = as_lexicon(task.ontology, exclude_ids=task.unused_ids)
            study.run("linked", "learned", "", lookup, link=True, units=units, **settings)
        for name in transformers:
            study.run("transformer", "fine-tuned", Path(name).name, transformer=name, **settings)
        sections.append(report(task, study.runs(), study.branches))
        click.echo(f"{task.title}\n{next(b for b in sections[-1].blocks if isinstance(b, Listing))}")
    write_page(out / "report.html", "The tagger paper's experiments", sections)
    click.echo(f"Wrote {out / 'report.html'}", err=True)
