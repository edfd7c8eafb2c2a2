"""Extreme inputs and a hostile disk. Each case runs in a process with caps on its time and memory."""

import subprocess
import sys
import textwrap

import pytest

from conceptmatch import Ontology
from conceptmatch.ontology.concept import Concept, Release

pytest.importorskip("resource", reason="the caps need a Unix")


def capped(code, tmp_path):
    prelude = """
        import resource
        resource.setrlimit(resource.RLIMIT_CPU, (240, 240))
        resource.setrlimit(resource.RLIMIT_DATA, (6 << 30, 6 << 30))
        from conceptmatch import Annotator, MetaMapAnnotator, NcboAnnotator
        TERMS = {"X:1": "mast cell", "X:2": "embryonic stem cell"}
    """
    script = textwrap.dedent(prelude) + textwrap.dedent(code)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_texts_with_no_end_of_sentence_word_or_bracket(tmp_path):
    code = """
        texts = ["a" * 10**6, "β" * 10**6, "." * 10**6, "x (" + "a-" * 10**6, "\\n" * 10**6, "A. " * 10**6]
        texts.append(" ".join(f"ax bx cx {n}x (ABC{n})." for n in range(10**5)))
        skip_any = Annotator(TERMS, search_strategy="skip_any", order_independent=True)
        for system in Annotator(TERMS), skip_any, NcboAnnotator(TERMS), MetaMapAnnotator(TERMS):
            print(sum(map(len, system.annotate_many(texts))), len(system.annotate("the mast cell " * 10**6)))
    """
    assert capped(code, tmp_path) == ["0", "1000000"] * 4


def test_many_short_forms_synonyms_and_marks_take_linear_time(tmp_path):
    code = """
        annotator, size = Annotator(TERMS), 200_000
        annotator.annotate("A β-mast cell (MC) and MC cells")
        many = Annotator({"X:1": ["ABC", *(f"word{n} thing" for n in range(size // 4))]})
        used = resource.getrusage(resource.RUSAGE_SELF).ru_utime
        resource.setrlimit(resource.RLIMIT_CPU, (int(used) + 40, 240))
        print(len(annotator.annotate(" ".join(f"ax bx {n}x (AB-{n})." for n in range(size)))))
        print(len(many.annotate("a big cat (ABC). " + "ABC. " * (size // 4))))
        marks = "a" + "\\u0301\\u0316" * size
        print(len(annotator.annotate(marks)), len(Annotator(TERMS, language="de").annotate(marks)))
    """
    assert capped(code, tmp_path) == ["0"] * 4


def test_a_document_at_the_limit_and_a_million_entries(tmp_path):
    code = """
        print(len(Annotator(TERMS).annotate("A mast cell is here " * 5_000_000)))
        terms = {f"X:{n}": f"w{n % 1000} v{n // 1000}" for n in range(10**6)}
        many = Annotator(terms, preset="conceptmapper")
        print(*(a.id for a in many.annotate("w999 v999, w0 v0, w1000 v0")))
    """
    assert capped(code, tmp_path) == ["5000000", "X:999999", "X:0"]


def test_a_full_disk_leaves_the_earlier_index_whole(tmp_path):
    code = """
        import os, signal
        annotator = Annotator(TERMS)
        annotator.save("index")
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        try:
            annotator.save("index")
        except OSError as error:
            print(error.filename, *os.listdir(), Annotator.load("index").settings == annotator.settings)
    """
    assert capped(code, tmp_path) == ["index", "index", "True"]


def test_kernels_run_where_nothing_can_be_cached(tmp_path):
    code = """
        import numba.core.caching
        numba.core.caching.CacheImpl._locator_classes = []
        from conceptmatch.text.tokens import tokenize
        print(len(tokenize("two words")))
    """
    assert capped(code, tmp_path) == ["2"]


def test_a_deep_and_cyclic_hierarchy():
    size = 50_000
    concepts = [Concept(f"X:{n}", f"term {n}", parents=(f"X:{(n + 1) % size}",)) for n in range(size)]
    ontology = Ontology(Release(concepts))
    assert ontology.ancestors("X:1")["X:0"] == ontology.descendants("X:0")["X:1"] == size - 1
