"""Findings in the code stand beside those from the data."""

from pathlib import Path
from textwrap import dedent

from code_samples import CASES, START
from planted import Table, lint


def test_code_is_judged_when_there_is_data_too(folder):
    cases = {
        "tuning-on-test": "an objective on the test rows",
        "look-ahead": "leads, centred windows and forward joins",
    }
    table = Table(400)
    for rule, name in cases.items():
        Path("train.py").write_text((START + dedent(CASES[name])).replace("price", "y"))
        case = table.case(table.event(), code=["train.py"])
        assert {finding.location.path for finding in lint(case, rule).findings} == {"train.py"}
