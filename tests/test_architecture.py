"""Imports point one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "conceptmatch"
# A module or subpackage may import those on earlier lines only.
LAYERS = """
version errors documents
runtime
kernels highlight
io strings annotations
settings report
ontology text
dictionary
matching
formats
assertions
independent corrections
annotator
systems
evaluation batch analysis
sentences
grounding
ranking
fitting neural
tuning service spacy_component
cli __init__
__main__
"""
RANK = {name: rank for rank, line in enumerate(LAYERS.split("\n")) for name in line.split()}


def imports():
    """Each part of the package, with each dotted name that it imports."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, [*node.module.split("."), alias.name]) for alias in node.names)


def test_no_stage_imports_a_later_one():
    for part, (top, *rest) in imports():
        # The notebook's view needs nothing else of `formats`, so annotations may use it.
        other = "highlight" if rest[:2] == ["formats", "highlight"] else next(iter(rest), None)
        # Nor does the sentence encoder need the taggers, so the grounder may use it.
        other = "sentences" if rest[:2] == ["neural", "sentences"] else other
        if (part, other) == ("annotator", "ranking"):
            continue  # The one step back: an annotator loads its classifier's code when it has one.
        if top == "conceptmatch" and other in RANK:
            assert other == part or RANK[other] < RANK[part], (part, other)
        elif top == "conceptmatch":
            # The package's own names are lazy. Only what opens any kind of system may go through them.
            assert part in ("systems", "spacy_component", "cli"), (part, rest)


def test_every_part_has_a_place():
    assert {part for part, _ in imports()} <= RANK.keys()


def test_the_library_knows_no_benchmark_and_only_neural_knows_torch():
    assert not {part for part, names in imports() if names[0] == "benchmarks"}
    assert {part for part, names in imports() if names[0] in ("torch", "transformers")} == {"neural"}


def test_the_annotator_reaches_the_classifier_lazily_and_not_the_other_way():
    body = ast.parse((PACKAGE / "annotator.py").read_text(encoding="utf-8")).body
    assert not [node for node in body if isinstance(node, ast.ImportFrom) and "ranking" in node.module]
    assert not [names for part, names in imports() if part == "ranking" and "annotator" in names]
