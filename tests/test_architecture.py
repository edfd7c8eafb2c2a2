"""Imports point one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "conceptmatch"
# A module may import those on earlier lines only. It stands where its longest listed prefix does.
LAYERS = """
version errors documents
runtime
kernels formats.highlight
labels
io annotations curation.places
settings report systems.system
ontology text
entries
matching
formats curation.sheets
assertions curation.wordings curation.naming
systems.independent curation.corrections
annotator
systems
batch
evaluation analysis
neural.extra
neural.sentences
grounding
fitting.classifier
curation
fitting neural
tuning service spacy_component
cli __init__
__main__
"""
RANK = {name: rank for rank, line in enumerate(LAYERS.split("\n")) for name in line.split()}
# Review sheets are written as tables of annotations, and read by the readers of those.
MUTUAL = {"formats", "curation.sheets"}
# A fitted annotator loads its classifier, which grounds spans, at first use.
LAZY = "annotator", "fitting.classifier"


def part_of(names):
    prefixes = (".".join(names[:size]) for size in range(len(names), 0, -1))
    return next((prefix for prefix in prefixes if prefix in RANK), None)


def imports():
    """Each part of the package, with each dotted name that it imports."""
    for path in PACKAGE.rglob("*.py"):
        part = part_of(path.relative_to(PACKAGE).with_suffix("").parts)
        assert part, f"{path} has no place in LAYERS."
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, [*node.module.split("."), alias.name]) for alias in node.names)


def test_no_stage_imports_a_later_one():
    for part, (top, *rest) in imports():
        if top == "conceptmatch" and (other := part_of(rest)):
            allowed = other == part or {part, other} == MUTUAL or (part, other) == LAZY
            assert allowed or RANK[other] < RANK[part], (part, other)
        elif top == "conceptmatch":
            # The package's own names are lazy. Only what opens any kind of system may go through them.
            assert part in ("systems", "spacy_component", "cli"), (part, rest)


def test_the_library_knows_no_benchmark_and_only_neural_knows_torch():
    assert not {part for part, names in imports() if names[0] == "benchmarks"}
    heavy = "torch", "transformers", "sentence_transformers"
    assert {part.split(".")[0] for part, names in imports() if names[0] in heavy} == {"neural"}
