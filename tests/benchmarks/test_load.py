import re

import pytest
from click.testing import CliRunner

from benchmarks.load.cli import command


def test_it_measures_each_thing():
    for module in "fastapi", "psutil":
        pytest.importorskip(module, reason="needs the serve and peers extras")
    said = (
        CliRunner()
        .invoke(command, ["--corpus", "sample", "--requests", "200"], catch_exceptions=False)
        .output
    )
    assert len(re.findall(r"it reaches \d+%", said)) == 4
    assert all(part in said for part in ("/health beside", "Memory after each 40", "Each of two workers"))
