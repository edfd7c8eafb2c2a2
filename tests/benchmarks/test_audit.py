"""The gold plays the curator."""

import csv

from click.testing import CliRunner

from benchmarks.audit.cli import command


def test_verdicts_remove_false_matches(tmp_path):
    arguments = ["--corpus", "sample", "--ontology", "all", "--rows", "100", "--out", str(tmp_path)]
    assert CliRunner().invoke(command, arguments, catch_exceptions=False).exit_code == 0
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig") as stream:
        false = [int(row["false matches"]) for row in csv.DictReader(stream)]
    assert sum(false[1::2]) < sum(false[::2])
