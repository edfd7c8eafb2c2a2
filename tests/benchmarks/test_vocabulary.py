import re
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs os.wait4")
def test_the_benchmark_reports_time_and_memory(run):
    lines = run("--strings", "300", module="benchmarks.vocabulary").stdout
    assert re.search(r"(?s)300 strings.*Build: .* GB.*First result", lines)
