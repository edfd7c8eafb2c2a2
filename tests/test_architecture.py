"""Imports point one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "conceptmatch"
# A module or subpackage may import those on earlier lines only.
LAYERS = """
version errors documents strings bulk resources progress
limits parameters compiled highlight cluster
files settings annotations
downloads presets parsing
ontology text
dictionary
matching
formats systems
annotator evaluation
tuning neural
loading fitting batch
explanation report spacy_component
study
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
        # The package's own names are lazy, and only the last stages may go through them.
        other = rest[0] if rest and rest[0] in RANK else "study" if part == "cli" else None
        if top == "conceptmatch" and other != part:
            assert other or part in ("loading", "spacy_component"), (part, rest)
            assert not other or RANK[other] < RANK[part], (part, other)


def test_the_library_knows_no_benchmark_and_only_neural_knows_torch():
    assert not {part for part, names in imports() if names[0] == "benchmarks"}
    assert {part for part, names in imports() if names[0] in ("torch", "transformers")} == {"neural"}
