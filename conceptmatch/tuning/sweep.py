"""Scoring every setting of a grid on gold documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from conceptmatch.annotations import Annotations
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array
from conceptmatch.ontology import Ontology
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.runtime.threads import count_workers
from conceptmatch.settings.parameters import Settings
from conceptmatch.tuning.counting import Gold, ListedGold, counter_of
from conceptmatch.tuning.engines import ENGINES, Engine


@dataclass
class Sweep:
    """The counts of every setting of one system."""

    base: Settings
    grid: dict[str, tuple[Any, ...]]
    settings: list[Settings]
    """The product of the grid, its last parameter changing fastest."""
    documents: Sequence[Document]
    counts: Array
    """Shape (settings, documents, 3): true positives, false positives and false negatives."""
    _engine: Engine[Any] = field(repr=False)

    def annotate(self, settings: Settings) -> list[Annotations]:
        """What one setting finds in each document, with the work that the sweep has done already."""
        return self._engine.annotate(settings)


def parse_grid(base: Settings, grid: Mapping[str, Iterable[Any]] | None) -> dict[str, tuple[Any, ...]]:
    """A grid with its values validated and made canonical; the paper's if none is given."""
    parsed = {}
    for name, values in (base.grid() if grid is None else grid).items():
        listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        if not listed:
            raise ConceptMatchError(f"The grid gives {name} no value.")
        parsed[name] = tuple(dict.fromkeys(getattr(base.replace(**{name: value}), name) for value in listed))
    return parsed


def _count(shared: tuple[Engine[Any], Gold | ListedGold], batch: list[Settings]) -> list[Array]:
    engine, gold = shared
    counts, known = [], None
    for matches, labels in engine.run(batch):
        if labels is not known:
            known, concepts = labels, gold.concepts(labels)
        counts.append(gold.count(matches, labels, concepts))
    return counts


def sweep(
    ontology: Ontology,
    documents: Sequence[Document],
    base: Settings,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    jobs: int = -1,
    progress: bool = False,
    scheduler: str | None = None,
) -> Sweep:
    """Score `base` with each combination of `grid`, on threads or on a Dask cluster."""
    values = parse_grid(base, grid)
    settings = [base.replace(**dict(zip(values, row, strict=True))) for row in product(*values.values())]
    engine = ENGINES[base.system](ontology, [document.text for document in documents])
    gold = counter_of(documents)
    batches = engine.batches(settings)
    work = [[settings[row] for row in batch] for batch in batches]
    if scheduler:
        from conceptmatch.batch.cluster import map_on_cluster

        results = map_on_cluster(scheduler, _count, (engine, gold), work)
    else:
        parallel = Parallel(count_workers(jobs), require="sharedmem", return_as="generator", batch_size=1)
        results = parallel(delayed(_count)((engine, gold), batch) for batch in work)
    counts = np.zeros((len(settings), len(documents), 3), np.int64)
    with progress_bar(show=progress, total=len(settings), desc=base.title, unit="setting") as bar:
        for batch, result in zip(batches, results, strict=True):
            counts[batch] = result
            bar.update(len(batch))
    return Sweep(base, values, settings, documents, counts, engine)
