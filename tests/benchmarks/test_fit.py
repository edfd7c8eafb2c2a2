"""The benchmark of `fit`."""

import csv

import pytest
from click.testing import CliRunner

from benchmarks.fit.cli import command


@pytest.mark.filterwarnings("ignore:Nothing was kept")
def test_it_gives_scores_and_costs(tmp_path):
    arguments = ["--corpus", "sample", "--ontology", "CL", "--document", "1", "--out", str(tmp_path)]
    assert CliRunner().invoke(command, arguments, catch_exceptions=False).exit_code == 0
    [scores], [costs] = (
        csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())
        for name in ("scores.csv", "costs.csv")
    )
    assert 0 < float(scores["F1 before"]) <= float(scores["F1"]) and 0 < float(scores["foretold"]) <= 1
    assert float(costs["MB for 1 MB"]) > 0
