import re

import pytest


def test_the_benchmark_reports_its_four_measurements(run):
    pytest.importorskip("psutil", reason="needs the peers extra")
    lines = run(
        "--corpus", "sample", "--ontology", "CL", "--abstracts", "20", module="benchmarks.scale"
    ).stdout
    assert re.search(r"(?s)times faster.*MB for 2 abstracts.*of a worker.*20 abstracts.*times as fast", lines)
